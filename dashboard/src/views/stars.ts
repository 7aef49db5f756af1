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
const BENDS = [0.15, -0.15, 0.3, -0.3, 0.5, -0.5];
const CURVE_SAMPLES = 60;

export interface Star extends Point {
  conversation: Conversation;
  radius: number;
  brightness: number;
}

/** Those with no parent to be found are under `undefined`. A child is deeper than its parent. */
function childrenOf(conversations: Conversation[]): Map<Conversation | undefined, Conversation[]> {
  const byId = new Map(conversations.map((each) => [each.id, each]));
  const children = new Map<Conversation | undefined, Conversation[]>();
  for (const each of conversations.toSorted((a, b) => a.index - b.index)) {
    const named = byId.get(each.parentId ?? "");
    const parent = named && named.depth < each.depth ? named : undefined;
    children.set(parent, [...(children.get(parent) ?? []), each]);
  }
  return children;
}

/** Each conversation, followed by its branches. */
export function inTreeOrder(conversations: Conversation[]): Conversation[] {
  const children = childrenOf(conversations);
  const below = (parent?: Conversation): Conversation[] =>
    (children.get(parent) ?? []).flatMap((each) => [each, ...below(each)]);
  return below();
}

/** Branches share their parent's wedge by their numbers of leaves, so that no lines cross. */
function anglesOf(conversations: Conversation[]): Map<Conversation, number> {
  const children = childrenOf(conversations);
  const leaves = (parent?: Conversation): number =>
    children.get(parent)?.reduce((sum, each) => sum + leaves(each), 0) ?? 1;
  const angles = new Map<Conversation, number>();
  const share = (parent: Conversation | undefined, middle: number, wedge: number) => {
    const depth = parent?.depth ?? 0;
    const branches = children.get(parent) ?? [];
    // In a wider wedge, a line would cut back inside its parent's ring.
    const width = depth ? Math.min(wedge, 2 * Math.acos(depth / (depth + 1))) : wedge;
    const parts = branches.map((each) => (width * leaves(each)) / leaves(parent));
    let start = width < 2 * Math.PI ? middle - width / 2 : GOLDEN_ANGLE - parts[0] / 2;
    branches.forEach((each, at) => {
      angles.set(each, start + parts[at] / 2);
      share(each, start + parts[at] / 2, parts[at]);
      start += parts[at];
    });
  };
  share(undefined, 0, 2 * Math.PI);
  return angles;
}

/** The path of a reference, which bends as little as will take it past the other stars. */
export function curveBetween(from: Star, to: Star, stars: Star[]): string {
  const controls = BENDS.map((bend) => ({
    x: (from.x + to.x) / 2 + bend * (to.y - from.y),
    y: (from.y + to.y) / 2 - bend * (to.x - from.x),
  }));
  const others = stars.filter((star) => star !== from && star !== to);
  const isClear = (control: Point) =>
    Array.from({ length: CURVE_SAMPLES }, (_, at) => at / CURVE_SAMPLES).every((part) => {
      const along = (axis: "x" | "y") =>
        (1 - part) ** 2 * from[axis] + 2 * part * (1 - part) * control[axis] + part ** 2 * to[axis];
      const [x, y] = [along("x"), along("y")];
      return others.every((star) => Math.hypot(star.x - x, star.y - y) > star.radius + LABEL_GAP);
    });
  const { x, y } = controls.find(isClear) ?? controls[0];
  return `M${from.x} ${from.y}Q${x} ${y} ${to.x} ${to.y}`;
}

/** The busiest is the largest, and the longest at rest, after a week, the dimmest. */
export function starsOf(conversations: Conversation[], now: number): Star[] {
  const ageOf = (each: Conversation) => Math.max(0, now - Date.parse(each.lastActiveAt)) || 0;
  const mostTurns = Math.max(1, ...conversations.map((each) => each.turnCount));
  const oldest = Math.max(LEAST_FADING_MS, ...conversations.map(ageOf));
  const angles = anglesOf(conversations);
  const roots = conversations.filter((each) => !each.depth);
  return conversations.map((conversation) => {
    const angle = angles.get(conversation) ?? 0;
    // Several roots, which only editing by hand can make, share a small ring.
    const distance = RING * (conversation.depth || (roots.length > 1 ? 0.4 : 0));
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
