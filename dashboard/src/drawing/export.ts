/** A drawing as a file that stands alone: whole, in its present colours, and without links. */

import { widthOf } from "./text";

const SVG = "http://www.w3.org/2000/svg";
const MARGIN = 24;
const FOOTNOTE = { size: 12, weight: 400 };
const PNG_SCALE = 2;
const STYLES = [
  "fill",
  "stroke",
  "stroke-width",
  "stroke-dasharray",
  "stroke-linecap",
  "stroke-linejoin",
  "paint-order",
  "opacity",
  "font-size",
  "font-weight",
  "text-anchor",
];

export function saveSvg(world: SVGGElement, title: string, footnote: string): void {
  save(standalone(world, footnote), `${title}.svg`);
}

export async function savePng(world: SVGGElement, title: string, footnote: string): Promise<void> {
  const image = new Image();
  image.src = URL.createObjectURL(standalone(world, footnote));
  await image.decode();
  URL.revokeObjectURL(image.src);
  const canvas = new OffscreenCanvas(image.width * PNG_SCALE, image.height * PNG_SCALE);
  canvas.getContext("2d")!.drawImage(image, 0, 0, canvas.width, canvas.height);
  save(await canvas.convertToBlob(), `${title}.png`);
}

function standalone(world: SVGGElement, footnote: string): Blob {
  const box = world.getBBox();
  const [x, y] = [box.x - MARGIN, box.y - MARGIN];
  const [width, height] = [
    Math.max(box.width, widthOf(footnote, FOOTNOTE)),
    box.height + (footnote ? MARGIN : 0),
  ].map((side) => Math.ceil(side) + 2 * MARGIN);
  const { backgroundColor, color, fontFamily } = getComputedStyle(world.ownerSVGElement!);
  const svg = element("svg", {
    width,
    height,
    viewBox: `${x} ${y} ${width} ${height}`,
    "font-family": fontFamily,
  });
  svg.append(
    element("rect", { x, y, width, height, fill: plain(backgroundColor) }),
    ...[...world.childNodes].map(copied),
  );
  if (footnote) {
    const place = { x: box.x, y: box.y + box.height + MARGIN };
    const note = element("text", { ...place, fill: plain(color), "font-size": FOOTNOTE.size });
    svg.appendChild(note).append(footnote);
  }
  return new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
}

function copied(node: Node): Node {
  // XML has no way to write most control characters.
  if (!(node instanceof Element))
    return new Text(node.textContent!.replace(/[\0-\b\v-\x1f\ufffe\uffff]/g, "\ufffd"));
  const style = getComputedStyle(node);
  const kept = [...node.attributes].filter(({ name }) => !/^(href|class|aria-)/.test(name));
  const copy = element(node.localName === "a" ? "g" : node.localName, {
    ...Object.fromEntries(kept.map(({ name, value }) => [name, value])),
    ...Object.fromEntries(STYLES.map((name) => [name, plain(style.getPropertyValue(name))])),
  });
  copy.append(...[...node.childNodes].map(copied));
  return copy;
}

/** Drawing programs know neither `color()` nor colours with an alpha. */
function plain(value: string): string {
  const mixed = value.match(/^color\(srgb (\S+) (\S+) ([^\s)]+)/);
  if (mixed) return `rgb(${mixed.slice(1).map((part) => Math.round(+part * 255))})`;
  return value === "rgba(0, 0, 0, 0)" ? "none" : value;
}

function element(name: string, attributes: Record<string, string | number>): Element {
  const made = document.createElementNS(SVG, name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, `${value}`);
  return made;
}

function save(file: Blob, name: string): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}
