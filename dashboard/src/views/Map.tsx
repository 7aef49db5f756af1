/** The drill-down from layers to symbols, or from a wiki's topics to its pages. */

import type { Facts, Status } from "../answers";
import { useAnswer } from "../api";
import { Diagram } from "../drawing/Diagram";
import { Notice } from "../parts/Notice";
import { SceneTools } from "../parts/SceneTools";
import { Screen } from "../parts/Screen";
import { linkTo, linkWith, type Route } from "../route";
import { nameOf, t } from "../words";
import { ArrowPanel } from "./ArrowPanel";
import { Lost } from "./Lost";
import { PlacePanel } from "./PlacePanel";
import { useScenePicture } from "./scenes";

export function MapView({ route, facts, status }: { route: Route; facts: Facts; status: Status }) {
  const { at, hide, changes, overlay } = route;
  const question = { at, hide, changes, overlay };
  const scene = useAnswer("scene", question);
  const { answer: details } = useAnswer("details", { id: route.at });
  const picture = useScenePicture(scene, route);
  const trail = (details?.trail ?? [{ id: "", kind: "", name: facts.project.name, path: "" }]).map(
    (each) => ({
      name: nameOf(each),
      href: linkTo({ at: each.id }),
    }),
  );
  const panel =
    route.from && route.to ? (
      <ArrowPanel
        key={route.from + route.to}
        scene={question}
        source={route.from}
        target={route.to}
      />
    ) : (
      details && (
        <PlacePanel
          key={details.id}
          details={details}
          facts={facts}
          hide={route.hide}
          showsChanges={!!route.changes}
          overlay={overlay}
          isDrawn={!scene.isPending}
        />
      )
    );
  return (
    <Screen
      trail={trail}
      tools={<SceneTools route={route} facts={facts} status={status} />}
      panel={panel}
    >
      {scene.error ? (
        <Lost id={route.at} reason={scene.error} />
      ) : scene.answer?.boxes.length === 0 ? (
        <Notice title={t("The filters hide everything here")}>
          <a href={linkWith({ hide: "" })}>{t("Show all")}</a>
        </Notice>
      ) : (
        <Diagram
          title={trail.at(-1)!.name}
          picture={picture}
          isPending={scene.isPending}
          chosen={route}
        />
      )}
    </Screen>
  );
}
