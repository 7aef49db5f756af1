/** A drawing that fits its container until it is zoomed or dragged. */

import { select } from "d3-selection";
import { zoom, zoomIdentity, zoomTransform, type D3ZoomEvent } from "d3-zoom";
import type { ComponentChildren, RefObject } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { useKeys } from "../keys";
import { Icon } from "../parts/Icon";
import { t } from "../words";
import { savePng, saveSvg } from "./export";
import type { Rectangle, Size } from "./plan";

export const MARGIN = 20;
// Rather than shrink its text further, a larger drawing is left to be dragged.
const SMALLEST_FIT = 0.7;
const BUTTON_ZOOM = 1.25;

export function useSize(element: RefObject<Element | null>): Size | undefined {
  const [size, setSize] = useState<Size>();
  useLayoutEffect(() => {
    const observer = new ResizeObserver(
      ([
        {
          contentRect: { width, height },
        },
      ]) => setSize({ width, height }),
    );
    observer.observe(element.current!);
    return () => observer.disconnect();
  }, []);
  return size;
}

interface Props {
  /** When this changes, the view is fitted again. */
  subject: string;
  title: string;
  bounds: Rectangle;
  size: Size;
  largestFit: number;
  children: ComponentChildren;
  /** What must be in view when the whole drawing does not fit. */
  focus?: Rectangle;
  /** It is saved with the drawing. */
  footnote: string;
  action?: ComponentChildren;
}

export function Viewport(props: Props) {
  const { subject, title, bounds, size, largestFit, focus, children, footnote, action } = props;
  const svg = useRef<SVGSVGElement>(null);
  const world = useRef<SVGGElement>(null);
  const behaviour = useMemo(
    () =>
      zoom<SVGSVGElement, unknown>()
        .scaleExtent([0.1, 5])
        .clickDistance(3)
        .wheelDelta((event) => (event.deltaY ? Math.log2(event.deltaY < 0 ? 1.1 : 0.9) : 0)),
    [],
  );
  const selection = () => select(svg.current!);
  const paint = () => world.current?.setAttribute("transform", `${zoomTransform(svg.current!)}`);

  useLayoutEffect(() => {
    let frame = 0;
    behaviour.on("zoom", ({ sourceEvent }: D3ZoomEvent<SVGSVGElement, unknown>) => {
      cancelAnimationFrame(frame);
      if (sourceEvent) frame = requestAnimationFrame(paint);
      else paint();
    });
    const listening = selection().call(behaviour).on("dblclick.zoom", null);
    return () => void listening.on(".zoom", null);
  }, []);

  const fit = (smallest: number) => {
    const scales = [
      (size.width - 2 * MARGIN) / bounds.width,
      (size.height - 2 * MARGIN) / bounds.height,
    ];
    const scale = Math.max(smallest, Math.min(largestFit, ...scales));
    const offset = (axis: "x" | "y", side: keyof Size) => {
      const spare = size[side] - bounds[side] * scale;
      if (spare >= 2 * MARGIN || !focus) return Math.max(MARGIN, spare / 2);
      const centred = size[side] / 2 - (focus[axis] - bounds[axis] + focus[side] / 2) * scale;
      return Math.min(MARGIN, Math.max(spare - MARGIN, centred));
    };
    const [x, y] = [offset("x", "width"), offset("y", "height")];
    const fitted = zoomIdentity.translate(x, y).scale(scale).translate(-bounds.x, -bounds.y);
    behaviour.transform(selection(), fitted);
  };
  useLayoutEffect(() => fit(SMALLEST_FIT), [subject, size, bounds.width, bounds.height]);

  const zoomIn = () => behaviour.scaleBy(selection(), BUTTON_ZOOM);
  const zoomOut = () => behaviour.scaleBy(selection(), 1 / BUTTON_ZOOM);
  const fitAll = () => fit(0.1);
  useKeys({ "+": zoomIn, "=": zoomIn, "-": zoomOut, "0": fitAll });

  const reveal = ({ target }: FocusEvent) => {
    const inner = (target as Element).getBoundingClientRect();
    const outer = svg.current!.getBoundingClientRect();
    if (!(target as Element).matches(":focus-visible")) return;
    const shift = (before: number, after: number) =>
      before > 0 ? before + MARGIN : after < 0 ? after - MARGIN : 0;
    const { k } = zoomTransform(svg.current!);
    const x = shift(outer.left - inner.left, outer.right - inner.right);
    const y = shift(outer.top - inner.top, outer.bottom - inner.bottom);
    behaviour.translateBy(selection(), x / k, y / k);
  };
  // Listeners for focus on an SVG element would make that a stop for the Tab key.
  return (
    <div
      class="viewport"
      onFocusIn={(event) => svg.current!.contains(event.target as Node) && reveal(event)}
    >
      <svg ref={svg} class="drawing" role="group" aria-label={title} data-subject={subject}>
        <g ref={world}>{children}</g>
      </svg>
      <footer>
        <p>
          {footnote} {action}
        </p>
        <button onClick={zoomOut} title={t("Zoom out")}>
          <Icon name="minus" />
        </button>
        <button onClick={zoomIn} title={t("Zoom in")}>
          <Icon name="plus" />
        </button>
        <button onClick={fitAll} title={t("Fit to the window")}>
          <Icon name="fit" />
        </button>
        <button
          onClick={() => saveSvg(world.current!, title, footnote)}
          title={t("Save as {0}", "SVG")}
        >
          <Icon name="save" /> SVG
        </button>
        <button
          onClick={() => savePng(world.current!, title, footnote)}
          title={t("Save as {0}", "PNG")}
        >
          <Icon name="save" /> PNG
        </button>
      </footer>
    </div>
  );
}
