/** One box of a diagram: a caption, a name and a note, as text in a link. */

import { glyphOf } from "../parts/Icon";
import type { Rectangle, Size } from "./plan";
import { widthOf, wrapped, type Font } from "./text";

const NAME: Font = { size: 14, weight: 600 };
const NOTE: Font = { size: 12, weight: 400 };
const CAPTION: Font = { size: 11.5, weight: 500 };
const PADDING = 12;
const ICON = 19;
const NAME_LEADING = 18;
const NOTE_LEADING = 16;
const WIDEST = 300;
const TINTS = 10;
const BETWEEN_WORDS = /(?<=[\s\p{Script=Han}])|(?<=\/)(?=\w)/u;

export interface Card {
  id: string;
  kind: string;
  name: string;
  caption: string;
  note: string;
  href: string;
  tint: number;
  /** Class names: `outside`, `focus`, `changed`, `affected`, `flagged`, `quiet`. */
  look?: string;
  badge?: string;
  isMinor?: boolean;
}

export interface Typeset extends Size {
  caption: string;
  name: string[];
  note: string[];
}

export const tintOf = (card: Card) => `tint-${card.tint % TINTS}`;

const badgeWidthOf = (card: Card) => (card.badge ? widthOf(card.badge, CAPTION) + 14 : 0);

export function typeset(card: Card, narrowest: number, noteLines: number): Typeset {
  const wanted = Math.ceil(widthOf(card.name, NAME)) + 2 * PADDING;
  // A name that must be broken anyway leaves the room to other boxes.
  const width =
    wanted <= WIDEST
      ? Math.max(narrowest, wanted)
      : Math.max(narrowest, Math.min(WIDEST, wanted * 0.62));
  const inner = width - 2 * PADDING;
  const name = wrapped(card.name, NAME, inner, 3);
  const note = wrapped(
    card.note,
    NOTE,
    inner,
    Math.max(1, noteLines - name.length + 1),
    BETWEEN_WORDS,
  );
  const [caption = ""] = wrapped(card.caption, CAPTION, inner - ICON - badgeWidthOf(card), 1);
  const height = 35 + name.length * NAME_LEADING + note.length * NOTE_LEADING;
  return { width, height, caption, name, note };
}

interface Props {
  card: Card;
  text: Typeset;
  place: Rectangle;
  isFaded: boolean;
  onAttention: (id?: string) => void;
}

export function CardBox({ card, text, place, isFaded, onAttention }: Props) {
  const noteTop = 41 + text.name.length * NAME_LEADING;
  const badgeWidth = badgeWidthOf(card);
  return (
    <a
      href={card.href}
      class={`card ${tintOf(card)} ${card.look ?? ""} ${isFaded ? "faded" : ""}`}
      aria-label={[card.name, card.caption, card.badge].filter(Boolean).join(", ")}
      // Not on entering, which also happens when a new view is drawn under a resting pointer.
      onMouseMove={() => onAttention(card.id)}
      onMouseLeave={() => onAttention()}
    >
      <title>{[card.name, card.note].filter(Boolean).join("\n")}</title>
      <g transform={`translate(${place.x} ${place.y})`}>
        <rect class="frame" width={place.width} height={place.height} rx={9} />
        <path
          class="glyph"
          d={glyphOf(card.kind)}
          transform={`translate(${PADDING - 1} 9) scale(.875)`}
        />
        <Text look="caption" font={CAPTION} x={PADDING + ICON} y={20.5} lines={[text.caption]} />
        <Text look="name" font={NAME} x={PADDING} y={41} leading={NAME_LEADING} lines={text.name} />
        <Text
          look="note"
          font={NOTE}
          x={PADDING}
          y={noteTop - 1}
          leading={NOTE_LEADING}
          lines={text.note}
        />
        {card.badge && (
          <g class="badge" transform={`translate(${place.width - badgeWidth - 8} 8)`}>
            <rect width={badgeWidth} height={17} rx={8.5} />
            <Text look="" font={CAPTION} x={7} y={12.5} lines={[card.badge]} />
          </g>
        )}
      </g>
    </a>
  );
}

interface TextProps {
  look: string;
  font: Font;
  x: number;
  y: number;
  leading?: number;
  lines: string[];
}

function Text({ look, font, x, y, leading = 0, lines }: TextProps) {
  return (
    <text class={look} font-size={font.size} font-weight={font.weight}>
      {lines.map((line, at) => (
        <tspan x={x} y={y + at * leading}>
          {line}
        </tspan>
      ))}
    </text>
  );
}
