import { useErrorBoundary, useLayoutEffect } from "preact/hooks";
import type { Status } from "./answers";
import { useAnswer, useVersion, Version } from "./api";
import { Header } from "./parts/Header";
import { Notice } from "./parts/Notice";
import { SignIn } from "./parts/SignIn";
import { useRoute, type Route } from "./route";
import { useTheme } from "./theme";
import { ConversationsView } from "./views/Conversations";
import { DomainsView } from "./views/Domains";
import { MapView } from "./views/Map";
import { MatchesView } from "./views/Matches";
import { PathView } from "./views/Path";
import { SystemView } from "./views/System";
import { TourView } from "./views/Tour";
import { speak, t } from "./words";

export function App() {
  const { version, error, isRefused } = useVersion();
  if (isRefused && !version) return <SignIn refusal={error} />;
  if (!version)
    return error ? <Notice title={t("The dashboard cannot be shown")} text={error} /> : null;
  return (
    <Version.Provider value={version}>
      <Page />
      {error && (
        <p class="banner" role="alert">
          {error}
        </p>
      )}
    </Version.Provider>
  );
}

function Page() {
  const { answer: status, error } = useAnswer("status");
  const route = useRoute();
  const toggleTheme = useTheme(status?.theme);
  const [failure, recover] = useErrorBoundary();
  useLayoutEffect(() => void (failure && recover()), [route, status]);
  speak(status?.language ?? "en");
  if (error) return <Notice title={t("The dashboard cannot be shown")} text={error} />;
  if (!status) return <Notice title={t("Reading the graph…")} />;
  return (
    <>
      <Header status={status} route={route} onToggleTheme={toggleTheme} />
      {failure ? (
        <Notice title={t("This view could not be drawn")} text={`${failure}`} />
      ) : (
        <View key={status.language} status={status} route={route} />
      )}
    </>
  );
}

function View({ status, route }: { status: Status; route: Route }) {
  const { graph, problem } = status;
  if (route.view === "domains") return <DomainsView route={route} />;
  if (route.view === "conversations") return <ConversationsView route={route} />;
  if (!graph) {
    const title =
      problem?.kind === "missing" ? t("There is no graph yet") : t("The graph cannot be used");
    return (
      <Notice title={title} text={problem?.message}>
        {t("This page will show the graph as soon as it is built.")}
      </Notice>
    );
  }
  if (route.view === "tour" && graph.tour.length)
    return <TourView route={route} facts={graph} status={status} />;
  if (route.view === "path") return <PathView route={route} />;
  if (route.view === "system") return <SystemView route={route} />;
  if (route.view === "search") return <MatchesView route={route} />;
  return <MapView route={route} facts={graph} status={status} />;
}
