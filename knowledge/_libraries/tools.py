"""The eight `kg_*` tools, which join the store to the searches.

None raises: a failed call gives its usual shape with empty values, and an `error`.
"""

from bisect import bisect_right
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from functools import wraps
from typing import Annotated, ParamSpec

import msgspec
from msgspec import Meta, to_builtins

from ...schemas._errors import InsightError
from ...schemas._json import Json
from .._queries.context import CHARACTERS_PER_TOKEN, MAX_DEFAULT_TOKENS
from .._tools import Tool
from .graph import DIRECTIONS, Edge, Graph, Node, select, shortest_path, walk
from .store import Store

CODE = "code"
DEFAULT_LIMIT = 50
DEFAULT_DEPTH = 3
MAX_DEPTH = 6
EDGES_SHOWN = 20
# This leaves room for the names of stale files.
CODE_TOKENS = MAX_DEFAULT_TOKENS - 400

P = ParamSpec("P")
Lib = Annotated[str, Meta(description="A library's name. `code` is the project's code graph.")]
NodeId = Annotated[str, Meta(description="A node's exact id.")]
Props = Annotated[Json | None, Meta(description="Any JSON object.")]
MaxTokens = Annotated[
    int | None,
    Meta(description=f"Cut lists to fit. By default only `code` is cut, at {CODE_TOKENS}."),
]


@dataclass(frozen=True)
class Libraries:
    store: Store
    code: Graph | InsightError | None = None
    """The code graph, or why it cannot be read, or None if the project has none."""

    def load(self, lib: str) -> Graph:
        if lib != CODE:
            return self.store.load(lib)
        if self.code is None:
            raise InsightError(f"The library {CODE!r} does not exist yet. Run `insight build`.")
        if isinstance(self.code, InsightError):
            raise self.code
        return self.code


def _on_error_answer(
    *echoed: str, **empty: object
) -> Callable[[Callable[P, Json]], Callable[P, Json]]:
    """Turn a refusal into the `empty` answer, which repeats the `echoed` arguments."""

    def decorate(function: Callable[P, Json]) -> Callable[P, Json]:
        @wraps(function)
        def guarded(*positional: P.args, **named: P.kwargs) -> Json:
            try:
                return function(*positional, **named)
            except InsightError as error:
                given = dict(zip(function.__code__.co_varnames, positional, strict=False)) | named
                return {n: given[n] for n in echoed} | deepcopy(empty) | {"error": str(error)}

        return guarded

    return decorate


@_on_error_answer(libs=[], total=0)
def kg_libs(libraries: Libraries) -> Json:
    """List the graph libraries, with their sizes. Start here."""
    names = libraries.store.names()
    libs = [_listed(libraries, name) for name in names if name != CODE]
    if libraries.code:
        libs.append(_listed(libraries, CODE) | {"readOnly": True})
    if CODE in names:
        clash = f"{libraries.store.folder / CODE} has the code graph's name. Rename that folder."
        libs.append({"name": CODE, "nodes": 0, "edges": 0, "error": clash})
    return {"libs": sorted(libs, key=lambda lib: lib["name"]), "total": len(libs)}


@_on_error_answer("lib", nodeTypes={}, edgeTypes={}, totalNodes=0, totalEdges=0)
def kg_schema(libraries: Libraries, lib: Lib) -> Json:
    """Count a library's nodes and edges by type, to learn what it can be asked."""
    graph = libraries.load(lib)
    nodes, edges = graph.node_types(), graph.edge_types()
    return {
        "lib": lib,
        "nodeTypes": dict(sorted(nodes.items())),
        "edgeTypes": dict(sorted(edges.items())),
        "totalNodes": sum(nodes.values()),
        "totalEdges": sum(edges.values()),
    }


@_on_error_answer(found=False, node=None, outEdges=[], inEdges=[])
def kg_lookup(
    libraries: Libraries,
    lib: Lib,
    id: NodeId,
    include_edges: bool = True,
    max_tokens: MaxTokens = None,
) -> Json:
    """Get one node by its exact id, with the edges that leave it and reach it."""
    _refuse_negative(maxTokens=max_tokens)
    graph = libraries.load(lib)
    answer = {
        "found": True,
        "node": _require_node(graph, lib, id),
        "outEdges": list(graph.out_edges(id)) if include_edges else [],
        "inEdges": list(graph.in_edges(id)) if include_edges else [],
    }
    return _cut_to_fit(answer, lib, max_tokens)


@_on_error_answer(count=0, nodes=[])
def kg_query(
    libraries: Libraries,
    lib: Lib,
    type: str | None = None,
    prop_filter: Annotated[
        Json | None,
        Meta(description="Values that props must equal exactly. A list matches any of its items."),
    ] = None,
    limit: int = DEFAULT_LIMIT,
    with_edges: bool = True,
    max_tokens: MaxTokens = None,
) -> Json:
    """Find nodes by type and props. `count` is the number of matches before `limit`. With
    `withEdges`, each node has its first 20 outgoing edges and `outEdgeCount`."""
    _refuse_negative(limit=limit, maxTokens=max_tokens)
    graph = libraries.load(lib)
    matches = select(graph, type, prop_filter or {})
    nodes = to_builtins(matches[:limit])
    for node in nodes if with_edges else ():
        edges = graph.out_edges(node["id"])
        node |= {"outEdges": list(edges[:EDGES_SHOWN]), "outEdgeCount": len(edges)}
    return _cut_to_fit({"count": len(matches), "nodes": nodes}, lib, max_tokens)


@_on_error_answer("start", found=0, results=[])
def kg_walk(
    libraries: Libraries,
    lib: Lib,
    start: NodeId,
    edge_types: Annotated[list[str] | None, Meta(description="By default, all types.")] = None,
    max_depth: Annotated[int, Meta(description=f"At most {MAX_DEPTH}.")] = DEFAULT_DEPTH,
    direction: Annotated[str, Meta(extra_json_schema={"enum": list(DIRECTIONS)})] = "out",
    max_tokens: MaxTokens = None,
) -> Json:
    """List what can be reached from a node, nearest first, each with the path that leads there."""
    _refuse_negative(maxDepth=max_depth, maxTokens=max_tokens)
    if direction not in DIRECTIONS:
        raise InsightError(f"direction cannot be {direction!r}. It must be out, in or both.")
    graph = libraries.load(lib)
    visits = walk(
        graph,
        _require_node(graph, lib, start),
        edge_types=frozenset(edge_types or ()),
        max_depth=min(max_depth, MAX_DEPTH),
        direction=direction,
    )
    results = [
        {"node": visit.node, "depth": visit.depth, "path": path, "via": via}
        for visit in visits
        for path, via in [visit.route()]
    ]
    return _cut_to_fit({"start": start, "found": len(results), "results": results}, lib, max_tokens)


@_on_error_answer(found=False, path=[], via=[])
def kg_path(libraries: Libraries, lib: Lib, from_: NodeId, to: NodeId) -> Json:
    """Find a path with the fewest edges between two nodes, following edge direction."""
    graph = libraries.load(lib)
    ends = _require_node(graph, lib, from_, "from"), _require_node(graph, lib, to, "to")
    if from_ != to and (arrival := shortest_path(graph, *ends)):
        path, via = arrival.route()
        return {"found": True, "path": path, "via": via}
    return {"found": False, "path": [], "via": [], "message": f"no path from {from_} to {to}"}


@_on_error_answer(ok=False)
def kg_add_node(
    libraries: Libraries,
    lib: Lib,
    id: Annotated[str, Meta(description="Unique in the library; by habit <type>/<name>.")],
    type: str,
    props: Props = None,
) -> Json:
    """Add a node, creating the library if need be. An existing id keeps its edges, and its type
    and props are replaced whole."""
    _refuse_writing(lib, id, type, props)
    with libraries.store.editing(lib, create=True) as library:
        library.put_node(Node(id, type, props or {}))
    return {"ok": True}


@_on_error_answer(ok=False)
def kg_add_edge(
    libraries: Libraries, lib: Lib, from_: NodeId, to: NodeId, type: str, props: Props = None
) -> Json:
    """Add an edge between two nodes that exist. Repeating (from, to, type) changes nothing."""
    _refuse_writing(lib, type, props)
    with libraries.store.editing(lib) as library:
        _require_node(library.graph, lib, from_, "from")
        _require_node(library.graph, lib, to, "to")
        library.put_edge(Edge(from_, to, type, props or {}))
    return {"ok": True}


KG_TOOLS: tuple[Tool[Libraries, Json], ...] = (
    *map(Tool, (kg_libs, kg_schema, kg_lookup, kg_query, kg_walk, kg_path)),
    Tool(kg_add_node, writes=True),
    Tool(kg_add_edge, writes=True),
)


def _listed(libraries: Libraries, name: str) -> Json:
    schema = kg_schema(libraries, name)
    listed = {"name": name, "nodes": schema["totalNodes"], "edges": schema["totalEdges"]}
    return listed | {"error": schema["error"]} if "error" in schema else listed


def _require_node(graph: Graph, lib: str, id: str, end: str = "") -> Node:
    if node := graph.node(id):
        return node
    which = f"The {end!r} node" if end else "The node"
    raise InsightError(f"{which} {id!r} is not in the library {lib!r}. A query lists its ids.")


def _refuse_negative(**arguments: int | None) -> None:
    for name, value in arguments.items():
        if value is not None and value < 0:
            raise InsightError(f"{name} cannot be {value}. It must be 0 or more.")


def _refuse_writing(lib: str, *values: object) -> None:
    if lib == CODE:
        raise InsightError(f"The library {CODE!r} is read-only. Write to one of another name.")
    try:
        msgspec.json.encode(values)
    except UnicodeEncodeError as error:
        raise InsightError(f"{error.object!r} is not valid text. Give it as UTF-8.") from None


def _cut_to_fit(answer: Json, lib: str, max_tokens: int | None) -> Json:
    """Cut the lists of an answer to fit its tokens. `cut` gives the whole length of each."""
    if max_tokens is None and lib != CODE:
        return to_builtins(answer)
    lists = {key: value for key, value in answer.items() if isinstance(value, list)}

    def keeping(count: int) -> Json:
        cut = {key: len(value) for key, value in lists.items() if len(value) > count}
        return answer | {key: lists[key][:count] for key in cut} | ({"cut": cut} if cut else {})

    def size(count: int) -> int:
        return len(msgspec.json.format(msgspec.json.encode(keeping(count))))

    room = int(CHARACTERS_PER_TOKEN * (CODE_TOKENS if max_tokens is None else max_tokens))
    counts = range(1, min(room, max(map(len, lists.values()))) + 1)
    return to_builtins(keeping(bisect_right(counts, room, key=size)))
