/** Named boxes and labelled arrows. Every view but the star map is one of these. */

import { useMemo, useRef, useState } from "preact/hooks";
import { Notice } from "../parts/Notice";
import { currentRoute, linkWith } from "../route";
import { t } from "../words";
import { useWorker } from "../workers";
import { CardBox, tintOf, typeset, type Card } from "./Card";
import {
  BOX_GAP,
  HEAD_LENGTH,
  LABEL_HEIGHT,
  type Drawn,
  type Layout,
  type Plan,
  type Size,
} from "./plan";
import { widthOf } from "./text";
import { MARGIN, useSize, Viewport } from "./Viewport";

const LABEL = { size: 11, weight: 600 };
const worker = new Worker(new URL("./layout.worker.ts", import.meta.url), { type: "module" });

export interface Arrow {
  source: string;
  target: string;
  label: string;
  description: string;
  /** From 0 to 1. */
  thickness: number;
  isDashed?: boolean;
  href?: string;
}

export interface Picture {
  subject: string;
  cards: Card[];
  /** The strongest come first. */
  arrows: Arrow[];
  /** For chains: so many stand side by side, each in its order and with all its arrows. */
  columns?: number;
  footnote?: string;
}

interface Props {
  title: string;
  /** Memoised. The last picture stays on show until the next is laid out. */
  picture?: Picture;
  /** Whether the next picture has been asked for. */
  isPending?: boolean;
  chosen?: { from?: string; to?: string };
}

export function Diagram({ title, picture, isPending, chosen }: Props) {
  const room = useRef<HTMLDivElement>(null);
  const size = useSize(room);
  const { allArrows } = currentRoute();
  const job = useMemo(
    () => picture && size && prepare(picture, size, !!allArrows),
    [picture, size, allArrows],
  );
  const done = useWorker<Job, Layout>(worker, job, ({ plan }) => plan);
  const isBusy = isPending || !job || done?.subject !== job;
  return (
    <div class="canvas" aria-busy={isBusy}>
      <div class="room" ref={room} />
      {isBusy && <p class="working">{t("Working…")}</p>}
      {done?.error && <Notice title={t("This view could not be drawn")} text={done.error} />}
      {done?.output && (
        <Laid
          key={done.subject.picture.subject}
          {...done.subject}
          layout={done.output}
          title={title}
          chosen={chosen}
        />
      )}
    </div>
  );
}

type Job = ReturnType<typeof prepare>;

function prepare(picture: Picture, size: Size, allArrows: boolean) {
  const room = { width: size.width - 2 * MARGIN, height: size.height - 2 * MARGIN };
  const count = picture.cards.length;
  const columns = picture.columns ?? (count > 6 ? 4.4 : 3.6);
  const narrowest = Math.max(
    190,
    Math.min(picture.columns ? 420 : 270, Math.floor(room.width / columns - BOX_GAP)),
  );
  const texts = picture.cards.map((card) =>
    typeset(card, narrowest, count > 13 || (picture.columns === 1 && count > 6) ? 1 : 2),
  );
  if (picture.columns)
    room.width = Math.max(
      room.width,
      columns * (Math.max(...texts.map((text) => text.width)) + BOX_GAP),
    );
  const position = new Map(picture.cards.map((card, at) => [card.id, at]));
  const plan: Plan = {
    boxes: texts.map(({ width, height }, at) => ({
      width,
      height,
      isMinor: !!picture.cards[at].isMinor,
    })),
    arrows: picture.arrows.map((arrow) => ({
      source: position.get(arrow.source)!,
      target: position.get(arrow.target)!,
      labelWidth: arrow.label ? widthOf(arrow.label, LABEL) + 11 : 0,
    })),
    room,
    keepsAll: allArrows || !!picture.columns,
    keepsOrder: !!picture.columns,
  };
  return { picture, size, texts, plan, allArrows };
}

function Laid({
  picture,
  size,
  texts,
  plan,
  allArrows,
  layout,
  title,
  chosen,
}: Job & Pick<Props, "title" | "chosen"> & { layout: Layout }) {
  const [attended, setAttended] = useState<string>();
  const { cards, arrows } = picture;
  const touches = (arrow: Arrow) => arrow.source === attended || arrow.target === attended;
  const near = new Set([attended, ...arrows.filter(touches).flatMap((a) => [a.source, a.target])]);
  const lookOf = (arrow: Arrow) => {
    if (arrow.source === chosen?.from && arrow.target === chosen.to) return "chosen";
    return attended === undefined ? "" : touches(arrow) ? "lit" : "faded";
  };
  // An arrow has the colour of the box that it leaves.
  const classOf = (at: number) => `${tintOf(cards[plan.arrows[at].source])} ${lookOf(arrows[at])}`;
  const inReadingOrder = [...cards.keys()].sort(
    (a, b) => layout.boxes[a].y - layout.boxes[b].y || layout.boxes[a].x - layout.boxes[b].x,
  );
  const isPart = layout.arrows.length < arrows.length;
  const omitted = isPart && t("{0} of {1} arrows.", layout.arrows.length, arrows.length);
  const action = allArrows ? (
    <a href={linkWith({ allArrows: "" })}>{t("Show only the strongest arrows")}</a>
  ) : (
    isPart && <a href={linkWith({ allArrows: "1" })}>{t("Show all")}</a>
  );
  const focus = cards.findIndex((card) => card.look?.includes("focus"));
  return (
    <Viewport
      subject={picture.subject}
      title={title}
      bounds={{ x: 0, y: 0, width: layout.width, height: layout.height }}
      size={size}
      largestFit={1.1}
      focus={layout.boxes[focus]}
      footnote={[picture.footnote, omitted].filter(Boolean).join(" ")}
      action={action}
    >
      {layout.arrows.map((drawn) => (
        <Line drawn={drawn} arrow={arrows[drawn.arrow]} look={classOf(drawn.arrow)} />
      ))}
      {inReadingOrder.map((at) => (
        <CardBox
          key={cards[at].id}
          card={cards[at]}
          text={texts[at]}
          place={layout.boxes[at]}
          isFaded={attended !== undefined && !near.has(cards[at].id)}
          onAttention={setAttended}
        />
      ))}
      {layout.arrows.map(({ arrow: at, label }) => {
        const [arrow, width] = [arrows[at], plan.arrows[at].labelWidth];
        return (
          arrow.label && (
            <a class={`count ${classOf(at)}`} href={arrow.href} aria-label={arrow.description}>
              <title>{arrow.description}</title>
              <rect
                x={label.x - width / 2}
                y={label.y - LABEL_HEIGHT / 2}
                width={width}
                height={LABEL_HEIGHT}
                rx={LABEL_HEIGHT / 2}
              />
              <text x={label.x} y={label.y + 4} font-size={LABEL.size} font-weight={LABEL.weight}>
                {arrow.label}
              </text>
            </a>
          )
        );
      })}
    </Viewport>
  );
}

/** Its label is the link for keyboards and screen readers. */
function Line({ drawn, arrow, look }: { drawn: Drawn; arrow: Arrow; look: string }) {
  const back = drawn.pointsUp ? HEAD_LENGTH + 1 : -HEAD_LENGTH - 1;
  const half = 4 + arrow.thickness * 1.5;
  return (
    <a class={`arrow ${look}`} href={arrow.href} tabindex={-1} aria-hidden="true">
      <title>{arrow.description}</title>
      <path class="reach" d={drawn.path} />
      <path
        class={arrow.isDashed ? "line dashed" : "line"}
        d={drawn.path}
        stroke-width={1.1 + arrow.thickness * 2}
      />
      <path class="head" d={`M${drawn.tip.x} ${drawn.tip.y}l${half} ${back}h${-2 * half}z`} />
    </a>
  );
}
