"""A library's graph in memory, and the searches over any graph. Nothing here touches a file."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from msgspec import Struct, field

from ...schemas._json import Json
from .._shortest_paths import ShortestPaths

DIRECTIONS = ("out", "in", "both")


class Node(Struct, frozen=True):
    id: str
    type: str
    props: Json


class Edge(Struct, frozen=True):
    source: str = field(name="from")
    target: str = field(name="to")
    type: str
    props: Json


class Graph(Protocol):
    """A graph to search. Its items come in the order of their file. An edge may lack an end."""

    def node(self, id: str) -> Node | None: ...
    def nodes(self) -> Iterable[Node]: ...
    def out_edges(self, id: str) -> Sequence[Edge]: ...
    def in_edges(self, id: str) -> Sequence[Edge]: ...
    def node_types(self) -> Mapping[str, int]: ...
    def edge_types(self) -> Mapping[str, int]: ...


class MemoryGraph:
    def __init__(self, nodes: Iterable[Node], edges: Sequence[Edge]) -> None:
        self._nodes = {node.id: node for node in nodes}
        self._edges = edges
        self._out: dict[str, list[Edge]] = defaultdict(list)
        self._in: dict[str, list[Edge]] = defaultdict(list)
        for edge in edges:
            self._out[edge.source].append(edge)
            self._in[edge.target].append(edge)

    def node(self, id: str) -> Node | None:
        return self._nodes.get(id)

    def nodes(self) -> Iterable[Node]:
        return self._nodes.values()

    def out_edges(self, id: str) -> Sequence[Edge]:
        return self._out.get(id, ())

    def in_edges(self, id: str) -> Sequence[Edge]:
        return self._in.get(id, ())

    def node_types(self) -> Mapping[str, int]:
        return Counter(node.type for node in self.nodes())

    def edge_types(self) -> Mapping[str, int]:
        return Counter(edge.type for edge in self._edges)


def select(graph: Graph, type: str | None, wanted: Json) -> list[Node]:
    """The nodes of a type whose props pass every key of `wanted`. A list there offers choices."""
    choices = {key: each if isinstance(each, list) else [each] for key, each in wanted.items()}
    return [
        node
        for node in graph.nodes()
        if (not type or node.type == type)
        and all(
            key in node.props and any(_equal(node.props[key], value) for value in values)
            for key, values in choices.items()
        )
    ]


def _equal(one: Any, other: Any) -> bool:
    """Compare as JSON values, where true is not 1."""
    if one != other:
        return False
    if isinstance(one, dict):
        return all(_equal(value, other[key]) for key, value in one.items())
    if isinstance(one, list):
        return all(map(_equal, one, other))
    return isinstance(one, bool) == isinstance(other, bool)


class Visit(NamedTuple):
    """A node that a walk reached, and how."""

    node: Node
    depth: int
    paths: ShortestPaths[str, str]

    def route(self) -> tuple[list[str], list[str]]:
        """The ids from the start to here, and the edge types between them."""
        return self.paths.to(self.node.id)


def walk(
    graph: Graph,
    start: Node,
    *,
    edge_types: Collection[str] = (),
    max_depth: int | None = None,
    direction: str = "out",
) -> Iterator[Visit]:
    """Visit each node but the start once, breadth first."""
    paths, level, depth = ShortestPaths[str, str]([start.id]), [start], 0
    while level and depth != max_depth:
        depth += 1
        reached = paths.advance(
            (node.id, id, via)
            for node in level
            for id, via in _neighbours(graph, node.id, direction)
            if not edge_types or via in edge_types
        )
        level = [node for id in reached if (node := graph.node(id))]
        yield from (Visit(node, depth, paths) for node in level)


def shortest_path(graph: Graph, start: Node, end: Node) -> Visit | None:
    return next((visit for visit in walk(graph, start) if visit.node.id == end.id), None)


def _neighbours(graph: Graph, id: str, direction: str) -> Iterator[tuple[str, str]]:
    if direction != "in":
        yield from ((edge.target, edge.type) for edge in graph.out_edges(id))
    if direction != "out":
        yield from ((edge.source, edge.type) for edge in graph.in_edges(id))
