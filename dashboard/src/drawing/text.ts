/** SVG does not wrap text, so lines are measured and broken here. */

const pen = document.createElement("canvas").getContext("2d")!;
// As in the drawing, where hinted widths would change with the zoom.
pen.textRendering = "geometricPrecision";
// After a space, a separator or an ideograph, and before a capital in camel case.
const BREAKS = /(?<=[\s/\-\p{Script=Han}])|(?<=[^_\s][_.])(?=[^_\s]{3})|(?<=[a-z])(?=[A-Z])/u;

export interface Font {
  size: number;
  weight: number;
}

let family: string | undefined;
let penFont: Font | undefined;

export function widthOf(text: string, font: Font): number {
  if (font !== penFont) {
    family ??= getComputedStyle(document.body).fontFamily;
    pen.font = `${font.weight} ${font.size}px ${family}`;
    penFont = font;
  }
  return pen.measureText(text).width;
}

/** At most so many lines, of which the last ends in an ellipsis if there was more. */
export function wrapped(
  text: string,
  font: Font,
  width: number,
  most: number,
  breaks = BREAKS,
): string[] {
  const fits = (line: string) => widthOf(line.trimEnd(), font) <= width;
  const words = text.trim().replace(/\s+/g, " ").split(breaks);
  const lines = [""];
  for (const piece of words.flatMap((word) => (fits(word) ? [word] : [...word]))) {
    if (fits(lines.at(-1) + piece)) lines[lines.length - 1] += piece;
    else if (lines.length < most) lines.push(piece);
    else {
      // The cut comes between words, unless that would leave half of the line empty.
      const whole = lines.pop()!;
      const last = [
        ...(widthOf(whole, font) > width / 2 ? whole.replace(/[\s,;:.]+$/, "") : whole + piece),
      ];
      while (last.length && !fits(`${last.join("")}…`)) last.pop();
      return [...lines, `${last.join("").trimEnd()}…`];
    }
  }
  return lines.filter(Boolean);
}
