/** Puts each arrow's label on its own line, clear of other labels and, if it can, of other lines. */

import { LABEL_HEIGHT, type Point, type Rectangle } from "./plan";

/** An S-shaped piece of an arrow, across the gap between two rows. */
export type Curve = [top: Point, bottom: Point];

const STOPS = [0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74, 0.18, 0.82, 0.12, 0.88];
const SAMPLE_PIXELS = 8;

export function placeLabels(arrows: Curve[][], widths: number[]): Point[] {
  const samples = arrows.map((curves) => curves.flatMap(sampled));
  const placed: Rectangle[] = [];
  const middles: Point[] = [];
  // Short arrows have the fewest places to choose from.
  for (const at of [...arrows.keys()].sort((a, b) => arrows[a].length - arrows[b].length)) {
    const others = samples.filter((_, other) => other !== at);
    const around = ({ x, y }: Point) => centred(x, y, widths[at] + 2, LABEL_HEIGHT + 1);
    const options = arrows[at].flatMap((curve) =>
      STOPS.map((stop, rank) => {
        const middle = along(curve, stop);
        const area = around(middle);
        // Near a row it would hide the heads of arrows.
        const isCramped = Math.min(middle.y - curve[0].y, curve[1].y - middle.y) < LABEL_HEIGHT - 2;
        const covered = others.filter((line) => line.some((point) => holds(area, point)));
        const hit = placed.filter((other) => overlap(area, other));
        return { middle, cost: 1000 * hit.length + 200 * +isCramped + 8 * covered.length + rank };
      }),
    );
    middles[at] = options.reduce((best, each) => (each.cost < best.cost ? each : best)).middle;
    placed.push(around(middles[at]));
  }
  return middles;
}

export function overlap(a: Rectangle, b: Rectangle): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

function holds(area: Rectangle, { x, y }: Point): boolean {
  return area.x < x && x < area.x + area.width && area.y < y && y < area.y + area.height;
}

export function centred(x: number, y: number, width: number, height: number): Rectangle {
  return { x: x - width / 2, y: y - height / 2, width, height };
}

/** A point of the cubic that d3's `curveBumpY` draws. */
function along([top, bottom]: Curve, t: number): Point {
  return {
    x: top.x + (bottom.x - top.x) * t * t * (3 - 2 * t),
    y: top.y + (bottom.y - top.y) * (1.5 * t * (1 - t) + t ** 3),
  };
}

function sampled(curve: Curve): Point[] {
  const length = Math.ceil(
    Math.hypot(curve[0].x - curve[1].x, curve[0].y - curve[1].y) / SAMPLE_PIXELS,
  );
  return Array.from({ length }, (_, at) => along(curve, at / length));
}
