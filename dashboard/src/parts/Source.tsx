/** Highlighted source: some lines of it in the panel, or a whole file. */

import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { About, Lines } from "../answers";
import { useAnswer } from "../api";
import { go, linkWith } from "../route";
import { t } from "../words";
import { useWorker } from "../workers";
import type { Highlighted } from "./highlight.worker";
import { Icon } from "./Icon";
import { Section } from "./lists";
import { withNames, type Run } from "./names";
import { Plain } from "./Prose";

const EXCERPT_LINES = 18;
const BLOCK_LINES = 200;
// It is started when first needed, so the first view does not wait for it.
let worker: Worker | undefined;

/** `marked` is some lines, or the id of a node, which is followed when its lines move. */
export function sourceLink(path: string, marked?: Lines | string | null): string {
  return linkWith({ file: path, lines: typeof marked === "string" ? marked : marked?.join("-") });
}

/** Plain at first, coloured when the worker is done, and with links once the names are known. */
function useSource(path: string, first = 1, last = Infinity) {
  worker ??= new Worker(new URL("./highlight.worker.ts", import.meta.url), { type: "module" });
  const { answer, error } = useAnswer("source", { path });
  const part = useMemo(
    () =>
      answer?.content
        .replace(/\n$/, "")
        .split("\n")
        .slice(first - 1, last),
    [answer?.content, first, last],
  );
  const done = useWorker<string[], Highlighted>(worker, part, (lines) => ({
    content: lines.join("\n"),
    names: [answer!.language, path.split(".").at(-1)],
  }));
  const plain = useMemo((): Highlighted => (part ?? []).map((line) => [[line, ""]]), [part]);
  const runs = (done?.subject === part && done?.output) || plain;
  const names = useAnswer("names", { path, first, last: isFinite(last) ? last : undefined });
  const known = names.isPending ? undefined : names.answer;
  const lines = useMemo(() => withNames(runs, first, known ?? []), [runs, known]);
  return { lines, content: answer?.content, error };
}

/** Open the file at the name that was clicked, with its definition and references beside it. */
function openName(path: string, { target }: MouseEvent) {
  const name = (target as Element).closest<HTMLElement>("[data-name]");
  if (!name || !getSelection()?.isCollapsed) return;
  const lines = name.closest<HTMLElement>(".line")!.dataset.number;
  go(linkWith({ file: path, lines, name: name.dataset.name }));
}

/** The code of a node that is known only by its id. */
export function CodeOf({ id, isNamed }: { id: string; isNamed?: boolean }) {
  const { answer, isPending } = useAnswer("details", { id });
  if (isPending || !answer?.node || !answer.path) return null;
  const title = isNamed ? answer.name : undefined;
  return <NodeExcerpt key={id} id={id} path={answer.path} node={answer.node} title={title} />;
}

interface Part {
  path: string;
  title?: string;
}

/** A node's lines, unless they may now hold other code. */
export function NodeExcerpt({ id, node, ...part }: Part & { id: string; node: About }) {
  if (node.freshness === "stale" && node.lines && !id.endsWith(`:${part.path}`))
    return <NoExcerpt {...part} reason={t("Its lines are not known until the next build.")} />;
  return <Excerpt {...part} lines={node.lines} id={node.lines ? id : undefined} />;
}

export function NoExcerpt({ path, title, reason }: Part & { reason: string }) {
  return (
    <Section title={title ?? t("Source")} isName={!!title}>
      <p class="aside">{reason}</p>
      <a class="more" href={sourceLink(path)}>
        {t("Open the file")}
      </a>
    </Section>
  );
}

export function Excerpt({ path, title, lines, id }: Part & { lines: Lines | null; id?: string }) {
  const [first, last] = lines ?? [1, Infinity];
  const source = useSource(path, first, Math.min(last, first + EXCERPT_LINES - 1));
  const more = lines ? last - first + 1 - EXCERPT_LINES : 0;
  const indents = source.lines.map((runs) =>
    runs
      .map(([text]) => text)
      .join("")
      .search(/\S/),
  );
  const shared = Math.min(...indents.filter((indent) => indent >= 0));
  const dedented = source.lines.map((runs) => {
    let left = shared;
    return runs.map(([text, ...rest]): Run => {
      const cut = Math.min(left, text.length);
      left -= cut;
      return [text.slice(cut), ...rest];
    });
  });
  return (
    <Section title={title ?? t("Source")} isName={!!title}>
      {source.error ? (
        <Plain text={source.error} />
      ) : (
        <>
          <pre class="code excerpt" tabindex={0} onClick={(event) => openName(path, event)}>
            <Block lines={dedented} first={first} />
          </pre>
          <a class="more" href={sourceLink(path, id ?? lines)}>
            {more > 0 ? t("Open the file ({0} more lines)", more) : t("Open the file")}
          </a>
        </>
      )}
    </Section>
  );
}

/** The lines to mark in a file with this content, or why none can be. */
function useMark(marked = "", content?: string): { span?: Lines; notice?: string } {
  const isNode = !/^[\d-]*$/.test(marked);
  const { answer, error, isPending } = useAnswer("details", isNode ? { id: marked } : null);
  const contentWhenMarked = useMemo(() => content, [marked, content === undefined]);
  if (!marked || isPending) return {};
  if (error) return { notice: t("What was marked is no longer in this file.") };
  if (answer?.node?.freshness === "stale")
    return { notice: t("Its lines are not known until the next build.") };
  if (isNode) return { span: answer?.node?.lines ?? undefined };
  if (content !== contentWhenMarked)
    return { notice: t("The file has changed, so no lines are marked.") };
  const [first, last = first] = marked.split("-").map(Number);
  return { span: [first, last] };
}

export function WholeFile({
  path,
  lines,
  closeHref,
}: {
  path: string;
  lines?: string;
  closeHref: string;
}) {
  const source = useSource(path);
  const code = useRef<HTMLPreElement>(null);
  const { span: [first, last] = [0, 0], notice } = useMark(lines, source.content);
  const count = Math.ceil(source.lines.length / BLOCK_LINES);
  // Blocks are added a few at a time, outward from the marked one, so a long file stalls nothing.
  const start = Math.min(count - 1, Math.floor(Math.max(0, first - 1) / BLOCK_LINES) || 0);
  const [reach, setReach] = useState(1);
  useEffect(() => void (reach < count && setReach(reach + 1)), [reach, count]);
  useLayoutEffect(() => {
    code.current?.focus();
    const line = code.current?.querySelector(".marked");
    // A line that was just clicked must stay under the pointer.
    if (!line?.matches(":hover")) line?.scrollIntoView({ block: "start" });
  }, [first, count]);
  return (
    <section class="file" aria-label={path}>
      <header>
        <Icon name="file" />
        <h2>{path}</h2>
        <a class="button" href={closeHref} title={t("Close")}>
          <Icon name="close" />
        </a>
      </header>
      {notice && (
        <p class="banner" role="status">
          {notice}
        </p>
      )}
      {source.error ? (
        <Plain text={source.error} />
      ) : (
        <pre class="code" ref={code} tabindex={0} onClick={(event) => openName(path, event)}>
          {Array.from({ length: count }, (_, at) => (
            <FileBlock
              all={source.lines}
              at={at}
              isDue={Math.abs(at - start) <= reach}
              first={first}
              last={last}
            />
          ))}
        </pre>
      )}
    </section>
  );
}

function FileBlock({
  all,
  at,
  isDue,
  first,
  last,
}: {
  all: Run[][];
  at: number;
  isDue: boolean;
  first: number;
  last: number;
}) {
  return useMemo(() => {
    const lines = all.slice(at * BLOCK_LINES, (at + 1) * BLOCK_LINES);
    return (
      <span class="block" style={{ "--lines": lines.length }}>
        {isDue && <Block lines={lines} first={at * BLOCK_LINES + 1} marked={[first, last]} />}
      </span>
    );
  }, [all, isDue, first, last]);
}

function Block({
  lines,
  first,
  marked: [from, to] = [0, 0],
}: {
  lines: Run[][];
  first: number;
  marked?: Lines;
}) {
  return lines.map((runs, at) => (
    <span
      class={from <= first + at && first + at <= to ? "line marked" : "line"}
      data-number={first + at}
    >
      {runs.map(([text, classes, id]) =>
        classes || id ? (
          <span class={classes} data-name={id}>
            {text}
          </span>
        ) : (
          text
        ),
      )}
      {"\n"}
    </span>
  ));
}
