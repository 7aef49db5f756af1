"""The app's own requests. Each `/api/NAME` parses its query and calls one function."""

from collections.abc import Callable

from msgspec import to_builtins
from starlette.datastructures import QueryParams

from ...knowledge._conversations.transcripts import listing, store_of, transcript
from ...knowledge._queries.context import Context
from ...knowledge._views.changes import Comparison, Overlay, changes_in
from ...knowledge._views.citations import citations_in
from ...knowledge._views.details import (
    claims_about,
    details_of,
    nearby,
    outline_of,
    relations_of,
    tests_of,
)
from ...knowledge._views.findings import findings_in
from ...knowledge._views.graph import LoadedGraph
from ...knowledge._views.names import names_in, uses_of_name
from ...knowledge._views.scenes import Scene, arrow_links, scene_around, scene_at, scene_json
from ...knowledge._views.search import chain_between, matches_for, suggest
from ...knowledge._views.system_details import system_details
from ...knowledge._views.system_scenes import system_scene
from ...knowledge._views.viewer import Viewer
from ...schemas._errors import InsightError

DEFAULT_LIMIT = 50
_LAST_LINE = 999_999_999


class Query:
    def __init__(self, parameters: QueryParams) -> None:
        self._parameters = parameters

    def __getitem__(self, name: str) -> str:
        return self._parameters.get(name, "")

    def number(self, name: str, usual: int) -> int:
        text = self[name] or str(usual)
        if not (text.isdecimal() and len(text) < 10 and int(text)):
            raise InsightError(f"The {name} must be a whole number, at least 1.")
        return int(text)

    @property
    def limit(self) -> int:
        return self.number("limit", DEFAULT_LIMIT)

    @property
    def hidden(self) -> frozenset[str]:
        return frozenset(filter(None, self["hide"].split(",")))

    def scene(self, viewer: Viewer, context: Context, graph: LoadedGraph) -> Scene:
        if self["system"]:
            return system_scene(viewer.system(context, graph), self["at"])
        if around := self._parameters.getlist("around"):
            return scene_around(graph, around, self.hidden)
        return scene_at(graph, self["at"], self.hidden)


Endpoint = Callable[[Viewer, Query], object]


def _scene(viewer: Viewer, query: Query) -> object:
    compared = viewer.comparison() if query["changes"] else Comparison()
    findings = viewer.findings(query["overlay"])
    return viewer.ask(
        lambda context, graph: scene_json(
            query.scene(viewer, context, graph), Overlay(graph, compared), findings.marks(graph)
        )
    )


def _findings(viewer: Viewer, query: Query) -> object:
    findings = viewer.findings(query["overlay"])
    return viewer.ask(lambda _, graph: findings_in(graph, query["id"], findings, query.limit))


def _names(viewer: Viewer, query: Query) -> object:
    lines = query.number("first", 1), query.number("last", _LAST_LINE)
    return viewer.ask_slow(lambda context: names_in(context, query["path"], *lines))


def _changes(viewer: Viewer, query: Query) -> object:
    compared, id = viewer.comparison(), query["id"]
    return viewer.ask(
        lambda _, graph: changes_in(graph.item(id), Overlay(graph, compared), query.limit)
    )


ENDPOINTS: dict[str, Endpoint] = {
    "version": lambda v, _: v.version(),
    "status": lambda v, _: v.status(),
    "repairs": lambda v, _: v.repairs(),
    "scene": _scene,
    "arrow": lambda v, q: v.ask(
        lambda context, graph: arrow_links(
            q.scene(v, context, graph), q["source"], q["target"], q.limit
        )
    ),
    "details": lambda v, q: v.ask(lambda context, graph: details_of(context, graph, q["id"])),
    "outline": lambda v, q: v.ask(lambda _, graph: outline_of(graph, q["id"], q.limit, q.hidden)),
    "nearby": lambda v, q: v.ask(lambda _, graph: nearby(graph, q["id"])),
    "page": lambda v, q: v.page(q["id"]),
    "relations": lambda v, q: v.ask(
        lambda context, graph: relations_of(context, graph, q["id"], q.limit, q.hidden)
    ),
    "tests": lambda v, q: v.ask_slow(lambda context: tests_of(context, q["id"], q.limit)),
    "claims": lambda v, q: v.ask(
        lambda context, graph: claims_about(context, graph, q["id"], q.limit)
    ),
    "changes": _changes,
    "findings": _findings,
    "system": lambda v, q: v.ask(
        lambda context, graph: system_details(v.system(context, graph), q["id"], q.limit)
    ),
    "names": _names,
    "references": lambda v, q: v.ask_slow(lambda context: uses_of_name(context, q["id"], q.limit)),
    "matches": lambda v, q: v.ask(
        lambda context, graph: matches_for(context, graph, q["text"], q.limit)
    ),
    "search": lambda v, q: v.ask(lambda context, graph: suggest(context, graph, q["text"])),
    "path": lambda v, q: v.ask(
        lambda context, graph: chain_between(context, graph, q["from"], q["to"])
    ),
    "domains": lambda v, _: v.domains().overview(),
    "domain": lambda v, q: v.domains().domain(q["id"]),
    "conversations": lambda v, _: to_builtins(listing(store_of(v.project))),
    "conversation": lambda v, q: to_builtins(transcript(store_of(v.project), q["id"])),
    "citations": lambda v, q: v.ask_slow(lambda context: citations_in(context, q["id"])),
}
