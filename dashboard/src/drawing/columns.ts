/** Places things from left to right. Dagre knows no width, so its result is packed and untangled. */

import { Graph, layout as dagre } from "@dagrejs/dagre";
import { BOX_GAP, type Plan, type Point } from "./plan";
import { inRows, type Span } from "./rows";
import { byX, clamp, spread, untangle, type Slot, type Tie } from "./slots";

const PORT_GAP = 30;
const CORNER = 14;
const ARROWS_PER_BOX = [1.3, 1.1, 0.9, 0];
const SPARE_ARROWS = 2;
const BEARABLE_CROSSINGS = 4;

/** An arrow from the top down: its first end, a lane in each row that it passes, its other end. */
export interface Track extends Span {
  row: number;
  slots: Slot[];
}

/** With as many arrows as can be drawn without a tangle. */
export function clearest(plan: Plan) {
  let best: ReturnType<typeof arranged> | undefined;
  for (const share of ARROWS_PER_BOX) {
    const { rows, spans } = inRows(plan, share * (plan.boxes.length + SPARE_ARROWS));
    if (spans.length !== best?.tracks.length) best = arranged(plan, rows, spans);
    const lanes = best.tracks.flatMap((track) => track.slots.slice(2)).length;
    if (
      plan.keepsAll ||
      (best.crossings <= BEARABLE_CROSSINGS && lanes <= plan.boxes.length + SPARE_ARROWS)
    )
      break;
  }
  return best!;
}

function arranged(plan: Plan, rows: number[][], spans: Span[]) {
  const rowOf = plan.boxes.map((_, box) => rows.findIndex((row) => row.includes(box)));
  const { boxes, tracks } = ordered(plan, rowOf, spans);
  const levels = rows.map((row) => row.map((box) => boxes[box]));
  const ties = rows.map((): Tie[] => []);
  for (const { row, slots, upper, lower } of tracks) {
    const lanes = slots.slice(1, -1);
    lanes.forEach((lane, at) => levels[row + at + 1].push(lane));
    [boxes[upper], ...lanes].forEach((slot, at) =>
      ties[row + at].push([slot, lanes[at] ?? boxes[lower]]),
    );
  }
  const { width, crossings } = untangle(levels, ties, plan.room.width);
  attach(boxes, tracks);
  return { rows, rowOf, boxes, tracks, width, crossings };
}

function ordered(plan: Plan, rowOf: number[], spans: Span[]) {
  const graph = new Graph();
  // Dagre keeps every other rank for labels, and adds a root of its own above the rest.
  const ranker = (ranked: Graph) => {
    for (const id of ranked.nodes()) ranked.node(id).rank = 2 * (rowOf[+id] ?? -1) + 2;
  };
  graph.setGraph({ ranker, nodesep: BOX_GAP, edgesep: BOX_GAP });
  plan.boxes.forEach(({ width, height }, box) => graph.setNode(`${box}`, { width, height }));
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

/** Give each arrow its own point on a box's edge, toward where it is going. */
function attach(boxes: Slot[], tracks: Track[]): void {
  boxes.forEach((box, at) => {
    for (const [near, far, end] of [
      ["upper", "lower", 0],
      ["lower", "upper", -1],
    ] as const) {
      const ends = tracks
        .filter((track) => track[near] === at)
        .map(({ slots, [far]: other }) => ({
          port: slots.at(end)!,
          next: slots.length > 2 ? slots.at(end ? -2 : 1)! : boxes[other],
        }))
        .sort((a, b) => byX(a.next, b.next));
      const reach = box.width / 2 - CORNER;
      for (const { port, next } of ends) {
        // Two boxes meet halfway, and a lane stays where it is.
        const toward = next.width ? (box.x + next.x) / 2 : next.x;
        port.x = clamp(toward, box.x - reach * 0.6, box.x + reach * 0.6);
      }
      const ports = ends.map(({ port }) => port);
      const gap = Math.min(PORT_GAP, (2 * reach) / ports.length);
      spread(ports, box.x - reach, box.x + reach, gap);
    }
  });
}
