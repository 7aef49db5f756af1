/** Lays the names that the server has resolved over highlighted source. */

import type { Name } from "../answers";
import type { Highlighted } from "./highlight.worker";

/** Some text, its class names, and the id of what it means if it is a name. */
export type Run = [text: string, classes: string, id?: string];

/** `first` is the number of the first line. */
export function withNames(lines: Highlighted, first: number, names: Name[]): Run[][] {
  const named: Run[][] = [...lines];
  for (const [line, column, name, id] of names) {
    const runs = named[line - first];
    if (!runs) continue;
    const text = runs.map(([part]) => part).join("");
    // Columns count characters, and a string's positions count UTF-16 units.
    const start = /[\ud800-\udfff]/.test(text)
      ? [...text].slice(0, column - 1).join("").length
      : column - 1;
    // A secret that was replaced moves the rest of its line.
    if (name && text.startsWith(name, start))
      named[line - first] = marked(runs, start, start + name.length, id);
  }
  return named;
}

function marked(runs: Run[], start: number, end: number, id: string): Run[] {
  let at = 0;
  return runs.flatMap((run): Run[] => {
    const [text, classes, earlier] = run;
    const [from, to] = [Math.max(0, start - at), end - at];
    at += text.length;
    if (from >= text.length || to <= 0) return [run];
    const parts: Run[] = [
      [text.slice(0, from), classes, earlier],
      [text.slice(from, to), classes, id],
      [text.slice(to), classes, earlier],
    ];
    return parts.filter(([part]) => part);
  });
}
