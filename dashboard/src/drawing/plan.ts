/** What the page and the layout worker say to each other. Boxes and arrows go by position. */

export interface Size {
  width: number;
  height: number;
}

export interface Point {
  x: number;
  y: number;
}

/** `x` and `y` are its top left corner. */
export type Rectangle = Point & Size;

export interface Plan {
  /** A minor box, such as a neighbour, gets only a few arrows. */
  boxes: (Size & { isMinor: boolean })[];
  /** The strongest come first. */
  arrows: { source: number; target: number; labelWidth: number }[];
  room: Size;
  /** Otherwise weak arrows are left out, for a picture that fits the room. */
  keepsAll: boolean;
  /** Whichever way an arrow points, its earlier box is the upper one. */
  keepsOrder: boolean;
}

export interface Drawn {
  arrow: number;
  path: string;
  tip: Point;
  pointsUp: boolean;
  label: Point;
}

export interface Layout extends Size {
  boxes: Rectangle[];
  arrows: Drawn[];
}

export const BOX_GAP = 22;
export const ROW_GAP = 54;
export const LABEL_HEIGHT = 17;
export const HEAD_LENGTH = 8;
