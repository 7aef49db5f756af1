import type { Status } from "../answers";
import { go, linkTo, type Route } from "../route";
import { linkToMatches } from "../views/Matches";
import { lastStep } from "../views/Tour";
import { t } from "../words";
import { Icon } from "./Icon";
import { Search } from "./Search";

export function Header({
  status,
  route,
  onToggleTheme,
}: {
  status: Status;
  route: Route;
  onToggleTheme: () => void;
}) {
  const { graph } = status;
  const tabs = [
    ["", graph?.isWiki ? t("Wiki") : t("Map"), true],
    ["system", t("System"), graph?.hasSystem],
    ["tour", t("Tour"), graph?.tour.length],
    ["path", t("Path"), graph],
    ["domains", t("Domains"), status.hasDomains],
    ["conversations", t("Conversations"), status.hasConversations],
  ] as const;
  return (
    <header class="top">
      <a class="brand" href={linkTo({})} title={status.root}>
        <Icon name="logo" />
        <h1>{graph?.project.name || "Insight"}</h1>
      </a>
      <nav aria-label={t("Views")}>
        {tabs
          .filter(([, , isOffered]) => isOffered)
          .map(([view, name]) => (
            <a
              href={linkTo({ view, step: view === "tour" ? lastStep() : "" })}
              aria-current={view === (route.view ?? "") && "page"}
            >
              {name}
            </a>
          ))}
      </nav>
      {graph && (
        <Search
          label={t("Search")}
          shortcut="/"
          onPick={({ id }) => go(linkTo({ at: id }))}
          onText={(text) => go(linkToMatches(text))}
        />
      )}
      <button onClick={onToggleTheme} title={t("Switch between light and dark")}>
        <Icon name="theme" />
      </button>
    </header>
  );
}
