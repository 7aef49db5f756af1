/** Light or dark: the reader's choice, else that of `meta.theme`, else the system's. */

import { useLayoutEffect, useState } from "preact/hooks";
import type { Status } from "./answers";

const PRESET_ACCENTS = new Map([
  ["dark-gold", "gold"],
  ["dark-ocean", "ocean"],
  ["dark-forest", "emerald"],
  ["dark-rose", "rose"],
  ["light-minimal", "indigo"],
]);

export function useTheme({ presetId, accentId }: Status["theme"] = {}) {
  const [chosen, setChosen] = useState(localStorage.getItem("scheme"));
  const preset = PRESET_ACCENTS.has(presetId as string) ? (presetId as string) : "";
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const scheme = chosen ?? (preset.split("-")[0] || system);
  const accent = typeof accentId === "string" ? accentId : (PRESET_ACCENTS.get(preset) ?? "");
  useLayoutEffect(() => {
    Object.assign(document.documentElement.dataset, { scheme, preset, accent });
  }, [scheme, preset, accent]);
  return function toggle() {
    const other = scheme === "dark" ? "light" : "dark";
    localStorage.setItem("scheme", other);
    setChosen(other);
  };
}
