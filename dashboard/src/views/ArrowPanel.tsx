/** The edges that one arrow stands for. */

import { useAnswer } from "../api";
import { Heading, NodeLink, Section, Site, useLimit } from "../parts/lists";
import { Plain } from "../parts/Prose";
import { linkWith } from "../route";
import { nameOf, t, term } from "../words";

interface Props {
  /** What was asked for the scene that has the arrow. */
  scene: { at?: string; around?: string[]; hide?: string };
  source: string;
  target: string;
}

export function ArrowPanel({ scene, source, target }: Props) {
  const [limit, more] = useLimit(50);
  const { answer: arrow, error } = useAnswer("arrow", { ...scene, source, target, limit });
  if (!arrow) return error ? <Plain text={error} /> : null;
  return (
    <>
      <a class="close" href={linkWith({ from: "", to: "" })}>
        {t("Close")}
      </a>
      <Heading
        kind="endpoint"
        caption={t("Arrow")}
        name={`${nameOf(arrow.source)} → ${nameOf(arrow.target)}`}
      />
      <Section title={t("Edges")} total={arrow.total}>
        <ul class="rows pairs">
          {arrow.links.map((link) => (
            <li>
              <div>
                <NodeLink node={link.source} />
                <Site at={link.at} />
              </div>
              <div>
                <small>{term(link.type)}</small>
                <NodeLink node={link.target} />
              </div>
            </li>
          ))}
        </ul>
        {more(arrow.links.length, arrow.total)}
      </Section>
    </>
  );
}
