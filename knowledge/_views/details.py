"""What the side panel says about one place."""

from collections import Counter

from ...schemas._json import Json
from ...storage._index.rows import Node
from .._queries.answers import Reference
from .._queries.context import Context
from .._queries.neighbours import explain
from .atlas import Atlas
from .labels import label_of, reference_to
from .places import Place

# The trail and the outline already say these.
_SAID_ELSEWHERE = ("in", "members", "exports")


def details_of(context: Context, atlas: Atlas, id: str) -> Json:
    place = atlas.place(id)
    trail = list(atlas.upward(place))[::-1]
    return label_of(place, in_full=True) | {
        "summary": place.summary,
        "trail": [label_of(each) for each in trail],
        "holds": dict(Counter(unit.kind for unit in place.units())),
        "node": _about(context, place.node) if place.node and place.kind != "layer" else None,
    }


def outline_of(atlas: Atlas, id: str, limit: int) -> Json:
    """The project's layers, a layer's or folder's files, or a file's symbols at every depth."""
    place = atlas.place(id)
    if place is atlas.root and any(each.kind == "layer" for each in place.children):
        rows = [label_of(each) | {"summary": each.summary} for each in _layers(place)]
        return {"total": len(rows), "items": rows[:limit]}
    found: list[tuple[Place, int]] = []
    pending = [(each, 0) for each in _in_order(place)[::-1]]
    while pending:
        each, depth = pending.pop()
        found.append((each, depth))
        if place.node or not (each.node and each.node.is_file):
            pending += [(inner, depth + 1) for inner in _in_order(each)[::-1]]
    rows = [label_of(each) | {"depth": depth} for each, depth in found[:limit]]
    for row, (each, _) in zip(rows, found, strict=False):
        if each.node and each.node.is_file and not atlas.is_wiki:
            row["name"] = each.path.removeprefix(place.path)
    return {"total": len(found), "items": rows}


def relations_of(context: Context, atlas: Atlas, id: str, limit: int) -> Json:
    """A node's callers, callees, tests and other links, under their headings."""
    node = atlas.place(id).node
    groups = explain(context, node, limit).groups if node else []
    return {
        "groups": [
            {
                "relation": group.relation,
                "total": group.total,
                "items": [_reference(atlas, each) for each in group.results],
            }
            for group in groups
            if group.relation not in _SAID_ELSEWHERE
        ]
    }


def _reference(atlas: Atlas, found: Reference) -> Json:
    node = atlas.place(found.id).node
    assert node
    return reference_to(node) | {"at": next(iter(found.at), "")}


def _layers(place: Place) -> list[Place]:
    return [
        layer
        for each in place.children
        for layer in (_layers(each) if each.kind == "group" else [each])
    ]


def _in_order(place: Place) -> list[Place]:
    return sorted(place.units(), key=lambda each: each.node.place if each.node else ())


def _about(context: Context, node: Node) -> Json:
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
