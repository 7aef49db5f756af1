"""The app's own requests. Each `/api/NAME` parses its query and calls one function."""

from collections.abc import Callable

from starlette.datastructures import QueryParams

from ...knowledge._conversations.reading import listing, store_of, transcript
from ...knowledge._queries.context import Context
from ...knowledge._views.atlas import Atlas
from ...knowledge._views.changes import changes_in
from ...knowledge._views.details import claims_about, details_of, outline_of, relations_of, tests_of
from ...knowledge._views.finding import chain_between, suggest
from ...knowledge._views.scenes import Scene, arrow_links, drawn, scene_around, scene_at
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

    def scene(self, atlas: Atlas) -> Scene:
        hidden = frozenset(filter(None, self["hide"].split(",")))
        if around := self._parameters.getlist("around"):
            return scene_around(atlas, around, hidden)
        return scene_at(atlas, self["at"], hidden)


Endpoint = Callable[[Viewer, Query], object]


def _list_about(listed: Callable[[Context, Atlas, str, int], object]) -> Endpoint:
    return lambda v, q: v.ask(lambda context, atlas: listed(context, atlas, q["id"], q.limit))


ENDPOINTS: dict[str, Endpoint] = {
    "version": lambda v, _: v.version(),
    "status": lambda v, _: v.status(),
    "repairs": lambda v, _: v.repairs(),
    "scene": lambda v, q: v.ask(lambda _, atlas: drawn(q.scene(atlas), v.overlay())),
    "arrow": lambda v, q: v.ask(
        lambda _, atlas: arrow_links(q.scene(atlas), q["source"], q["target"], q.limit)
    ),
    "details": lambda v, q: v.ask(lambda context, atlas: details_of(context, atlas, q["id"])),
    "outline": lambda v, q: v.ask(lambda _, atlas: outline_of(atlas, q["id"], q.limit)),
    "relations": _list_about(relations_of),
    "tests": lambda v, q: v.ask_aside(lambda context: tests_of(context, q["id"], q.limit)),
    "claims": _list_about(claims_about),
    "changes": lambda v, q: v.ask(
        lambda _, atlas: changes_in(atlas.place(q["id"]), v.overlay(), q.limit)
    ),
    "search": lambda v, q: v.ask(lambda context, atlas: suggest(context, atlas, q["text"])),
    "path": lambda v, q: v.ask(
        lambda context, atlas: chain_between(context, atlas, q["from"], q["to"])
    ),
    "domains": lambda v, _: v.domains().overview(),
    "domain": lambda v, q: v.domains().domain(q["id"]),
    "conversations": lambda v, _: listing(store_of(v.project)),
    "conversation": lambda v, q: transcript(store_of(v.project), q["id"]),
}
