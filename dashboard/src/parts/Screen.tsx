/** What every view has: a breadcrumb, a drawing that a file's source may cover, and a side panel. */

import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { useKeys } from "../keys";
import { currentRoute, go, linkWith } from "../route";
import { t } from "../words";
import { NamePanel } from "./NamePanel";
import { WholeFile } from "./Source";

interface Props {
  trail: { name: string; href: string }[];
  tools?: ComponentChildren;
  children: ComponentChildren;
  panel: ComponentChildren;
}

export function Screen({ trail, tools, children, panel }: Props) {
  const { file, lines, at, step, from, to, view, name } = currentRoute();
  const aside = useRef<HTMLElement>(null);
  const here = trail.at(-1)?.name;
  useLayoutEffect(() => void aside.current!.scrollTo(0, 0), [at, step, from, to, name]);
  // On a narrow screen the panel is below the drawing, and it is the window that scrolls.
  useLayoutEffect(() => void scrollTo(0, 0), [view, at, step, file]);
  useLayoutEffect(() => void (from && to && view !== "path" && aside.current!.focus()), [from, to]);
  useEffect(() => void (document.title = [here, "Insight"].filter(Boolean).join(" · ")), [here]);
  const closeFile = linkWith({ file: "", lines: "", name: "" });
  const closeArrow = view !== "path" && from && linkWith({ from: "", to: "" });
  const closeName = name && linkWith({ name: "" });
  const back = closeName || (file && closeFile) || closeArrow || trail.at(-2)?.href;
  useKeys({ Escape: back ? () => go(back) : undefined });
  return (
    <main>
      <div class="bar">
        <nav class="trail" aria-label={t("Breadcrumb")}>
          {trail.map((each, at) => (
            <a
              href={each.href}
              title={each.name}
              aria-current={at === trail.length - 1 && "location"}
            >
              {each.name}
            </a>
          ))}
        </nav>
        {tools}
      </div>
      <div class="stage" inert={!!file}>
        {children}
      </div>
      {file && <WholeFile key={file} path={file} lines={lines} closeHref={closeFile} />}
      <aside class="panel" ref={aside} tabindex={-1} aria-label={t("Details")}>
        {name ? <NamePanel key={name} id={name} /> : panel}
      </aside>
    </main>
  );
}
