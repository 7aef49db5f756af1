/** Rows of things that must not overlap, and the search for their least tangled order. */

import { BOX_GAP } from "./plan";

const SWEEPS = 6;
const MOST_SHAKES = 120;
// Counting crossings is quadratic, so large drawings get fewer tries.
const EFFORT = 300_000;
const MOST_STRETCH = 1.15;
const PIXELS_PER_CROSSING = 350;

/** A box in a row, the lane of an arrow that passes the row, or an arrow's end. `x` is its middle. */
export interface Slot {
  x: number;
  width: number;
}

/** A piece of an arrow, between neighbouring rows. */
export type Tie = [upper: Slot, lower: Slot];

/** Moves the slots, to start at zero. `ties` has a list for the gap below each level. */
export function untangle(levels: Slot[][], ties: Tie[][], room: number) {
  const slots = levels.flat();
  const tied = new Map(slots.map((slot) => [slot, { above: [] as Slot[], below: [] as Slot[] }]));
  for (const [upper, lower] of ties.flat()) {
    tied.get(upper)!.below.push(lower);
    tied.get(lower)!.above.push(upper);
  }
  const width = Math.max(
    room,
    ...levels.map((level) => offsetsOf(level.sort(byX), BOX_GAP).length),
  );
  const shift = width / 2 - mean(slots);
  for (const slot of slots) slot.x += shift;

  const isLoose = (slot: Slot) => !tied.get(slot)!.above.length && !tied.get(slot)!.below.length;
  const settle = (level: Slot[], toward: (slot: Slot) => Slot[], mayPass: boolean) => {
    for (const slot of level) if (toward(slot).length) slot.x = mean(toward(slot));
    const held = level.filter((slot) => !isLoose(slot));
    const end = held.length ? Math.max(...held.map((slot) => slot.x)) + 1 : mean(slots);
    for (const slot of level.filter(isLoose)) slot.x = end;
    spread(mayPass ? level.sort(byX) : level, 0, width, BOX_GAP);
  };
  const around = (slot: Slot) => [...tied.get(slot)!.above, ...tied.get(slot)!.below];
  let best = { cost: Infinity, crossings: 0, xs: [0] };
  const judge = () => {
    const measured = measure(ties);
    if (measured.cost < best.cost - 1) best = { ...measured, xs: slots.map((slot) => slot.x) };
  };
  const restore = () => slots.forEach((slot, at) => (slot.x = best.xs[at]));

  let draws = 0;
  const random = () => Math.abs(Math.sin(++draws) * 1e4) % 1;
  const shakes = Math.min(MOST_SHAKES, EFFORT / (1 + ties.flat().length ** 2));
  for (let shake = 0; shake <= shakes; shake++) {
    if (shake) for (const slot of slots) if (random() < 0.3) slot.x = random() * width;
    for (const level of levels) spread(level.sort(byX), 0, width, BOX_GAP);
    for (let sweep = 0; sweep < SWEEPS; sweep++) {
      const side = (sweep + shake) % 2 ? "below" : "above";
      const toward = sweep < SWEEPS / 2 ? (slot: Slot) => tied.get(slot)![side] : around;
      for (const level of side === "above" ? levels : levels.toReversed())
        settle(level, toward, true);
    }
    judge();
    restore();
  }
  // The lanes of one arrow line up, so that it runs straight.
  const inLine = (slot: Slot) => (slot.width ? [] : around(slot).filter((other) => !other.width));
  for (const level of [...levels, ...levels.toReversed()]) settle(level.sort(byX), inLine, false);

  // Spare room is shared out between them.
  const extent = () => Math.max(...slots.map((slot) => slot.x + slot.width / 2)) - leftOf(slots);
  const stretch = clamp(room / extent(), 1, MOST_STRETCH);
  for (const slot of slots) slot.x *= stretch;
  const left = leftOf(slots);
  for (const slot of slots) slot.x -= left;
  return {
    crossings: best.crossings,
    width: extent(),
  };
}

function measure(ties: Tie[][]) {
  let [crossings, sideways] = [0, 0];
  for (const gap of ties) {
    for (const [upper, lower] of gap) {
      sideways += (upper.x - lower.x) ** 2 / PIXELS_PER_CROSSING;
      for (const other of gap) crossings += +(upper.x < other[0].x && lower.x > other[1].x);
    }
  }
  return { crossings, cost: crossings * PIXELS_PER_CROSSING + sideways };
}

/** Move slots as little as keeps them apart, in order and between the bounds. */
export function spread(slots: Slot[], left: number, right: number, gap: number): void {
  const { offsets, length } = offsetsOf(slots, gap);
  const starts = slots.map((slot, at) => slot.x - offsets[at]);
  const leastAfter = [...starts];
  for (let at = slots.length - 2; at >= 0; at--)
    leastAfter[at] = Math.min(starts[at], leastAfter[at + 1]);
  let mostBefore = -Infinity;
  slots.forEach((slot, at) => {
    mostBefore = Math.max(mostBefore, starts[at]);
    const start = (mostBefore + leastAfter[at]) / 2;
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

const leftOf = (slots: Slot[]) => Math.min(...slots.map((slot) => slot.x - slot.width / 2));
const mean = (slots: Slot[]) => slots.reduce((sum, slot) => sum + slot.x, 0) / slots.length;
export const byX = (a: Slot, b: Slot) => a.x - b.x;
export const clamp = (value: number, least: number, most: number) =>
  Math.max(least, Math.min(most, value));
