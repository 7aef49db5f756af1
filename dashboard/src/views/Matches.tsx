/** Search of the whole text, for a phrase, an error message or a pasted bug report. */

import type { Answers } from "../answers";
import { useAnswer } from "../api";
import { Caveats, Heading, NodeLink, useLimit } from "../parts/lists";
import { Plain } from "../parts/Prose";
import { Screen } from "../parts/Screen";
import { sourceLink } from "../parts/Source";
import { go, linkTo, type Route } from "../route";
import { t, term } from "../words";

export const linkToMatches = (text: string) => linkTo({ view: "search", text });

export function MatchesView({ route }: { route: Route }) {
  const { text = "" } = route;
  const [limit, more] = useLimit(15);
  const { answer, error, isPending } = useAnswer("matches", text ? { text, limit } : null);
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    go(linkToMatches((event.currentTarget as HTMLFormElement).querySelector("textarea")!.value));
  };
  const panel = (
    <>
      <Heading kind="search" caption={t("Search")} name={t("Where is it in the code?")} />
      <Plain text={t("Give a name, a question, an error message, a bug report or a stack trace.")} />
      {answer && <Caveats {...answer} />}
    </>
  );
  return (
    <Screen trail={[{ name: t("Search"), href: linkToMatches("") }]} panel={panel}>
      <div class="matches" aria-busy={isPending}>
        <form key={text} onSubmit={submit}>
          <textarea
            aria-label={t("Text to search for")}
            rows={Math.min(8, text.split("\n").length + 1)}
            defaultValue={text}
          />
          <button class="primary">{t("Search")}</button>
        </form>
        {error && <Plain text={error} />}
        {answer?.total === 0 && <p class="aside">{t("Nothing matches.")}</p>}
        {answer?.isWeak && <p class="caution">{t("Weak match: check more than the first.")}</p>}
        <ol aria-label={t("Matches")}>{answer?.items.map((each) => <Match match={each} />)}</ol>
        {answer && more(answer.items.length, answer.total)}
      </div>
    </Screen>
  );
}

function Match({ match }: { match: Answers["matches"]["items"][number] }) {
  const { id, path, line } = match;
  return (
    <li>
      <NodeLink node={match} />
      {match.provenance && <small>{term(match.provenance)}</small>}
      {path && (
        <a class="site" href={sourceLink(path, line ? [line, line] : id)}>
          {line ? `${path}:${line}` : path}
        </a>
      )}
      {match.text ? <pre>{match.text}</pre> : match.summary && <p>{match.summary}</p>}
      <p>{match.why}</p>
    </li>
  );
}
