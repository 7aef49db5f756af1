/** Puts boxes in rows that fit the screen, users above what they use, and chooses the arrows. */

import { BOX_GAP, ROW_GAP, type Plan } from "./plan";

const ARROWS_PER_MINOR_BOX = 2;
const FEWEST_ROWS = 5;
// A picture may be this much larger than its room, as its text is still readable when shrunk.
const OVERFLOW = 1.1;

export interface Span {
  arrow: number;
  upper: number;
  lower: number;
}

export function inRows(plan: Plan, mostArrows: number): { rows: number[][]; spans: Span[] } {
  const tallest = Math.max(...plan.boxes.map((box) => box.height));
  const fitting = Math.floor((plan.room.height + ROW_GAP) / (tallest + ROW_GAP));
  const mostRows = Math.max(FEWEST_ROWS, fitting, schedule(plan, []).length + 1);
  const essential = strongestOfEachBox(plan);
  const spans: Span[] = [];
  const isFull = (box: number) =>
    plan.boxes[box].isMinor &&
    spans.filter((s) => s.upper === box || s.lower === box).length >= ARROWS_PER_MINOR_BOX;
  for (const arrow of new Set([...essential, ...plan.arrows.keys()])) {
    const { source, target } = plan.arrows[arrow];
    const isSpare = !plan.keepsAll && !essential.includes(arrow);
    if (isSpare && (spans.length >= mostArrows || isFull(source) || isFull(target))) continue;
    const pointsUp = plan.keepsOrder ? target < source : leadsTo(spans, target, source);
    const [upper, lower] = pointsUp ? [target, source] : [source, target];
    spans.push({ arrow, upper, lower });
    if (plan.keepsAll || schedule(plan, spans).length <= mostRows) continue;
    spans.pop();
    // Weaker arrows in its place would give a false picture.
    if (isSpare) break;
  }
  return { rows: shortened(plan, schedule(plan, spans), spans), spans };
}

/** So that nothing looks unconnected that is not. An arrow to a minor box is the last resort. */
function strongestOfEachBox({ boxes, arrows }: Plan): number[] {
  const chosen = boxes.flatMap((_, box) => {
    const own = [...arrows.keys()].filter(
      (at) => arrows[at].source === box || arrows[at].target === box,
    );
    const farEnd = (at: number) => arrows[at].source + arrows[at].target - box;
    return own.find((at) => !boxes[farEnd(at)].isMinor) ?? own.slice(0, 1);
  });
  return chosen.sort((a, b) => a - b);
}

function leadsTo(spans: Span[], start: number, goal: number): boolean {
  const reached = new Set([start]);
  for (const box of reached)
    for (const span of spans) if (span.upper === box) reached.add(span.lower);
  return reached.has(goal);
}

/** Fill each row with the boxes that have the longest way below them. Loose boxes go last. */
function schedule(plan: Plan, spans: Span[]): number[][] {
  const above = plan.boxes.map((_, box) =>
    spans.filter((s) => s.lower === box).map((s) => s.upper),
  );
  const below = plan.boxes.map((_, box) =>
    spans.filter((s) => s.upper === box).map((s) => s.lower),
  );
  const depths: number[] = [];
  const depth = (box: number): number =>
    (depths[box] ??= 1 + Math.max(0, ...below[box].map(depth)));
  const all = [...plan.boxes.keys()];
  const linked = all.filter((box) => above[box].length + below[box].length);
  const rows: number[][] = [];
  const rowOf = (box: number) => rows.findIndex((row) => row.includes(box));
  const put = (box: number, highest: number) => {
    let at = highest;
    while (!fits(plan, [box, ...(rows[at] ?? [])])) at++;
    (rows[at] ??= []).push(box);
  };

  for (const box of linked.sort((a, b) => depth(b) - depth(a))) {
    put(box, Math.max(-1, ...above[box].map(rowOf)) + 1);
  }
  const lastRow = Math.max(0, rows.length - 1);
  for (const box of all) if (!linked.includes(box)) put(box, lastRow);
  return rows;
}

/** Move and swap boxes between rows for as long as that makes the arrows shorter. */
function shortened(plan: Plan, rows: number[][], spans: Span[]): number[][] {
  const all = [...plan.boxes.keys()];
  const grouped = (rowOf: number[]) =>
    rows.map((_, row) => all.filter((box) => rowOf[box] === row));
  const lengthOf = (rowOf: number[]) =>
    spans.reduce(
      (sum, { upper, lower }) =>
        sum + (rowOf[upper] < rowOf[lower] ? (rowOf[lower] - rowOf[upper]) ** 1.5 : Infinity),
      0,
    );
  let rowOf = all.map((box) => rows.findIndex((row) => row.includes(box)));
  for (let before = Infinity; lengthOf(rowOf) < before;) {
    before = lengthOf(rowOf);
    for (const box of all) {
      const moves = [...rows.keys()].map((row) => rowOf.with(box, row));
      const swaps = all.map((other) => rowOf.with(box, rowOf[other]).with(other, rowOf[box]));
      for (const option of [...moves, ...swaps]) {
        if (lengthOf(option) < lengthOf(rowOf) && grouped(option).every((row) => fits(plan, row)))
          rowOf = option;
      }
    }
  }
  return grouped(rowOf).filter((row) => row.length);
}

function fits(plan: Plan, row: number[]): boolean {
  const width = row.reduce((sum, box) => sum + plan.boxes[box].width + BOX_GAP, -BOX_GAP);
  return row.length === 1 || width <= plan.room.width * OVERFLOW;
}
