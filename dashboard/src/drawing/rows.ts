/** Puts boxes in rows that fit the screen, users above what they use, and chooses the arrows. */

import { BOX_GAP, ROW_GAP, type Plan } from "./plan";

const ARROWS_PER_BOX = 1.35;
const ALWAYS_ROOM_FOR = 12;
// A picture may be this much larger than its room, as its text is still readable when shrunk.
const OVERFLOW = 1.1;

export interface Span {
  arrow: number;
  upper: number;
  lower: number;
}

export function inRows(plan: Plan): { rows: number[][]; spans: Span[] } {
  const tallest = Math.max(...plan.boxes.map((box) => box.height));
  const fitting = Math.floor((plan.room.height * OVERFLOW + ROW_GAP) / (tallest + ROW_GAP));
  const mostRows = Math.max(fitting, schedule(plan, []).length + 1);
  const mostArrows = Math.max(ALWAYS_ROOM_FOR, plan.boxes.length * ARROWS_PER_BOX);
  const spans: Span[] = [];
  for (const arrow of byPriority(plan)) {
    if (!plan.keepsAll && spans.length >= mostArrows) break;
    const { source, target } = plan.arrows[arrow];
    const [upper, lower] = leadsTo(spans, target, source) ? [target, source] : [source, target];
    spans.push({ arrow, upper, lower });
    if (!plan.keepsAll && schedule(plan, spans).length > mostRows) spans.pop();
  }
  return { rows: schedule(plan, spans), spans };
}

/** Each box's strongest arrow comes first, so that nothing looks unconnected that is not. */
function byPriority({ boxes, arrows }: Plan): Set<number> {
  const own = boxes.map((_, box) => arrows.findIndex((a) => a.source === box || a.target === box));
  return new Set([...own.filter((at) => at >= 0).sort((a, b) => a - b), ...arrows.keys()]);
}

function leadsTo(spans: Span[], start: number, goal: number): boolean {
  const reached = new Set([start]);
  for (const box of reached) for (const span of spans) if (span.upper === box) reached.add(span.lower);
  return reached.has(goal);
}

/** Fill each row with the boxes that have the longest way below them. Loose boxes go last. */
function schedule(plan: Plan, spans: Span[]): number[][] {
  const above = plan.boxes.map((_, box) => spans.filter((s) => s.lower === box).map((s) => s.upper));
  const below = plan.boxes.map((_, box) => spans.filter((s) => s.upper === box).map((s) => s.lower));
  const depths: number[] = [];
  const depth = (box: number): number => (depths[box] ??= 1 + Math.max(0, ...below[box].map(depth)));
  const all = [...plan.boxes.keys()];
  const linked = all.filter((box) => above[box].length + below[box].length);
  const rows: number[][] = [];
  const rowOf = (box: number) => rows.findIndex((row) => row.includes(box));
  const fits = (box: number, row: number[] = []) =>
    !row.length ||
    [box, ...row].reduce((sum, each) => sum + plan.boxes[each].width + BOX_GAP, -BOX_GAP) <=
      plan.room.width * OVERFLOW;
  const put = (box: number, highest: number) => {
    let at = highest;
    while (!fits(box, rows[at])) at++;
    (rows[at] ??= []).push(box);
  };

  for (const box of linked.sort((a, b) => depth(b) - depth(a))) {
    put(box, Math.max(-1, ...above[box].map(rowOf)) + 1);
  }
  // A box with more arrows below it than above sinks, which shortens them.
  for (const box of linked.reverse().filter((box) => below[box].length > above[box].length)) {
    const from = rowOf(box);
    let to = Math.min(...below[box].map(rowOf)) - 1;
    while (to > from && !fits(box, rows[to])) to--;
    rows[from].splice(rows[from].indexOf(box), 1);
    rows[to].push(box);
  }
  const lastRow = Math.max(0, rows.length - (rows.length > 3 ? 1 : 0));
  for (const box of all) if (!linked.includes(box)) put(box, lastRow);
  return rows.filter((row) => row.length);
}
