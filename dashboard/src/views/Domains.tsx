/** The business view: domains and how they interact, then one domain's flows as ordered steps. */

import { useMemo } from "preact/hooks";
import type { Answers, DomainEntry } from "../answers";
import { useAnswer } from "../api";
import type { Card } from "../drawing/Card";
import { Diagram, type Picture } from "../drawing/Diagram";
import { Heading, NodeLink, Section } from "../parts/lists";
import { Notice } from "../parts/Notice";
import { Plain } from "../parts/Prose";
import { Screen } from "../parts/Screen";
import { Excerpt, NodeExcerpt, NoExcerpt } from "../parts/Source";
import { linkTo, type Route } from "../route";
import { counted, t, term } from "../words";

const FLOWS_SIDE_BY_SIDE = 4;

const linkIn = (route: Route) => linkTo({ view: "domains", ...route });
const top = () => ({ name: t("Domains"), href: linkIn({}) });

export function DomainsView({ route }: { route: Route }) {
  return route.at ? (
    <OneDomain key={route.at} id={route.at} step={route.step} />
  ) : (
    <AllDomains route={route} />
  );
}

function AllDomains({ route }: { route: Route }) {
  const { answer, error } = useAnswer("domains");
  const picture = useMemo(() => answer && overviewOf(answer), [answer]);
  if (error) return <Notice title={t("This view could not be drawn")} text={error} />;
  if (!answer) return null;
  if (!answer.domains.length) return <Notice title={t("The domain graph has no domains")} />;
  const nameOf = (id?: string) => answer.domains.find((each) => each.id === id)?.name;
  const links = answer.links.filter(
    (each) => each.source === route.from && each.target === route.to,
  );
  const panel = links.length ? (
    <>
      <a class="close" href={linkIn({})}>
        {t("Close")}
      </a>
      <Heading
        kind="endpoint"
        caption={t("Arrow")}
        name={`${nameOf(route.from)} → ${nameOf(route.to)}`}
      />
      {links.map((link) => (
        <Plain text={link.description} />
      ))}
    </>
  ) : (
    <>
      <Heading
        kind="domain"
        caption={counted(answer.domains.length, "domain")}
        name={t("What the project does")}
      />
      <Entries entries={answer.domains} hrefOf={(id) => linkIn({ at: id })} />
    </>
  );
  return (
    <Screen trail={[top()]} panel={panel}>
      <Diagram title={t("Domains")} picture={picture} chosen={route} />
    </Screen>
  );
}

function overviewOf({ domains, links }: Answers["domains"]): Picture {
  const names = new Map(domains.map((each) => [each.id, each.name]));
  const pairs = new Map<string, typeof links>();
  for (const link of links) {
    const pair = JSON.stringify([link.source, link.target]);
    pairs.set(pair, [...(pairs.get(pair) ?? []), link]);
  }
  return {
    subject: "domains",
    cards: domains.map((domain, at) =>
      cardOf(
        domain,
        `${term("domain")} · ${counted(domain.flowCount, "flow")}`,
        { at: domain.id },
        at,
      ),
    ),
    arrows: [...pairs.values()].map(([{ source, target, description }, ...others]) => ({
      source,
      target,
      label: `${others.length + 1}`,
      description: `${names.get(source)} → ${names.get(target)}: ${description}`,
      thickness: 0.2,
      href: linkIn({ from: source, to: target }),
    })),
  };
}

function OneDomain({ id, step }: { id: string; step?: string }) {
  const { answer: domain, error } = useAnswer("domain", { id });
  const picture = useMemo(() => domain && flowsOf(domain, step), [domain, step]);
  if (error)
    return (
      <Notice title={t("This view could not be drawn")} text={error}>
        <a href={linkIn({})}>{t("Go to the overview")}</a>
      </Notice>
    );
  if (!domain) return null;
  const flow = flowWith(domain, step);
  const chosen = flow?.steps.find((each) => each.id === step);
  const entry = chosen ?? flow ?? domain;
  const hrefOf = (each: string) => linkIn({ at: id, step: each === id ? "" : each });
  const trail = [domain, flow, chosen].flatMap((each) =>
    each ? [{ name: each.name, href: hrefOf(each.id) }] : [],
  );
  const further = entry.meta.furtherCalls;
  const lists = [
    [t("Business rules"), entry.meta.businessRules],
    [t("Entities"), entry.meta.entities],
    [t("Interactions"), entry.meta.crossDomainInteractions],
  ] as const;
  const panel = (
    <>
      <Heading kind={entry.kind} caption={term(entry.kind)} name={entry.name} />
      <Plain text={entry.summary} />
      <ul class="chips">
        {[entry.meta.entryType, entry.meta.entryPoint].map((each) => each && <li>{each}</li>)}
        {entry.isStale && <li class="stale">{t("Written for earlier code")}</li>}
      </ul>
      {entry.codeNode && (
        <p class="actions">
          <a class="button" href={linkTo({ at: entry.codeNode })}>
            {t("Show in the map")}
          </a>
        </p>
      )}
      {!chosen && (
        <Section title={flow ? t("Steps") : t("Flows")}>
          <Entries entries={flow?.steps ?? domain.flows} hrefOf={hrefOf} />
        </Section>
      )}
      {typeof further === "number" && further > 0 && (
        <p class="aside">{t("Further calls, not drawn as steps: {0}", further)}</p>
      )}
      {lists.map(
        ([title, items]) =>
          !!items?.length && (
            <Section title={title}>
              <ul class="bullets">
                {items.map((each) => (
                  <li>{each}</li>
                ))}
              </ul>
            </Section>
          ),
      )}
      {entry.path && <p class="path">{entry.path}</p>}
      {entry.path && <Code key={entry.id} entry={entry} />}
    </>
  );
  return (
    <Screen trail={[top(), ...trail]} panel={panel}>
      {domain.flows.length ? (
        <Diagram title={domain.name} picture={picture} />
      ) : (
        <Notice title={t("This domain has no flows")} />
      )}
    </Screen>
  );
}

/** The code graph says where the code is now. The domain graph may be older. */
function Code({ entry: { codeNode, path, lines } }: { entry: DomainEntry }) {
  const { answer, error } = useAnswer("details", codeNode ? { id: codeNode } : null);
  if (!codeNode) return <Excerpt path={path} lines={lines} />;
  if (error) return <NoExcerpt path={path} reason={error} />;
  return answer?.node ? <NodeExcerpt id={codeNode} path={answer.path} node={answer.node} /> : null;
}

function flowWith(domain: Answers["domain"], id?: string) {
  return domain.flows.find((flow) => [flow, ...flow.steps].some((each) => each.id === id));
}

/** A column for each flow. Of too many, each is a box until it is chosen. */
function flowsOf(domain: Answers["domain"], chosen?: string): Picture {
  const open = flowWith(domain, chosen);
  const areFew = domain.flows.length <= FLOWS_SIDE_BY_SIDE;
  if (!areFew && !open) {
    const cards = domain.flows.map((flow) => {
      const caption = `${term("flow")} · ${counted(flow.steps.length, "step")}`;
      const card = cardOf(flow, caption, { at: domain.id, step: flow.id }, domain.tint);
      return { ...card, note: flow.meta.entryPoint || card.note };
    });
    return { subject: domain.id, cards, arrows: [] };
  }
  const columns = (areFew ? domain.flows : [open!]).map((flow) =>
    [flow, ...flow.steps].map((entry, at): Card => {
      const entered = [term("flow"), flow.meta.entryPoint || flow.meta.entryType]
        .filter(Boolean)
        .join(" · ");
      const caption = at ? t("Step {0} of {1}", at, flow.steps.length) : entered;
      const card = cardOf(entry, caption, { at: domain.id, step: entry.id }, domain.tint);
      return {
        ...card,
        id: `${flow.id} ${at}`,
        look: entry.id === chosen ? "focus" : at ? "light" : "",
      };
    }),
  );
  return {
    subject: areFew ? domain.id : open!.id,
    columns: columns.length,
    cards: columns.flat(),
    arrows: columns.flatMap((cards) =>
      cards.slice(1).map((card, at) => ({
        source: cards[at].id,
        target: card.id,
        label: "",
        description: "",
        thickness: 0.2,
      })),
    ),
  };
}

function cardOf(entry: DomainEntry, caption: string, route: Route, tint: number): Card {
  return { ...entry, caption, note: entry.summary, href: linkIn(route), tint };
}

function Entries({ entries, hrefOf }: { entries: DomainEntry[]; hrefOf: (id: string) => string }) {
  return (
    <ol class="rows">
      {entries.map((entry) => (
        <li>
          <NodeLink node={entry} href={hrefOf(entry.id)} />
          <p>{entry.summary}</p>
        </li>
      ))}
    </ol>
  );
}
