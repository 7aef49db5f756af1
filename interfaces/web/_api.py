"""The app's own requests. Each `/api/NAME` parses its query and calls one function."""

from collections.abc import Callable

from msgspec import to_builtins
from starlette.datastructures import QueryParams

from ...knowledge._conversations.transcripts import listing, store_of, transcript
from ...knowledge._queries.context import Context
from ...knowledge._views.changes import changes_in
from ...knowledge._views.details import claims_about, details_of, outline_of, relations_of, tests_of
from ...knowledge._views.graph import LoadedGraph
from ...knowledge._views.scenes import Scene, arrow_links, scene_around, scene_at, scene_json
from ...knowledge._views.search import chain_between, suggest
from ...knowledge._views.viewer import Viewer
from ...schemas._errors import InsightError

DEFAULT_LIMIT = 50


class Query:
    def __init__(self, parameters: QueryParams) -> None:
        self._parameters = parameters

    def __getitem__(self, name: str) -> str:
        return self._parameters.get(name, "")

    @property
    def limit(self) -> int:
        text = self["limit"] or str(DEFAULT_LIMIT)
        if not (text.isdecimal() and len(text) < 10 and int(text)):
            raise InsightError("The limit must be a whole number, at least 1.")
        return int(text)

    def scene(self, graph: LoadedGraph) -> Scene:
        hidden = frozenset(filter(None, self["hide"].split(",")))
        if around := self._parameters.getlist("around"):
            return scene_around(graph, around, hidden)
        return scene_at(graph, self["at"], hidden)


Endpoint = Callable[[Viewer, Query], object]


def _list_about(listed: Callable[[Context, LoadedGraph, str, int], object]) -> Endpoint:
    return lambda v, q: v.ask(lambda context, graph: listed(context, graph, q["id"], q.limit))


ENDPOINTS: dict[str, Endpoint] = {
    "version": lambda v, _: v.version(),
    "status": lambda v, _: v.status(),
    "repairs": lambda v, _: v.repairs(),
    "scene": lambda v, q: v.ask(lambda _, graph: scene_json(q.scene(graph), v.overlay())),
    "arrow": lambda v, q: v.ask(
        lambda _, graph: arrow_links(q.scene(graph), q["source"], q["target"], q.limit)
    ),
    "details": lambda v, q: v.ask(lambda context, graph: details_of(context, graph, q["id"])),
    "outline": lambda v, q: v.ask(lambda _, graph: outline_of(graph, q["id"], q.limit)),
    "relations": _list_about(relations_of),
    "tests": lambda v, q: v.ask_slow(lambda context: tests_of(context, q["id"], q.limit)),
    "claims": _list_about(claims_about),
    "changes": lambda v, q: v.ask(
        lambda _, graph: changes_in(graph.item(q["id"]), v.overlay(), q.limit)
    ),
    "search": lambda v, q: v.ask(lambda context, graph: suggest(context, graph, q["text"])),
    "path": lambda v, q: v.ask(
        lambda context, graph: chain_between(context, graph, q["from"], q["to"])
    ),
    "domains": lambda v, _: v.domains().overview(),
    "domain": lambda v, q: v.domains().domain(q["id"]),
    "conversations": lambda v, _: to_builtins(listing(store_of(v.project))),
    "conversation": lambda v, q: to_builtins(transcript(store_of(v.project), q["id"])),
}
