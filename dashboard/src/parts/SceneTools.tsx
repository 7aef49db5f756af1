/** Controls for the views of the code graph: filters and overlays. */

import { useEffect, useRef } from "preact/hooks";
import type { Counts, Facts, Status } from "../answers";
import { go, linkWith, type Route } from "../route";
import { t, term } from "../words";
import { Icon } from "./Icon";

export function SceneTools({
  route,
  facts,
  status,
}: {
  route: Route;
  facts: Facts;
  status: Status;
}) {
  const menu = useRef<HTMLDetailsElement>(null);
  useEffect(() => {
    const close = ({ target }: Event) =>
      void (menu.current!.contains(target as Node) || (menu.current!.open = false));
    addEventListener("pointerdown", close);
    return () => removeEventListener("pointerdown", close);
  }, []);
  const hidden = route.hide?.split(",") ?? [];
  const toggle = (type: string) => {
    const others = hidden.filter((each) => each !== type);
    go(linkWith({ hide: (hidden.includes(type) ? others : [...others, type]).join(",") }));
  };
  const choice = (type: string, name: string, count?: number) => (
    <label>
      <input type="checkbox" checked={!hidden.includes(type)} onChange={() => toggle(type)} />
      <span>{name}</span>
      <small aria-hidden="true">{count?.toLocaleString("en")}</small>
    </label>
  );
  const choices = (counts: Counts) =>
    Object.entries(counts).map(([type, count]) => choice(type, term(type), count));
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "Escape" || !menu.current!.open) return;
    event.stopPropagation();
    menu.current!.open = false;
  };
  return (
    <>
      {status.hasChanges && (
        <button
          aria-pressed={!!route.changes}
          onClick={() => go(linkWith({ changes: route.changes ? "" : "1", overlay: "" }))}
        >
          <Icon name="changes" /> {t("Changes")}
        </button>
      )}
      {facts.isAnalysedHere && (
        <select
          class={route.overlay ? "button on" : "button"}
          aria-label={t("Overlay")}
          value={route.overlay ?? ""}
          onChange={(event) => go(linkWith({ overlay: event.currentTarget.value, changes: "" }))}
        >
          <option value="">{t("No overlay")}</option>
          <option value="hotspots">{t("Hotspots")}</option>
          <option value="unused">{t("Unused code")}</option>
          {status.hasRules && <option value="violations">{t("Rule violations")}</option>}
        </select>
      )}
      <details class="filters" ref={menu} onKeyDown={onKeyDown}>
        <summary class={hidden.length ? "button on" : "button"}>
          <Icon name="filter" />{" "}
          {hidden.length ? t("Filters ({0} hidden)", hidden.length) : t("Filters")}
        </summary>
        <div class="popover">
          <fieldset>
            <legend>{t("Nodes")}</legend>
            {choices(facts.nodeTypes)}
            {facts.hasTests && choice("tests", t("test code"))}
          </fieldset>
          <fieldset>
            <legend>{t("Edges")}</legend>
            {choices(facts.edgeTypes)}
          </fieldset>
        </div>
      </details>
    </>
  );
}
