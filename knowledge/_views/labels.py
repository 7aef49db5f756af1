"""How items and nodes are named to the browser."""

import heapq

from .._index.rows import Link, Node
from .._queries.context import MAX_NAME_CHARACTERS, MAX_SUMMARY_CHARACTERS, clipped
from .responses import Label
from .tree import TreeItem

_HIGHLIGHTS = 4


def label_of(item: TreeItem, *, in_full: bool = False) -> Label:
    """Name an item. `in_full` gives the longer name, for when its parent is not shown."""
    name = item.name
    if in_full and item.node and item.kind in ("function", "class"):
        name = item.node.qualified
    elif in_full and item.node and item.node.is_file and item.kind != "article":
        name = "/".join(item.path.split("/")[-2:])
    return {
        "id": item.id,
        # A layer has a node of its own only in a wiki.
        "kind": item.node.type if item.node and item.kind == "layer" else item.kind,
        "name": clipped(name, MAX_NAME_CHARACTERS),
        "path": item.path,
    }


def reference_to(node: Node) -> Label:
    name = node.name if node.type == "article" else node.qualified
    return {
        "id": node.id,
        "kind": node.type,
        "name": clipped(name, MAX_NAME_CHARACTERS),
        "path": node.path,
    }


def site_of(link: Link) -> str:
    """The first `path:line` at which a link is made, if that is known."""
    return f"{link.path}:{min(link.lines)}" if link.lines else ""


def note_of(item: TreeItem) -> str:
    """A node's summary, or the names of the weightiest things in a layer or folder."""
    if item.node and item.kind != "layer":
        return clipped(item.summary, MAX_SUMMARY_CHARACTERS)
    named = (each for each in item.children if each.kind != "group")
    leading = heapq.nlargest(_HIGHLIGHTS, named, key=lambda each: each.weight)
    names = (each.name for each in leading)
    return clipped(", ".join(names), MAX_SUMMARY_CHARACTERS)
