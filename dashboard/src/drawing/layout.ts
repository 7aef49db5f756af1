/** Gives boxes and arrows their places. Rows are as far apart as their arrows need. */

import { curveBumpY, line } from "d3-shape";
import { placeLabels, type Curve } from "./labels";
import { HEAD_LENGTH, ROW_GAP, type Layout, type Plan, type Point } from "./plan";
import { clearest, type Track } from "./columns";
import { clamp } from "./slots";

const ROOMY_GAP = 52;
const ROOM_PER_ARROW = 9;
const UNLABELLED_GAP = 26;
const GAP_PER_ARROW = 5.5;

export function layOut(plan: Plan): Layout {
  if (!plan.boxes.length) return { width: 0, height: 0, boxes: [], arrows: [] };
  const { rows, rowOf, boxes, tracks, width } = clearest(plan);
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
  const labels = placeLabels(
    curves,
    tracks.map((track) => plan.arrows[track.arrow].labelWidth),
  );
  const path = line<Point>(
    (p) => p.x,
    (p) => p.y,
  ).curve(curveBumpY);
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

/** The more arrows cross a gap, the more room their labels need. */
function gapsBelow(plan: Plan, heights: number[], tracks: Track[]): number[] {
  const spare = (plan.room.height - heights.reduce((a, b) => a + b)) / (heights.length - 1);
  return heights.slice(1).map((_, row) => {
    const crossing = tracks.filter(
      (each) => each.row <= row && row < each.row + each.slots.length - 1,
    );
    if (!crossing.some((each) => plan.arrows[each.arrow].labelWidth)) return UNLABELLED_GAP;
    const roomy = ROOMY_GAP + ROOM_PER_ARROW * crossing.length;
    return Math.max(clamp(spare, ROW_GAP, roomy), crossing.length * GAP_PER_ARROW);
  });
}
