"""How places and nodes are named to the browser."""

import heapq

from ...schemas._json import Json
from .._index.rows import Node
from .._queries.context import MAX_NAME_CHARACTERS, MAX_SUMMARY_CHARACTERS, clipped
from .places import Place

_HIGHLIGHTS = 4


def label_of(place: Place, *, in_full: bool = False) -> Json:
    """`in_full` is for a place that is shown away from its parent."""
    name = place.name
    if in_full and place.node and place.kind in ("function", "class"):
        name = place.node.qualified
    elif in_full and place.node and place.node.is_file and place.kind != "article":
        name = "/".join(place.path.split("/")[-2:])
    return {
        "id": place.id,
        # A layer has a node of its own only in a wiki.
        "kind": place.node.type if place.node else place.kind,
        "name": clipped(name, MAX_NAME_CHARACTERS),
        "path": place.path,
    }


def reference_to(node: Node) -> Json:
    name = node.name if node.type == "article" else node.qualified
    return {
        "id": node.id,
        "kind": node.type,
        "name": clipped(name, MAX_NAME_CHARACTERS),
        "path": node.path,
    }


def note_of(place: Place) -> str:
    """A node's summary, or the names of the weightiest things in a layer or folder."""
    if place.node and place.kind != "layer":
        return clipped(place.summary, MAX_SUMMARY_CHARACTERS)
    named = (each for each in place.children if each.kind != "group")
    leading = heapq.nlargest(_HIGHLIGHTS, named, key=lambda each: each.weight)
    names = (each.name for each in leading)
    return clipped(", ".join(names), MAX_SUMMARY_CHARACTERS)
