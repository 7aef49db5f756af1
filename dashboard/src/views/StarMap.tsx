import { useMemo, useRef, useState } from "preact/hooks";
import type { Conversation } from "../answers";
import type { Point } from "../drawing/plan";
import { widthOf, wrapped } from "../drawing/text";
import { useSize, Viewport } from "../drawing/Viewport";
import { linkTo } from "../route";
import { t } from "../words";
import { boundsOf, curveBetween, labelPlaces, ringsOf, starsOf, type Star } from "./stars";

const LABEL = { size: 11, weight: 500 };
const WIDEST_LABEL = 170;
const SMALLEST_TARGET = 12;

interface Props {
  conversations: Conversation[];
  chosen?: string;
  showsLabels: boolean;
}

export function StarMap({ conversations, chosen, showsLabels }: Props) {
  const room = useRef<HTMLDivElement>(null);
  const size = useSize(room);
  const [hovered, setHovered] = useState<Point & { star: Star }>();
  const { stars, names, labels } = useMemo(() => {
    const stars = starsOf(conversations, Date.now());
    const names = conversations.map((each) => wrapped(each.label, LABEL, WIDEST_LABEL, 1).join(""));
    return {
      stars,
      names,
      labels: labelPlaces(
        stars,
        names.map((name) => widthOf(name, LABEL)),
      ),
    };
  }, [conversations]);
  const byId = new Map(stars.map((star) => [star.conversation.id, star]));
  const branch = (from: Star) => {
    const to = byId.get(from.conversation.parentId ?? "");
    return to && <line class="branch" x1={from.x} y1={from.y} x2={to.x} y2={to.y} />;
  };
  const reference = (from: Star, id: string) => {
    const to = byId.get(id);
    return to && <path class="reference" d={curveBetween(from, to, stars)} />;
  };
  const hover = (star: Star, { currentTarget }: Event) => {
    const inner = (currentTarget as Element).getBoundingClientRect();
    const outer = room.current!.getBoundingClientRect();
    setHovered({ star, x: inner.right - outer.left, y: inner.top - outer.top });
  };
  return (
    <div class="canvas sky">
      <div class="room" ref={room} />
      {size && (
        <Viewport
          subject="conversations"
          title={t("Conversations")}
          bounds={boundsOf(stars, labels)}
          size={size}
          largestFit={1.6}
          footnote={t("Larger: more turns. Brighter: more recent. Dashed: a reference.")}
        >
          {ringsOf(stars).map(({ x, y, radius }) => (
            <circle class="orbit" cx={x} cy={y} r={radius} />
          ))}
          {stars.map(branch)}
          {stars.map((star) => star.conversation.refs.map((id) => reference(star, id)))}
          {stars.map((star) => {
            const { conversation, x, y, radius } = star;
            return (
              <a
                class={`star ${conversation.status}`}
                href={linkTo({ view: "conversations", at: conversation.id })}
                aria-label={conversation.label}
                aria-current={conversation.id === chosen}
                onMouseEnter={(event) => hover(star, event)}
                onMouseLeave={() => setHovered(undefined)}
              >
                <circle class="halo" cx={x} cy={y} r={Math.max(SMALLEST_TARGET, radius + 4)} />
                <circle class="shade" cx={x} cy={y} r={radius} />
                <circle class="body" cx={x} cy={y} r={radius} opacity={star.brightness} />
              </a>
            );
          })}
          {showsLabels &&
            labels.map(
              (place, at) =>
                place && (
                  <text
                    class={`star-name ${conversations[at].status}`}
                    x={place.x}
                    y={place.y + LABEL.size}
                    font-size={LABEL.size}
                    font-weight={LABEL.weight}
                  >
                    {names[at]}
                  </text>
                ),
            )}
        </Viewport>
      )}
      {hovered && (
        <div
          class="tooltip"
          role="tooltip"
          style={{ "--x": `${hovered.x}px`, "--y": `${hovered.y}px` }}
        >
          <b>{hovered.star.conversation.label}</b>
          <p>{hovered.star.conversation.excerpt || t("No summary yet.")}</p>
        </div>
      )}
    </div>
  );
}
