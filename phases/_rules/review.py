"""Check that a finished graph hangs together, and repair it when it does not."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from itertools import repeat
from typing import Any

from ...schemas._artifact_types import ReviewResult, ReviewStats
from ...schemas._graph_types import GraphDict
from ...schemas._json import Json, JsonView
from ...schemas._vocabulary import FILE_LEVEL_TYPES

MIN_TOUR_STEPS = 5
MAX_TOUR_STEPS = 15

_IDENTITY = ("id", "type", "name")
_TYPICAL_EDGES = {
    "config": ("configures",),
    "document": ("documents",),
    "service": ("deploys", "depends_on"),
    "pipeline": ("triggers",),
    "table": ("migrates", "defines_schema"),
    "schema": ("defines_schema",),
    "resource": ("provisions", "depends_on"),
    "endpoint": ("routes", "serves"),
    "domain": ("contains_flow",),
    "flow": ("flow_step",),
}


def review_graph(
    graph: JsonView, *, thorough: bool = False, scanned_paths: Collection[str] = ()
) -> ReviewResult:
    """The content of `review.json`: issues, which need repair, warnings and counts.

    A thorough review also validates the graph, judges its quality and compares it with the scan.
    """
    nodes, edges, layers, tour = (
        _objects(graph, key) for key in ("nodes", "edges", "layers", "tour")
    )
    ids = dict.fromkeys(filter(None, _texts(nodes, "id")))
    ends = {*_texts(edges, "source"), *_texts(edges, "target")}
    issues = [
        *_not_arrays(graph, "nodes", "edges"),
        *_node_issues(nodes),
        *(() if ends <= ids.keys() else _edge_issues(edges, ids)),
        *_membership_issues(nodes, layers, tour, ids),
    ]
    warnings = [
        *_not_arrays(graph, "layers", "tour"),
        *(without_edges(id) for id in ids if id not in ends),
    ]
    stats: ReviewStats = {
        "totalNodes": len(nodes),
        "totalEdges": len(edges),
        "totalLayers": len(layers),
        "tourSteps": len(tour),
        "nodeTypes": _count_types(nodes),
        "edgeTypes": _count_types(edges),
    }
    review: ReviewResult = {"issues": issues, "warnings": warnings, "stats": stats}
    if thorough:
        _validate(graph, issues, warnings)
        issues += [] if edges else ["The graph has no edges"]
        issues += [f"Layer {_label(layer)} is empty" for layer in layers if not _members(layer)]
        (warnings if "domain" in stats["nodeTypes"] else issues).extend(
            f"The graph has no {name}"
            for name, has in (("layers", layers), ("tour", tour))
            if not has
        )
        warnings += [*_tour_warnings(tour), *_quality_warnings(nodes, edges)]
        warnings += _scan_warnings(nodes, scanned_paths) if scanned_paths else []
        review["approved"] = not issues
    return review


def without_edges(id: str) -> str:
    return f"Node {id!r} has no edges"


def repair_graph(graph: GraphDict) -> GraphDict:
    """A copy without bad nodes, edges and references, and with every summary and tag list filled.

    A node listed in several layers stays in the first, and a layer left empty is removed.
    """
    nodes: dict[str, Any] = {
        node["id"]: _fill(node)
        for node in _objects(graph, "nodes")
        if all(_text(node, key) for key in _IDENTITY)
    }
    edges: list[Any] = [
        edge
        for edge in _objects(graph, "edges")
        if _text(edge, "source") in nodes and _text(edge, "target") in nodes
    ]
    unplaced = set(nodes)
    layers = []
    for layer in _objects(graph, "layers"):
        if members := _among(layer, unplaced):
            layers.append(layer | {"nodeIds": members})
            unplaced.difference_update(members)
    tour: list[Any] = [step | {"nodeIds": _among(step, nodes)} for step in _objects(graph, "tour")]
    return {**graph, "nodes": list(nodes.values()), "edges": edges, "layers": layers, "tour": tour}


def _fill(node: Json) -> Json:
    if not _text(node, "summary"):
        node = node | {"summary": node["name"]}
    return node if _has_tags(node) else node | {"tags": ["untagged"]}


def _among(group: Json, ids: Collection[str]) -> list[str]:
    return list(dict.fromkeys(id for id in _members(group) if isinstance(id, str) and id in ids))


def _objects(graph: JsonView, key: str) -> list[Json]:
    """The entries of an array. One that is not an object counts as an object with no fields."""
    entries = graph.get(key)
    if not isinstance(entries, list):
        return []
    if set(map(type, entries)) == {dict}:
        return entries
    return [entry if isinstance(entry, dict) else {} for entry in entries]


def _texts(entries: list[Json], key: str) -> list[str]:
    """`_text` of each entry. A sound graph takes the first way, which runs no Python per entry."""
    values: list[Any] = list(map(dict.get, entries, repeat(key)))
    return values if set(map(type, values)) == {str} else [_text(each, key) for each in entries]


def _text(entry: Json, key: str) -> str:
    value = entry.get(key)
    return value if isinstance(value, str) else ""


def _has_tags(node: Json) -> bool:
    return isinstance(node.get("tags"), list) and bool(node["tags"])


def _members(group: Json) -> list[Any]:
    return group["nodeIds"] if isinstance(group.get("nodeIds"), list) else []


def _label(group: Json) -> str:
    return repr(_text(group, "id") or _text(group, "title"))


def _count_types(entries: list[Json]) -> dict[str, int]:
    return dict(sorted(Counter(_texts(entries, "type")).items()))


def _not_arrays(graph: JsonView, *keys: str) -> list[str]:
    return [f"{key} is not an array" for key in keys if not isinstance(graph.get(key), list)]


def _node_issues(nodes: list[Json]) -> Iterator[str]:
    filled = all(all(_texts(nodes, key)) for key in (*_IDENTITY, "summary"))
    if filled and all(map(_has_tags, nodes)) and len(set(_texts(nodes, "id"))) == len(nodes):
        return
    seen = set()
    for at, node in enumerate(nodes):
        id = _text(node, "id")
        missing = [key for key in (*_IDENTITY, "summary") if not _text(node, key)]
        for key in missing if _has_tags(node) else [*missing, "tags"]:
            yield f"Node {id or at!r} has no {key}"
        if id and id in seen:
            yield f"Node {id!r} appears more than once"
        seen.add(id)


def _edge_issues(edges: list[Json], ids: Collection[str]) -> Iterator[str]:
    for at, edge in enumerate(edges):
        for end in ("source", "target"):
            if _text(edge, end) not in ids:
                yield f"Edge {at} has the unknown {end} {_text(edge, end)!r}"


def _membership_issues(
    nodes: list[Json], layers: list[Json], tour: list[Json], ids: Collection[str]
) -> Iterator[str]:
    for kind, groups in (("Layer", layers), ("Tour step", tour)):
        for group in groups:
            for id in _members(group):
                if not isinstance(id, str) or id not in ids:
                    yield f"{kind} {_label(group)} lists the unknown node {id!r}"
    listed = Counter(id for layer in layers for id in _members(layer) if isinstance(id, str))
    yield from (f"Node {id!r} is listed in layers {n} times" for id, n in listed.items() if n > 1)
    for id, type_ in zip(_texts(nodes, "id"), _texts(nodes, "type"), strict=True):
        if type_ in FILE_LEVEL_TYPES and id not in listed:
            yield f"Node {id!r} is in no layer"


def _validate(graph: JsonView, issues: list[str], warnings: list[str]) -> None:
    from ...schemas.validation import validate_graph

    result = validate_graph(graph)
    for issue in result.issues:
        (warnings if issue.level == "auto-corrected" else issues).append(issue.message)
    if result.fatal_message:
        issues.append(result.fatal_message)


def _tour_warnings(tour: list[Json]) -> Iterator[str]:
    count = len(tour)
    if [step.get("order") for step in tour] != list(range(1, count + 1)):
        yield f"The tour's steps are not numbered 1 to {count}"
    if tour and not MIN_TOUR_STEPS <= count <= MAX_TOUR_STEPS:
        yield f"The tour's step count is {count}, outside {MIN_TOUR_STEPS} to {MAX_TOUR_STEPS}"
    yield from (f"Tour step {_label(step)} has no nodes" for step in tour if not _members(step))


def _quality_warnings(nodes: list[Json], edges: list[Json]) -> Iterator[str]:
    ends_by_type = defaultdict(set)
    for edge in edges:
        source, target, type_ = _text(edge, "source"), _text(edge, "target"), _text(edge, "type")
        ends_by_type[type_].update((source, target))
        if source == target:
            yield f"Node {source!r} has a {type_} edge to itself"
    for node in nodes:
        id, type_ = _text(node, "id"), _text(node, "type")
        summary, name = (_text(node, key).strip(" .").casefold() for key in ("summary", "name"))
        if summary and summary == name:
            yield f"Node {id!r} has a summary that only repeats its name"
        if not id.startswith(f"{type_}:"):
            yield f"Node {id!r} has a prefix unlike its type, {type_!r}"
        typical = _TYPICAL_EDGES.get(type_)
        if typical and not any(id in ends_by_type[edge_type] for edge_type in typical):
            yield f"Node {id!r} has no {' or '.join(typical)} edge"


def _scan_warnings(nodes: list[Json], scanned_paths: Collection[str]) -> Iterator[str]:
    scanned, graphed = set(scanned_paths), {_text(node, "filePath") for node in nodes} - {""}
    yield from (f"File {path!r} was scanned but has no node" for path in sorted(scanned - graphed))
    yield from (
        f"File {path!r} has a node but was not scanned" for path in sorted(graphed - scanned)
    )
