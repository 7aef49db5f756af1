/** A scene from the server, as a picture. The map, the system and the tour draw these. */

import { useMemo } from "preact/hooks";
import type { Box, Scene } from "../answers";
import type { Asked } from "../api";
import type { Card } from "../drawing/Card";
import type { Picture } from "../drawing/Diagram";
import { linkTo, linkWith, type Route } from "../route";
import { contents, counted, nameOf, t, term } from "../words";

const MAX_TYPES_NAMED = 2;

export function useScenePicture(
  { answer: scene, question }: Asked<Scene>,
  route: Route,
  adapt = (_: Box, usual: Card) => usual,
): Picture | undefined {
  return useMemo(() => {
    if (!scene) return undefined;
    const isAround = scene.boxes.some((box) => box.role === "focus");
    const isSystem = route.view === "system";
    const marks = isSystem ? {} : route;
    const leftOut = isSystem ? "Boxes not drawn: {0}." : "Neighbours not drawn: {0}.";
    const cards = scene.boxes.map((box) => adapt(box, cardOf(box, marks, isAround)));
    const names = new Map(cards.map((card) => [card.id, card.name]));
    const most = Math.max(8, ...scene.arrows.map((arrow) => arrow.strength));
    return {
      subject: question,
      cards,
      arrows: scene.arrows.map(({ source, target, count, types, strength }) => {
        const parts = Object.entries(types).map(
          ([type, each]) => `${term(type)} ${each.toLocaleString("en")}`,
        );
        const isNamed = isAround && count === parts.length && count <= MAX_TYPES_NAMED;
        return {
          source,
          target,
          label: isNamed ? Object.keys(types).map(term).join(", ") : count.toLocaleString("en"),
          description: `${names.get(source)} → ${names.get(target)}: ${parts.join(", ")}`,
          thickness: Math.sqrt(strength / most),
          href: linkWith({ from: source, to: target, file: "", lines: "" }),
        };
      }),
      footnote: scene.omitted ? t(leftOut, scene.omitted) : "",
    };
  }, [scene, route.changes, route.allArrows]);
}

/** How the chosen overlay shows on a box. */
function markOf(box: Box, { changes, overlay }: Route): [look: string, badge: string] {
  if (box.changed) return ["changed", t("{0} changed", box.changed)];
  if (box.affected) return ["affected", t("{0} affected", box.affected)];
  if (!box.flagged) return [changes || overlay ? "quiet" : "", ""];
  if (overlay === "unused") return ["flagged", t("{0} unused", box.flagged)];
  return ["flagged", counted(box.flagged, overlay === "hotspots" ? "hotspot" : "violation")];
}

function cardOf(box: Box, marks: Route, isAround: boolean): Card {
  const [look, badge] = markOf(box, marks);
  return {
    ...box,
    name: nameOf(box),
    caption: badge ? term(box.kind) : captionOf(box),
    href: linkTo({ at: box.id }),
    look: `${box.role} ${look}`,
    badge,
    isMinor: box.kind === "group" || (!isAround && (box.role === "outside" || !box.isSource)),
  };
}

function captionOf(box: Box): string {
  const total = Object.values(box.holds).reduce((a, b) => a + b, 0);
  if (box.role !== "inside" && box.path && ["function", "class"].includes(box.kind))
    return box.path.split("/").at(-1)!;
  // Jobs and services of one name are told apart by their files.
  if (box.role !== "inside" && ["service", "pipeline"].includes(box.kind) && !total && box.path)
    return `${term(box.kind)} · ${box.path.split("/").at(-1)}`;
  if (!total || box.kind === "function") return term(box.kind);
  const [commonest, ...others] = contents(box.holds);
  const isCode = Object.keys(box.holds).every((kind) => ["function", "class"].includes(kind));
  const size = others.length
    ? counted(total, isCode ? "symbol" : box.holds.file ? "file" : "item")
    : commonest;
  return box.kind === "group" ? size : `${term(box.kind)} · ${size}`;
}
