/** Where each conversation stands in the star map, and how it looks. These are pure functions. */

import type { Conversation } from "../answers";
import { centred, overlap } from "../drawing/labels";
import type { Point, Rectangle } from "../drawing/plan";

const RING = 100;
const CENTRE = { x: 400, y: 300 };
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const [SMALLEST, LARGEST] = [4, 24];
const DIMMEST = 0.3;
const LEAST_FADING_MS = 7 * 24 * 60 * 60 * 1000;
const LABEL_HEIGHT = 15;
const LABEL_GAP = 5;

export interface Star extends Point {
  conversation: Conversation;
  radius: number;
  brightness: number;
}

/** The busiest is the largest, and the longest at rest, after a week, the dimmest. */
export function starsOf(conversations: Conversation[], now: number): Star[] {
  const ageOf = (each: Conversation) => Math.max(0, now - Date.parse(each.lastActiveAt)) || 0;
  const mostTurns = Math.max(1, ...conversations.map((each) => each.turnCount));
  const oldest = Math.max(LEAST_FADING_MS, ...conversations.map(ageOf));
  const rings = new Map<number, Conversation[]>();
  for (const each of conversations.toSorted((a, b) => a.index - b.index)) {
    rings.set(each.depth, [...(rings.get(each.depth) ?? []), each]);
  }
  return conversations.map((conversation) => {
    const { depth } = conversation;
    const ring = rings.get(depth)!;
    const angle = depth * GOLDEN_ANGLE + (2 * Math.PI * ring.indexOf(conversation)) / ring.length;
    // Several roots, which only editing by hand can make, share a small ring.
    const distance = RING * (depth || (ring.length > 1 ? 0.4 : 0));
    return {
      conversation,
      x: CENTRE.x + distance * Math.cos(angle),
      y: CENTRE.y + distance * Math.sin(angle),
      radius: SMALLEST + ((LARGEST - SMALLEST) * conversation.turnCount) / mostTurns,
      brightness: 1 - ((1 - DIMMEST) * ageOf(conversation)) / oldest,
    };
  });
}

export function ringsOf(stars: Star[]): (Point & { radius: number })[] {
  const depths = new Set(stars.map((star) => star.conversation.depth));
  return [...depths].filter(Boolean).map((depth) => ({ ...CENTRE, radius: RING * depth }));
}

/** A free place beside each star for its label, or none in a crowd. Larger stars choose first. */
export function labelPlaces(stars: Star[], widths: number[]): (Rectangle | undefined)[] {
  const taken = stars.map(({ x, y, radius }) => centred(x, y, 2 * radius, 2 * radius));
  const places: (Rectangle | undefined)[] = [];
  for (const at of [...stars.keys()].sort((a, b) => stars[b].radius - stars[a].radius)) {
    const { x, y, radius } = stars[at];
    const [across, down] = [
      radius + LABEL_GAP + widths[at] / 2,
      radius + LABEL_GAP + LABEL_HEIGHT / 2,
    ];
    const [outX, outY] = [x < CENTRE.x ? -across : across, y < CENTRE.y ? -down : down];
    const free = [
      [0, outY],
      [outX, 0],
      [0, -outY],
      [-outX, 0],
    ]
      .map(([dx, dy]) => centred(x + dx, y + dy, widths[at], LABEL_HEIGHT))
      .find((place) => !taken.some((other) => overlap(place, other)));
    places[at] = free;
    if (free) taken.push(free);
  }
  return places;
}

/** With the root in the middle. */
export function boundsOf(stars: Star[], labels: (Rectangle | undefined)[]): Rectangle {
  const outermost =
    Math.max(RING, ...ringsOf(stars).map((ring) => ring.radius)) + LARGEST + 2 * LABEL_HEIGHT;
  const sides = labels.flatMap((label) =>
    label ? [CENTRE.x - label.x, label.x + label.width - CENTRE.x] : [],
  );
  return centred(CENTRE.x, CENTRE.y, 2 * Math.max(outermost, ...sides), 2 * outermost);
}
