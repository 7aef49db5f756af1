"""What the side panel says about one item."""

import sys
from collections import Counter

import msgspec

from ...schemas._json import Json
from .._answers.parts import Reference
from .._index.rows import Node
from .._queries.context import Context
from .._queries.impact import tests
from .._queries.neighbours import explain
from .._queries.resolve import resolve
from .._snapshots.lookup import claims_of
from .graph import LoadedGraph
from .labels import label_of, reference_to
from .responses import Label, Listed, Row
from .scenes import is_shown
from .tree import TreeItem

# The trail and the outline already say these.
_SAID_ELSEWHERE = ("in", "members", "exports")


def details_of(context: Context, graph: LoadedGraph, id: str) -> Json:
    item = graph.item(id)
    node, trail = item.node, list(graph.ancestry(item))[::-1]
    return {
        **label_of(item, in_full=True),
        "summary": item.summary,
        "trail": [label_of(each) for each in trail],
        "holds": dict(Counter(unit.kind for unit in item.units())),
        "node": _node_details(context, node) if node and item.kind != "layer" else None,
    }


def nearby(graph: LoadedGraph, id: str) -> list[Label]:
    """Where to look for an item that has gone: its file, its folder in any layer, or the top."""
    place = id.partition(":")[2]
    if files := [item for path, item in graph.files.items() if f"{place}:".startswith(f"{path}:")]:
        return [label_of(each, in_full=True) for each in files]
    path = place.partition("|")[2]
    folders = [each for each in graph.root.walk() if each.kind == "folder" and each.path == path]
    return [label_of(each) for each in folders or graph.root.children]


def outline_of(graph: LoadedGraph, id: str, limit: int, hidden: frozenset[str]) -> Listed[Row]:
    """The project's layers, a layer's or folder's files, or a file's symbols at every depth."""
    item = graph.item(id)
    if item is graph.root and any(each.kind == "layer" for each in item.children):
        rows = [Row(**label_of(each), summary=each.summary) for each in _layers(item)]
        return {"total": len(rows), "items": rows[:limit]}
    found: list[tuple[TreeItem, int]] = []
    pending = [(each, 0) for each in _in_order(item)[::-1]]
    while pending:
        each, depth = pending.pop()
        if not hidden or any(is_shown(node, hidden) for node in each.nodes()):
            found.append((each, depth))
        if item.node or not (each.node and each.node.is_file):
            pending += [(inner, depth + 1) for inner in _in_order(each)[::-1]]
    rows = [Row(**label_of(each), depth=depth) for each, depth in found[:limit]]
    for row, (each, _) in zip(rows, found, strict=False):
        if each.node and each.node.is_file and not graph.is_wiki:
            row["name"] = each.path.removeprefix(item.path)
    return {"total": len(found), "items": rows}


def relations_of(
    context: Context, graph: LoadedGraph, id: str, limit: int, hidden: frozenset[str]
) -> Json:
    """A node's callers, callees, tests and other links, under their headings."""
    groups, most = [], sys.maxsize if hidden else limit
    for group in explain(context, graph.node(id), most, only_graph=True).groups:
        shown = [
            each
            for each in group.results
            if each.relation not in hidden and is_shown(graph.node(each.id), hidden)
        ]
        if shown and group.relation not in _SAID_ELSEWHERE:
            groups.append(
                {
                    "relation": group.relation,
                    "total": len(shown) if hidden else group.total,
                    "items": [_reference(graph, each) for each in shown[:limit]],
                }
            )
    return {"groups": groups}


def tests_of(context: Context, id: str, limit: int) -> Json:
    found = tests(context, resolve(context, id), None, False, limit)
    return {
        "total": found.total,
        "items": [
            {"id": each.id, "kind": each.type, "name": each.name, "path": each.file_path}
            for each in found.results
        ],
        "possible": found.possible_total,
    }


def claims_about(context: Context, graph: LoadedGraph, id: str, limit: int) -> Json:
    node = graph.node(id)
    claims = claims_of(context.project.checkout, node, context.index.digest(node.path))
    return {"total": len(claims), "items": msgspec.to_builtins(claims[:limit])}


def _reference(graph: LoadedGraph, found: Reference) -> Json:
    return {**reference_to(graph.node(found.id)), "at": next(iter(found.at), "")}


def _layers(item: TreeItem) -> list[TreeItem]:
    return [
        layer
        for each in item.children
        for layer in (_layers(each) if each.kind == "group" else [each])
    ]


def _in_order(item: TreeItem) -> list[TreeItem]:
    return sorted(item.units(), key=lambda each: each.node.place if each.node else ())


def _node_details(context: Context, node: Node) -> Json:
    details = context.index.details(node)
    fields = details.fields
    freshness = "stale" if context.has_changed(node.path) else "fresh"
    # Overloads come first, and the implementation last.
    first, last = (details.spans or [(node.first, node.last)])[-1]
    return {
        "lines": [first, last] if first else None,
        "summarySource": str(fields.get("summarySource", "unknown")),
        "summaryIsStale": bool(fields.get("stale")),
        "freshness": freshness if context.index.digest(node.path) else "unknown",
        "tags": fields.get("tags", []),
        "languageNotes": fields.get("languageNotes") or "",
        "content": (fields.get("knowledgeMeta") or {}).get("content") or "",
    }
