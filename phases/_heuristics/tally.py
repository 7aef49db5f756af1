"""What each file of a graph amounts to. An update counts again only the files that it patches."""

from collections.abc import Iterable

from msgspec import Struct

from ...schemas._graph_types import EdgeDict, NodeDict
from ...schemas._vocabulary import FILE_LEVEL_TYPES, STRUCTURAL_EDGE_TYPES

USES = frozenset({"imports", "calls", "inherits", "implements", "routes"})


class Use(Struct, array_like=True, gc=False):
    """The edges from one file to another, and the outermost definitions that they lead into."""

    edges: int = 0
    has_call: bool = False
    names: set[str] = set()


class Tally(Struct, array_like=True, gc=False):
    file_level: list[NodeDict] = []
    members: int = 0
    """How many nodes the file has, its own included."""
    types: set[str] = set()
    last_line: int = 1
    uses: dict[str, Use] = {}
    other_edges: list[EdgeDict] = []
    """Those that are not structural. A test makes its own `tested_by`, so it has those too."""


def tally_files(nodes: Iterable[NodeDict], edges: Iterable[EdgeDict]) -> dict[str, Tally]:
    tallies: dict[str, Tally] = {}
    places: dict[str, tuple[str, str]] = {}
    for node in nodes:
        if not (path := node.get("filePath")):
            continue
        places[node["id"]] = path, dotted_name(node).partition(".")[0]
        tally = tallies.get(path) or tallies.setdefault(path, Tally())
        tally.members += 1
        tally.types.add(node["type"])
        if node["type"] in FILE_LEVEL_TYPES:
            tally.file_level.append(node)
        if "lineRange" in node:
            tally.last_line = max(tally.last_line, node["lineRange"][1])
    for edge in edges:
        type_ = edge["type"]
        if type_ in USES:
            source, target = places.get(edge["source"]), places.get(edge["target"])
            if source and target and source[0] != target[0]:
                uses = tallies[source[0]].uses
                use = uses.get(target[0]) or uses.setdefault(target[0], Use())
                use.edges += 1
                use.has_call |= type_ == "calls"
                use.names.add(target[1])
        elif type_ not in STRUCTURAL_EDGE_TYPES and (
            maker := places.get(edge["target" if type_ == "tested_by" else "source"])
        ):
            tallies[maker[0]].other_edges.append(edge)
    return tallies


def dotted_name(node: NodeDict) -> str:
    """A definition's name within its file, such as `Class.method`. Empty for a file."""
    return node["id"].partition(f":{node.get('filePath')}:")[2].partition("~")[0]
