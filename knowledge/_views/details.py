"""What the side panel says about one place."""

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
from .atlas import Atlas
from .labels import label_of, reference_to
from .places import Place

# The trail and the outline already say these.
_SAID_ELSEWHERE = ("in", "members", "exports")


def details_of(context: Context, atlas: Atlas, id: str) -> Json:
    place = atlas.place(id)
    node, trail = place.node, list(atlas.upward(place))[::-1]
    return label_of(place, in_full=True) | {
        "summary": place.summary,
        "trail": [label_of(each) for each in trail],
        "holds": dict(Counter(unit.kind for unit in place.units())),
        "node": _about(context, atlas, node) if node and place.kind != "layer" else None,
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
    groups = explain(context, atlas.node(id), limit).groups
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


def claims_about(context: Context, atlas: Atlas, id: str, limit: int) -> Json:
    node = atlas.node(id)
    claims = claims_of(context.project.checkout, node, context.index.digest(node.path))
    return {"total": len(claims), "items": msgspec.to_builtins(claims[:limit])}


def _reference(atlas: Atlas, found: Reference) -> Json:
    return reference_to(atlas.node(found.id)) | {"at": next(iter(found.at), "")}


def _layers(place: Place) -> list[Place]:
    return [
        layer
        for each in place.children
        for layer in (_layers(each) if each.kind == "group" else [each])
    ]


def _in_order(place: Place) -> list[Place]:
    return sorted(place.units(), key=lambda each: each.node.place if each.node else ())


def _about(context: Context, atlas: Atlas, node: Node) -> Json:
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
        "wikilinks": _wikilinks(atlas, node) if atlas.is_wiki else [],
    }


def _wikilinks(atlas: Atlas, node: Node) -> list[tuple[str, str]]:
    """The pages that a page links to, by stem and then by path, as the later name wins."""
    targets = [atlas.nodes[link.target] for link in atlas.outgoing.get(node.key, ())]
    paths = [(n.id.partition(":")[2].lower(), n.id) for n in targets if n.type == "article"]
    return [(path.rpartition("/")[2], id) for path, id in paths] + paths
