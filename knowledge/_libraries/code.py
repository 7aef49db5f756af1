"""The code graph as the read-only library `code`, read from the query index."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache

from ...schemas._errors import InsightError
from ...schemas._json import Json
from ...schemas._vocabulary import EDGE_WEIGHTS
from .._index import rows
from .._index.reader import Reader
from .._queries.context import Context
from .._queries.session import Session
from .graph import Edge, Node
from .store import Store
from .tools import Libraries

KgCall = Callable[[Libraries], Json]


def call_with_code(call: KgCall, store: Store, session: Session) -> Json:
    """Make a call that may read `code`. Its answer names the files that changed since the build."""

    def ask(context: Context) -> Json:
        answer = call(Libraries(store, CodeGraph(context.index)))
        stale = sorted(filter(context.has_changed, set(_files_in(answer))))
        return answer | {"staleFiles": stale} if stale else answer

    try:
        return session.ask(ask) if session.project.has_graph else call(Libraries(store))
    except InsightError as error:
        return call(Libraries(store, error))


class CodeGraph:
    """The index as a `Graph`. Nodes are in order of id, and edges of type and then of their ends.

    The index leaves out that a file contains and exports its definitions, so those are added here.
    """

    def __init__(self, index: Reader) -> None:
        self._index = index
        self._rows: dict[str, rows.Node] = {}

    def node(self, id: str) -> Node | None:
        row = self._row(id)
        return row and self._node(row)

    def nodes(self) -> Iterator[Node]:
        return map(self._node, sorted(self._index.all_nodes(), key=lambda row: row.id))

    def out_edges(self, id: str) -> Sequence[Edge]:
        row = self._row(id)
        assert row
        members = self._index.in_files([row.path]) if row.is_file else []
        implied = [link for each in members for link in _implied_links(self._index, row, each)]
        return self._edges([*self._index.links_from([row.key]), *implied])

    def in_edges(self, id: str) -> Sequence[Edge]:
        row = self._row(id)
        assert row
        implied = _implied_links(self._index, self._index.file_nodes.get(row.path), row)
        return self._edges([*self._index.links_to([row.key]), *implied])

    def node_types(self) -> Mapping[str, int]:
        return _types(self._index)[0]

    def edge_types(self) -> Mapping[str, int]:
        return _types(self._index)[1]

    def _row(self, id: str) -> rows.Node | None:
        if id not in self._rows:
            self._rows |= {
                row.id: row for row in self._index.with_ids([id.encode(errors="replace").decode()])
            }
        return self._rows.get(id)

    def _node(self, row: rows.Node) -> Node:
        props: Json = {"name": row.name}
        if row.path:
            props["filePath"] = row.path
        if row.first:
            props["lineRange"] = [row.first, row.last]
        props["summary"] = row.summary
        return Node(row.id, row.type, props | self._index.fields(row))

    def _edges(self, links: list[rows.Link]) -> list[Edge]:
        ends = self._index.nodes({key for link in links for key in (link.source, link.target)})
        self._rows |= {row.id: row for row in ends.values()}
        found = {
            (link.kind, ends[link.source].id, ends[link.target].id): link
            for link in links
            if link.kind in EDGE_WEIGHTS and link.source in ends and link.target in ends
        }
        return [
            Edge(source, target, kind, {"at": f"{link.path}:{link.lines[0]}"} if link.lines else {})
            for (kind, source, target), link in sorted(found.items())
        ]


def _implied_links(index: Reader, file: rows.Node | None, member: rows.Node) -> list[rows.Link]:
    if file is None or member.is_file:
        return []
    kinds = ("contains", "exports") if index.details(member).is_exported else ("contains",)
    return [rows.Link(kind, file.key, member.key, "", "", []) for kind in kinds]


@lru_cache(maxsize=1)
def _types(index: Reader) -> tuple[Counter[str], Counter[str]]:
    nodes, files = index.all_nodes(), index.file_nodes
    implied = [link for row in nodes for link in _implied_links(index, files.get(row.path), row)]
    links = (*index.links_of_kind(*EDGE_WEIGHTS), *implied)
    edges = {(link.kind, link.source, link.target) for link in links}
    return Counter(row.type for row in nodes), Counter(kind for kind, _, _ in edges)


def _files_in(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        for key, each in value.items():
            if key in ("filePath", "at") and isinstance(each, str):
                yield each.rpartition(":")[0] if key == "at" else each
            else:
                yield from _files_in(each)
    elif isinstance(value, list):
        for each in value:
            yield from _files_in(each)
