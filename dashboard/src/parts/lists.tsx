/** The pieces that side panels are made of. */

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Caveats as Said, Label } from "../answers";
import { linkTo, linkWith } from "../route";
import { nameOf, t } from "../words";
import { Icon } from "./Icon";
import { Plain } from "./Prose";

const GROWTH = 10;

export function Heading({ kind, caption, name }: { kind: string; caption: string; name: string }) {
  return (
    <hgroup>
      <p>
        <Icon name={kind} /> {caption}
      </p>
      <h2>{name}</h2>
    </hgroup>
  );
}

export function Section({
  title,
  isName,
  total,
  children,
}: {
  title: string;
  /** A name from the code keeps its letter case. */
  isName?: boolean;
  total?: number;
  children: ComponentChildren;
}) {
  return (
    <section aria-label={title}>
      <h3 class={isName ? "verbatim" : undefined}>
        {title} {total !== undefined && <span class="total">{total.toLocaleString("en")}</span>}
      </h3>
      {children}
    </section>
  );
}

export function NodeLink({ node, href }: { node: Label; href?: string }) {
  return (
    <a class="node" href={href ?? linkTo({ at: node.id })} title={node.path}>
      <Icon name={node.kind} />
      <span>{nameOf(node)}</span>
    </a>
  );
}

/** A `path:line`, which opens the source there. */
export function Site({ at }: { at: string }) {
  const [, file, lines] = at.match(/^(.*):(\d+)$/s) ?? [];
  return file ? (
    <a class="site" href={linkWith({ file, lines })} title={at}>
      {at.split("/").at(-1)}
    </a>
  ) : null;
}

export function Nodes({
  nodes,
}: {
  nodes: (Label & { at?: string; depth?: number; summary?: string })[];
}) {
  return (
    <ul class="rows">
      {nodes.map((node) => (
        <li style={{ "--depth": Math.min(node.depth ?? 0, 6) }}>
          <NodeLink node={node} />
          {node.at && <Site at={node.at} />}
          {node.summary && <p>{node.summary}</p>}
        </li>
      ))}
    </ul>
  );
}

/** What an answer says of its own limits. */
export function Caveats({ staleFiles = [], notices }: Said) {
  const stale = staleFiles.length ? [t("Changed since the build: {0}", staleFiles.join(", "))] : [];
  return [...stale, ...notices].map((text) => (
    <div class="aside">
      <Plain text={text} />
    </div>
  ));
}

/** How many entries to ask for, and a button that raises that while some are left. */
export function useLimit(usual: number) {
  const [limit, setLimit] = useState(usual);
  const more = (shown: number, total: number) =>
    shown < total && (
      <button class="more" onClick={() => setLimit(limit * GROWTH)}>
        {total > limit * GROWTH
          ? t("{0} more of {1}", limit * GROWTH - shown, total - shown)
          : t("{0} more", total - shown)}
      </button>
    );
  return [limit, more] as const;
}
