"""What each file of a graph amounts to. Layers, the tour and the review work from these."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct

from ...analysis._describe.provenance import Provenance
from ...analysis._describe.purpose import Purpose, purpose_of
from ...analysis._structure import Edge
from ...schemas._graph_types import NodeDict
from ...schemas._vocabulary import FILE_LEVEL_TYPES

USES = frozenset({"imports", "calls", "inherits", "implements", "routes"})
PROGRAM_STEMS = ("__main__", "main", "program", "manage", "cli", "server", "app")
"""The usual names of the file at which a program starts."""
_OF_TABLES = ("defines_schema", "reads_from", "writes_to")

PlaceOf = Callable[[str], tuple[str, str] | None]
"""Gives a node's file, and its key there."""


class Use(Struct, array_like=True, gc=False):
    """The edges from one file to another, and the outermost definitions that they lead into."""

    edges: int = 0
    has_call: bool = False
    has_heir: bool = False
    names: set[str] = set()


class Tally(Struct, array_like=True, gc=False):
    """A file's nodes, and the edges that it makes. Most start in it, but a test's end in it."""

    purpose: Purpose
    provenance: Provenance
    file_level: list[NodeDict]
    members: int
    """How many nodes the file has, its own included."""
    last_line: int
    node_types: dict[str, int]
    edge_types: dict[str, int]
    uses: dict[str, Use]
    tested: list[str]
    """For a test, the ids of the files that it is about."""
    touches: list[str]
    """The files whose own nodes are at an end of one of its edges."""
    lends_to: list[str]
    """The files whose `uses` it adds to, as an extension does to its class's."""
    wiring: list[Edge]
    """Its edges from routes, to routes and to tables. A test's are left out."""


def tally_of(
    path: str,
    provenance: Provenance,
    nodes: Sequence[NodeDict],
    edges: Sequence[Edge],
    place_of: PlaceOf,
) -> Tally:
    """The nodes and edges are sorted."""
    places = {
        id: place for id in {e[end] for e in edges for end in (0, 1)} if (place := place_of(id))
    }
    users = {places[source][0] for source, _, type in edges if type in USES and source in places}
    purpose = purpose_of(path)
    return Tally(
        purpose=purpose,
        provenance=provenance,
        file_level=[node for node in nodes if node["type"] in FILE_LEVEL_TYPES],
        members=len(nodes),
        last_line=max([1, *(node["lineRange"][1] for node in nodes if "lineRange" in node)]),
        node_types=Counter(node["type"] for node in nodes),
        edge_types=Counter(type for _, _, type in edges),
        uses=uses_of(path, edges, places.get),
        tested=[source for source, _, type in edges if type == "tested_by"],
        touches=sorted({place for place, key in places.values() if not key}),
        lends_to=sorted(users - {path}),
        wiring=[] if purpose is Purpose.TEST else [*filter(_is_wiring, edges)],
    )


def _is_wiring(edge: Edge) -> bool:
    source, target, type = edge
    if type == "routes":
        return source.startswith("endpoint:")
    return (
        target.startswith("endpoint:")
        if type == "calls"
        else (type in _OF_TABLES and target.startswith("table:"))
    )


def uses_of(path: str, edges: Iterable[Edge], place_of: PlaceOf) -> dict[str, Use]:
    """The use that a file makes of each other one, through those edges that start in it."""
    uses: dict[str, Use] = {}
    for source, target, type in edges:
        if type in USES and (end := place_of(target)) and end[0] != path:
            start = place_of(source)
            if start and start[0] == path:
                use = uses.get(end[0]) or uses.setdefault(end[0], Use())
                use.edges += 1
                use.has_call |= type == "calls"
                use.has_heir |= type in ("inherits", "implements")
                use.names.add(end[1].partition("~")[0].partition(".")[0])
    return uses
