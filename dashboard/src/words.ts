/** The interface's own text. English is the key, so the compiler finds a missing translation. */

import type { Counts, Label } from "./answers";
import { CHINESE, CHINESE_TERMS } from "./chinese";

const PASSIVES = new Map([
  ["serves (from)", "served by"],
  ["deploys (from)", "deployed by"],
  ["migrates (from)", "migrated by"],
]);

let isChinese = false;

export function speak(language: string): void {
  isChinese = /^zh\b/i.test(language);
  document.documentElement.lang = isChinese ? "zh" : "en";
}

export function t(english: keyof typeof CHINESE, ...values: (string | number)[]): string {
  const text = isChinese ? CHINESE[english] : english;
  return text.replace(/\{(\d)\}/g, (_, at) => values[at].toLocaleString("en"));
}

/** A node type, an edge type, or the heading of some links. */
export function term(name: string): string {
  const [, type, isIncoming] = (PASSIVES.get(name) ?? name).match(/^(.*?)( \(from\))?$/s)!;
  const word = (isChinese && CHINESE_TERMS.get(type)) || type.replaceAll("_", " ");
  return isIncoming ? t("{0} (incoming)", word) : word;
}

export function counted(count: number, kind: string): string {
  const number = count.toLocaleString("en");
  if (isChinese) return `${number} 个${term(kind)}`;
  const plural = kind.replace(/s$/, "se").replace(/y$/, "ie") + "s";
  return `${number} ${count === 1 ? kind : plural}`;
}

/** What a place holds, the commonest kind first. */
export function contents(holds: Counts): string[] {
  return Object.entries(holds)
    .sort((a, b) => b[1] - a[1])
    .map(([kind, count]) => counted(count, kind));
}

export function nameOf(label: Label): string {
  return label.name || (label.id === "unplaced:" ? t("In no layer") : label.id || t("Project"));
}

export function dated(time: string): string {
  const date = new Date(time);
  const style = { dateStyle: "medium", timeStyle: "short" } as const;
  return isNaN(+date) ? time : date.toLocaleString(document.documentElement.lang, style);
}
