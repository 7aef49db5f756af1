/** Where a name that was clicked in the source is declared and used. */

import { useAnswer } from "../api";
import { linkTo, linkWith } from "../route";
import { t, term } from "../words";
import { Caveats, Heading, Section, Site, useLimit } from "./lists";
import { Plain } from "./Prose";

export function NamePanel({ id }: { id: string }) {
  const [limit, more] = useLimit(20);
  const { answer: name, error } = useAnswer("references", { id, limit });
  const close = (
    <a class="close" href={linkWith({ name: "" })}>
      {t("Close")}
    </a>
  );
  if (!name) return error ? [close, <Plain text={error} />] : null;
  const lists = [
    [t("Definition"), name.declarations],
    [t("References"), name.uses],
    [t("Indirect uses"), name.indirect],
    [t("Possible uses, by name alone"), name.possible],
  ] as const;
  const shown = lists.filter(([, list]) => list.total || list === name.uses);
  return (
    <>
      {close}
      <Heading kind={name.kind} caption={term(name.kind)} name={name.name} />
      {name.summary && <Plain text={name.summary} />}
      <Caveats {...name} />
      {shown.map(([title, { total, items }]) => (
        <Section title={title} total={total}>
          <ul class="rows places">
            {items.map(({ path, line, role, text }) => (
              <li>
                <Site at={`${path}:${line}`} />
                {role && <small>{term(role)}</small>}
                <p>{text}</p>
              </li>
            ))}
          </ul>
          {more(items.length, total)}
        </Section>
      ))}
      {name.isInMap && (
        <p class="actions">
          <a class="button" href={linkTo({ at: id })}>
            {t("Show in the map")}
          </a>
        </p>
      )}
    </>
  );
}
