/** The path finder: the shortest chain of links between two nodes. */

import { useMemo } from "preact/hooks";
import type { Chain } from "../answers";
import { useAnswer } from "../api";
import { Diagram, type Picture } from "../drawing/Diagram";
import { Heading, NodeLink, Section, Site } from "../parts/lists";
import { Notice } from "../parts/Notice";
import { Screen } from "../parts/Screen";
import { Search } from "../parts/Search";
import { go, linkTo, linkWith, type Route } from "../route";
import { t, term } from "../words";

export function PathView({ route }: { route: Route }) {
  const { from, to } = route;
  const {
    answer: chain,
    error,
    question,
    isPending,
  } = useAnswer("path", from && to ? { from, to } : null);
  const picture = useMemo(() => chain && pictureOf(chain, question), [chain]);
  const remarks = {
    backward: t("Nothing leads this way, so this is the path the other way."),
    mixed: t("Neither leads to the other. This chain has links in both directions."),
  };
  const panel = (
    <>
      <Heading kind="endpoint" caption={t("Path")} name={t("How does one reach the other?")} />
      <End label={t("From")} id={from} onPick={(id) => go(linkWith({ from: id }))} />
      <End label={t("To")} id={to} onPick={(id) => go(linkWith({ to: id }))} />
      {from && to && (
        <p class="actions">
          <a class="button" href={linkWith({ from: to, to: from })}>
            {t("Swap")}
          </a>
        </p>
      )}
      {chain && chain.total > 0 && (
        <Section title={t("Steps")} total={chain.total}>
          {!isOfCalls(chain) && <p class="caution">{notCalls()}</p>}
          {(chain.direction === "backward" || chain.direction === "mixed") && (
            <p class="aside">{remarks[chain.direction]}</p>
          )}
          <ul class="rows">
            {chain.nodes.map((node, at) => (
              <li>
                <NodeLink node={node} />
                {chain.steps[at]?.runs === false && <small>{term(chain.steps[at].type)}</small>}
                <Site at={chain.steps[at]?.at ?? ""} />
              </li>
            ))}
          </ul>
          {chain.total > chain.steps.length && (
            <p class="aside">{t("{0} more", chain.total - chain.steps.length)}</p>
          )}
        </Section>
      )}
    </>
  );
  return (
    <Screen trail={[{ name: t("Path"), href: linkTo({ view: "path" }) }]} panel={panel}>
      {error ? (
        <Notice title={t("This view could not be drawn")} text={error} />
      ) : !from || !to || from === to ? (
        <Notice
          title={t("Choose two nodes")}
          text={t("Search for a function, class or file at each end.")}
        />
      ) : chain?.total === 0 ? (
        <Notice title={t("No chain of links joins these two")} />
      ) : (
        <Diagram title={t("Path")} picture={picture} isPending={isPending} />
      )}
    </Screen>
  );
}

const notCalls = () => t("No chain of calls. These other links join them.");

function isOfCalls({ direction, steps }: Chain): boolean {
  return direction !== "mixed" && steps.every((step) => step.runs);
}

function End({ label, id, onPick }: { label: string; id?: string; onPick: (id: string) => void }) {
  const { answer } = useAnswer("details", id ? { id } : null);
  return (
    <div>
      <small aria-hidden="true">{label}</small>
      <Search label={label} value={answer?.name ?? id} onPick={(node) => onPick(node.id)} />
    </div>
  );
}

function pictureOf(chain: Chain, subject: string): Picture {
  const { nodes, steps } = chain;
  const names = new Map(nodes.map((node) => [node.id, node.name]));
  return {
    subject,
    columns: 1,
    footnote: isOfCalls(chain) ? "" : notCalls(),
    cards: nodes.map((node, at) => ({
      ...node,
      caption: node.path || term(node.kind),
      note: node.summary,
      href: linkTo({ at: node.id }),
      look: at === 0 || at === nodes.length - 1 ? "focus" : "",
    })),
    arrows: steps.map(({ source, target, type, runs }) => ({
      source,
      target,
      label: term(type),
      description: `${names.get(source)} ${term(type)} ${names.get(target)}`,
      thickness: 0.3,
      isDashed: !runs,
    })),
  };
}
