/** Gives boxes and arrows their places. Dagre orders the rows, which are then packed to fit. */

import { Graph, layout as dagre } from "@dagrejs/dagre";
import { curveBumpY, line } from "d3-shape";
import { placeLabels, type Curve } from "./labels";
import { BOX_GAP, HEAD_LENGTH, ROW_GAP, type Layout, type Plan, type Point } from "./plan";
import { inRows, type Span } from "./rows";

const PORT_GAP = 30;
const CORNER = 14;
const ROOMY_GAP = 84;
const UNLABELLED_GAP = 26;
const GAP_PER_ARROW = 5.5;

/** A box in a row, the lane of an arrow that passes the row, or an arrow's end. `x` is its middle. */
interface Slot {
  x: number;
  width: number;
}

/** An arrow from the top down: its first end, a lane in each row that it passes, its other end. */
interface Track extends Span {
  row: number;
  slots: Slot[];
}

export function layOut(plan: Plan): Layout {
  if (!plan.boxes.length) return { width: 0, height: 0, boxes: [], arrows: [] };
  const { rows, spans } = inRows(plan);
  const rowOf = plan.boxes.map((_, box) => rows.findIndex((row) => row.includes(box)));
  const { boxes, tracks } = ordered(plan, rowOf, spans);
  const width = pack(plan, rows, boxes, tracks);
  attach(boxes, tracks);

  const heights = rows.map((row) => Math.max(...row.map((box) => plan.boxes[box].height)));
  const gaps = gapsBelow(plan, heights, tracks);
  const tops = [0];
  heights.forEach((height, row) => tops.push(tops[row] + height + (gaps[row] ?? 0)));
  const pointsUp = (track: Track) => plan.arrows[track.arrow].target === track.upper;
  const curves = tracks.map((track) =>
    track.slots.slice(1).map((slot, at): Curve => {
      const row = track.row + at;
      // Both ends are straight for the length of a head, wherever the head is.
      return [
        { x: track.slots[at].x, y: tops[row] + heights[row] + (pointsUp(track) ? HEAD_LENGTH : 0) },
        { x: slot.x, y: tops[row + 1] - (pointsUp(track) ? 0 : HEAD_LENGTH) },
      ];
    }),
  );
  const labels = placeLabels(curves, tracks.map((track) => plan.arrows[track.arrow].labelWidth));
  const path = line<Point>((p) => p.x, (p) => p.y).curve(curveBumpY);
  return {
    width,
    height: tops.at(-1)!,
    boxes: boxes.map(({ x, width }, box) => ({
      x: x - width / 2,
      y: tops[rowOf[box]],
      width,
      height: heights[rowOf[box]],
    })),
    arrows: tracks.map((track, at) => {
      const points = curves[at].flat();
      const end = points.at(pointsUp(track) ? 0 : -1)!;
      return {
        arrow: track.arrow,
        path: path(points)!,
        tip: { x: end.x, y: end.y + (pointsUp(track) ? -HEAD_LENGTH : HEAD_LENGTH) },
        pointsUp: pointsUp(track),
        label: labels[at],
      };
    }),
  };
}

function ordered(plan: Plan, rowOf: number[], spans: Span[]) {
  const graph = new Graph();
  // Dagre keeps every other rank for labels, and adds a root of its own above the rest.
  const ranker = (ranked: Graph) => {
    for (const id of ranked.nodes()) ranked.node(id).rank = 2 * (rowOf[+id] ?? -1) + 2;
  };
  graph.setGraph({ ranker, nodesep: 2 * BOX_GAP, edgesep: BOX_GAP });
  plan.boxes.forEach((size, box) => graph.setNode(`${box}`, { ...size }));
  for (const { upper, lower } of spans) graph.setEdge(`${upper}`, `${lower}`, {});
  dagre(graph);
  const boxes = plan.boxes.map(({ width }, box): Slot => ({ x: graph.node(`${box}`).x, width }));
  const tracks = spans.map((span): Track => {
    const points: Point[] = graph.edge(`${span.upper}`, `${span.lower}`).points;
    const slots = points.filter((_, at) => at % 2 === 0).map(({ x }) => ({ x, width: 0 }));
    return { ...span, row: rowOf[span.upper], slots };
  });
  return { boxes, tracks };
}

/** Squeeze dagre's rows into the room, or into the widest of them. Gives the width. */
function pack(plan: Plan, rows: number[][], boxes: Slot[], tracks: Track[]): number {
  const levels = rows.map((row) => row.map((box) => boxes[box]));
  for (const { row, slots } of tracks) {
    slots.slice(1, -1).forEach((lane, at) => levels[row + at + 1].push(lane));
  }
  const isLinked = new Set(tracks.flatMap(({ upper, lower }) => [boxes[upper], boxes[lower]]));
  const anchored = levels.flat().filter((slot) => !slot.width || isLinked.has(slot));
  const left = Math.min(...anchored.map((slot) => slot.x - slot.width / 2));
  const natural = Math.max(0, ...anchored.map((slot) => slot.x + slot.width / 2 - left));
  const needed = Math.max(...levels.map((level) => offsetsOf(level.sort(byX), BOX_GAP).length));
  const width = Math.max(needed, Math.min(natural, plan.room.width));
  for (const level of levels) {
    const isLoose = !level.some((slot) => anchored.includes(slot));
    for (const slot of level) slot.x = isLoose ? width / 2 : ((slot.x - left) * width) / natural;
    spread(level, 0, width, BOX_GAP);
  }
  return width;
}

/** Give each arrow its own point on a box's edge, toward where it is going. */
function attach(boxes: Slot[], tracks: Track[]): void {
  boxes.forEach((box, at) => {
    for (const [near, far, end] of [["upper", "lower", 0], ["lower", "upper", -1]] as const) {
      const ports = tracks
        .filter((track) => track[near] === at)
        .map(({ slots, [far]: other }) => {
          const lane = slots.length > 2 && slots.at(end ? -2 : 1);
          return Object.assign(slots.at(end)!, { x: lane ? lane.x : (box.x + boxes[other].x) / 2 });
        });
      const reach = box.width / 2 - CORNER;
      const gap = Math.min(PORT_GAP, (2 * reach) / ports.length);
      ports.sort(byX);
      for (const port of ports) port.x = clamp(port.x, box.x - reach * 0.6, box.x + reach * 0.6);
      spread(ports, box.x - reach, box.x + reach, gap);
    }
  });
}

/** The more arrows cross a gap, the more room their labels need. */
function gapsBelow(plan: Plan, heights: number[], tracks: Track[]): number[] {
  const spare = (plan.room.height - heights.reduce((a, b) => a + b)) / (heights.length - 1);
  return heights.slice(1).map((_, row) => {
    const crossing = tracks.filter((each) => each.row <= row && row < each.row + each.slots.length - 1);
    if (!crossing.some((each) => plan.arrows[each.arrow].labelWidth)) return UNLABELLED_GAP;
    const roomy = crossing.length > 1 ? ROOMY_GAP : ROW_GAP;
    return Math.max(clamp(spare, ROW_GAP, roomy), crossing.length * GAP_PER_ARROW);
  });
}

/** Move slots as little as keeps them apart, in order and between the bounds. */
function spread(slots: Slot[], left: number, right: number, gap: number): void {
  const { offsets, length } = offsetsOf(slots, gap);
  const starts = slots.map((slot, at) => slot.x - offsets[at]);
  slots.forEach((slot, at) => {
    const start = (Math.max(...starts.slice(0, at + 1)) + Math.min(...starts.slice(at))) / 2;
    slot.x = clamp(start, left, right - length) + offsets[at];
  });
}

/** Where slots' middles are when they stand as close as they may. Lanes may be closer than boxes. */
function offsetsOf(slots: Slot[], gap: number) {
  let length = 0;
  const hasBoxes = slots.some((slot) => slot.width);
  const offsets = slots.map(({ width }, at) => {
    if (at) length += hasBoxes && !(width && slots[at - 1].width) ? gap * 0.6 : gap;
    length += width;
    return length - width / 2;
  });
  return { offsets, length };
}

const byX = (a: Slot, b: Slot) => a.x - b.x;
const clamp = (value: number, least: number, most: number) => Math.max(least, Math.min(most, value));
