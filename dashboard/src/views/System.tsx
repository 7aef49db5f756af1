/** The application: services, then groups of routes, then one route from its clients to its tables. */

import type { Answers, Box, Label } from "../answers";
import { useAnswer } from "../api";
import type { Card } from "../drawing/Card";
import { Diagram } from "../drawing/Diagram";
import { Heading, NodeLink, Section, Site, useLimit } from "../parts/lists";
import { Notice } from "../parts/Notice";
import { Plain } from "../parts/Prose";
import { Screen } from "../parts/Screen";
import { CodeOf } from "../parts/Source";
import { linkTo, linkWith, type Route } from "../route";
import { contents, counted, nameOf, t, term } from "../words";
import { ArrowPanel } from "./ArrowPanel";
import { useScenePicture } from "./scenes";

/** The kinds that open in this view, with their colours. Other code opens in the map. */
const TINTS = new Map(Object.entries({ service: 0, group: 4, route: 4, table: 1, job: 2 }));
const CODE_TINT = 8;

const linkToPart = ({ id, kind }: Label) =>
  linkTo({ view: TINTS.has(kind) || kind === "project" ? "system" : "", at: id });

const isOfJobs = (part: Label) => part.kind === "group" && !part.name;
const nameOfPart = (part: Label) => (isOfJobs(part) ? t("Jobs") : nameOf(part));

export function SystemView({ route }: { route: Route }) {
  const question = { system: "1", at: route.at };
  const scene = useAnswer("scene", question);
  const [limit, more] = useLimit(12);
  const { answer: details } = useAnswer("system", { id: route.at, limit });
  const picture = useScenePicture(scene, route, cardOf);
  const trail = (details?.trail ?? []).map((each) => ({
    name: nameOfPart(each),
    href: linkToPart(each),
  }));
  const panel =
    route.from && route.to ? (
      <ArrowPanel
        key={route.from + route.to}
        scene={question}
        source={route.from}
        target={route.to}
      />
    ) : (
      details && <PartPanel key={details.id} part={details} more={more} />
    );
  return (
    <Screen trail={trail} panel={panel}>
      {scene.error ? (
        <Notice title={t("This view could not be drawn")} text={scene.error}>
          <a href={linkTo({ view: "system" })}>{t("Go to the overview")}</a>
        </Notice>
      ) : scene.answer?.boxes.length === 0 ? (
        <Notice title={t("No routes, jobs or tables were found")} />
      ) : (
        <Diagram
          title={trail.at(-1)?.name ?? t("System")}
          picture={picture}
          isPending={scene.isPending}
          chosen={route}
        />
      )}
    </Screen>
  );
}

function cardOf(box: Box, usual: Card): Card {
  const caption = TINTS.has(box.kind) ? term(box.kind) : usual.caption;
  const held = contents(box.holds).join(", ");
  return {
    ...usual,
    kind: isOfJobs(box) ? "job" : box.kind,
    name: nameOfPart(box),
    caption: { group: held, guards: t("Guards") }[box.kind] ?? caption,
    note: { service: held, group: "", table: "", route: "" }[box.kind] ?? box.note,
    // Several guards are one box, which lists them as its arrow does.
    href:
      box.kind === "guards"
        ? linkWith({ from: box.id.replace("guards:", ""), to: box.id })
        : linkToPart(box),
    tint: TINTS.get(isOfJobs(box) ? "job" : box.kind) ?? CODE_TINT,
    isMinor: false,
  };
}

function PartPanel({
  part,
  more,
}: {
  part: Answers["system"];
  more: ReturnType<typeof useLimit>[1];
}) {
  const isNode = ["route", "job", "table"].includes(part.kind);
  const handler = part.sections.find(({ title }) => title === "handled by")?.items[0];
  return (
    <>
      <Heading
        kind={part.kind === "project" ? "logo" : part.kind}
        caption={part.kind === "project" ? t("System") : term(part.kind)}
        name={nameOfPart(part)}
      />
      {part.summary && <Plain text={part.summary} />}
      {part.guards.length > 0 && (
        <p class="aside">{t("Guards, in order: {0}", part.guards.join(", "))}</p>
      )}
      {part.sections.map(({ title, total, items }) => (
        <Section title={term(title)} total={total}>
          <ul class="rows">
            {items.map((item) => (
              <li>
                <NodeLink node={item} href={linkToPart(item)} />
                {item.count && <small>{counted(item.count, "route")}</small>}
                {item.types && <small>{item.types.map(term).join(", ")}</small>}
                <Site at={item.at ?? ""} />
              </li>
            ))}
          </ul>
          {more(items.length, total)}
        </Section>
      ))}
      {isNode && <CodeOf id={handler?.id ?? part.id} />}
      {isNode && (
        <p class="actions">
          <a class="button" href={linkTo({ at: part.id })}>
            {t("Show in the map")}
          </a>
        </p>
      )}
    </>
  );
}
