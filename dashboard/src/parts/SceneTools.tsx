/** Controls for the views of the code graph: filters and the diff overlay. */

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
          onClick={() => go(linkWith({ changes: route.changes ? "" : "1" }))}
        >
          <Icon name="changes" /> {t("Changes")}
        </button>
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
