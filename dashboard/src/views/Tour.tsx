/** The guided tour: one step's nodes and their neighbours, beside its narration and lesson. */

import { useLayoutEffect } from "preact/hooks";
import type { Facts, Status } from "../answers";
import { useAnswer } from "../api";
import { Diagram } from "../drawing/Diagram";
import { useKeys } from "../keys";
import { Heading, Nodes, Section } from "../parts/lists";
import { Notice } from "../parts/Notice";
import { Plain } from "../parts/Prose";
import { SceneTools } from "../parts/SceneTools";
import { Screen } from "../parts/Screen";
import { CodeOf } from "../parts/Source";
import { go, linkTo, type Route } from "../route";
import { t } from "../words";
import { ArrowPanel } from "./ArrowPanel";
import { useScenePicture } from "./scenes";

const EXCERPTS = 4;
const memory = `tour ${location.pathname}`;

/** The step at which the reader left the tour, unless it was finished. */
export const lastStep = () => sessionStorage.getItem(memory) ?? "";

export function TourView({ route, facts, status }: { route: Route; facts: Facts; status: Status }) {
  const { tour } = facts;
  const number = Math.max(1, Math.min(tour.length, parseInt(route.step ?? "") || 1));
  const step = tour[number - 1];
  const { hide, changes, overlay } = route;
  const question = { around: step.nodeIds, hide, changes, overlay };
  useLayoutEffect(() => sessionStorage.setItem(memory, `${number}`), [number]);
  const scene = useAnswer("scene", step.nodeIds.length ? question : null);
  const picture = useScenePicture(scene, route);
  const linkToStep = (to: number) => linkTo({ view: "tour", step: `${to}` });
  const previous = number > 1 ? linkToStep(number - 1) : undefined;
  const next = number < tour.length ? linkToStep(number + 1) : undefined;
  useKeys(
    route.file
      ? {}
      : { ArrowLeft: () => previous && go(previous), ArrowRight: () => next && go(next) },
  );

  // The top of a file says less than a function that the step names in it.
  const symbols = step.nodeIds.filter((id) => !id.startsWith("file:"));
  const narration = (
    <>
      <p class="actions pager">
        {previous && (
          <a class="button" href={previous}>
            ← {t("Previous")}
          </a>
        )}
        <a
          class="button primary"
          href={next ?? linkTo({})}
          onClick={() => next || sessionStorage.removeItem(memory)}
        >
          {next ? `${t("Next")} →` : t("Finish")}
        </a>
      </p>
      <Heading kind="flow" caption={t("Step {0} of {1}", number, tour.length)} name={step.title} />
      <Plain text={step.description} />
      {step.languageLesson && (
        <div class="lesson">
          <Section title={t("Lesson")}>
            <Plain text={step.languageLesson} />
          </Section>
        </div>
      )}
      {scene.answer && (
        <Section title={t("Read")}>
          <Nodes nodes={scene.answer.boxes.filter((box) => box.role === "focus")} />
        </Section>
      )}
      {(symbols.length ? symbols : step.nodeIds).slice(0, EXCERPTS).map((id) => (
        <CodeOf key={id} id={id} isNamed />
      ))}
      <Section title={t("Steps")}>
        <ol class="steps">
          {tour.map((each, at) => (
            <li>
              <a href={linkToStep(at + 1)} aria-current={at + 1 === number && "step"}>
                {each.title}
              </a>
            </li>
          ))}
        </ol>
      </Section>
    </>
  );
  return (
    <Screen
      trail={[
        { name: t("Tour"), href: linkToStep(1) },
        { name: step.title, href: linkToStep(number) },
      ]}
      tools={<SceneTools route={route} facts={facts} status={status} />}
      panel={
        route.from && route.to ? (
          <ArrowPanel scene={question} source={route.from} target={route.to} />
        ) : (
          narration
        )
      }
    >
      {scene.error || !step.nodeIds.length ? (
        <Notice title={t("This step has nothing to draw")} text={scene.error} />
      ) : (
        <Diagram title={step.title} picture={picture} isPending={scene.isPending} chosen={route} />
      )}
    </Screen>
  );
}
