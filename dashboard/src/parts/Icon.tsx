/** Line icons on a 16 by 16 grid, for node types and controls. */

const PAGE = "M4 1.75h5.25l3.25 3.25v9.25h-8.5zM9 2v3.25h3.25";
const RING = "M8 2.25a5.75 5.75 0 1 0 0 11.5a5.75 5.75 0 0 0 0-11.5";
const STACK = "M8 2l6 3.25-6 3.25-6-3.25zM2 8.25l6 3.25 6-3.25M2 11l6 3.25 6-3.25";
const CYLINDER =
  "M3 4c0-2.7 10-2.7 10 0v8c0 2.7-10 2.7-10 0zM3 4c0 2.7 10 2.7 10 0M3 8c0 2.7 10 2.7 10 0";
const DOOR = "M1.75 8h8M7 5l3 3-3 3M10 2.5h3.5v11h-3.5";
const WRITING = `${PAGE}M6.25 8.5h4M6.25 11.25h4`;

const GLYPHS = new Map(
  Object.entries({
    layer: STACK,
    topic: STACK,
    folder: "M1.75 3.25h4.5l1.5 2h6.5v7.75h-12.5z",
    group: "M2.5 2.5h4v4h-4zM9.5 2.5h4v4h-4zM2.5 9.5h4v4h-4zM9.5 9.5h4v4h-4z",
    file: PAGE,
    source: PAGE,
    document: WRITING,
    article: WRITING,
    config: "M2 5h12M2 11h12M6 3v4M10.5 9v4",
    class: "M8 1.75l5.5 3v6.5l-5.5 3-5.5-3v-6.5zM2.75 5l5.25 2.75 5.25-2.75M8 7.75v6.25",
    function: "M12.5 2.5c-6-2-3 13-9 11M5 7h6.5",
    table: CYLINDER,
    schema: CYLINDER,
    endpoint: DOOR,
    route: DOOR,
    job: `${RING}M8 4.75v3.5l2.25 1.5`,
    service: "M2.5 2.75h11v4.25h-11zM2.5 9h11v4.25h-11zM5 4.9h.5M5 11.1h.5",
    domain: `${RING}M2.5 8h11M8 2.25c-3.3 3-3.3 8.5 0 11.5c3.3-3 3.3-8.5 0-11.5`,
    flow: "M4.5 2.75l8.5 5.25-8.5 5.25z",
    step: "M3 3.5l4.5 4.5-4.5 4.5M8.5 3.5l4.5 4.5-4.5 4.5",
    conversation: "M2 3h12v8h-6.5l-3 2.75v-2.75h-2.5z",
    search: "M7 2.25a4.75 4.75 0 1 0 0 9.5a4.75 4.75 0 0 0 0-9.5M10.5 10.5l3.5 3.5",
    filter: "M2 3h12l-4.5 5.5v4l-3 1.5v-5.5z",
    theme: `${RING}v11.5M8 5l3.5-1.5M8 8l5.25-2.25M8 11l5.75-2.5`,
    changes: "M8 2v7M4.5 5.5h7M4.5 13h7",
    plus: "M8 3v10M3 8h10",
    minus: "M3 8h10",
    fit: "M2.5 6v-3.5h3.5M10 2.5h3.5v3.5M13.5 10v3.5h-3.5M6 13.5h-3.5v-3.5",
    save: "M8 2v8M4.75 7l3.25 3.25 3.25-3.25M2.75 13.5h10.5",
    close: "M3.5 3.5l9 9M12.5 3.5l-9 9",
    logo: "M7 5l-3 5.75M9 5l3 5.75M5.25 12.5h5.5M8 1.25a2 2 0 1 0 0 4a2 2 0 0 0 0-4M3.25 10.5a2 2 0 1 0 0 4a2 2 0 0 0 0-4M12.75 10.5a2 2 0 1 0 0 4a2 2 0 0 0 0-4",
  }),
);

export function glyphOf(name: string): string {
  return GLYPHS.get(name) ?? "M8 2.25l5.75 5.75-5.75 5.75-5.75-5.75z";
}

export function Icon({ name }: { name: string }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={glyphOf(name)} />
    </svg>
  );
}
