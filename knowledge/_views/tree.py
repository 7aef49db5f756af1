"""Arranges a graph's nodes in a tree to drill down: layers, folders, files and symbols.

Every node has exactly one item, and no item has more children than one screen can show.
"""

import math
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from ...schemas._graph_types import LayerDict, ProjectDict
from .._index.rows import Node
from .._queries.context import clipped

MAX_BOXES = 14
# Folders are opened in place up to this many boxes, which saves a click for each.
_MAX_OPENED_BOXES = 10
_MAX_GROUPS = 5
_RANGE_END_CHARACTERS = 12
ROOT = ""
UNPLACED = "unplaced:"


@dataclass(slots=True, eq=False)
class TreeItem:
    id: str
    kind: str
    """`project`, `layer`, `folder`, `group`, or its node's type."""
    name: str
    summary: str = ""
    path: str = ""
    node: Node | None = None
    children: list["TreeItem"] = field(default_factory=list)
    weight: float = 0
    """How much it matters, with all that it holds."""

    def walk(self) -> Iterator["TreeItem"]:
        """Yield this item and all its descendants."""
        pending = [self]
        while pending:
            item = pending.pop()
            yield item
            pending += item.children

    def nodes(self) -> list[Node]:
        return [item.node for item in self.walk() if item.node]

    def units(self) -> list["TreeItem"]:
        """List the outermost nodes below it: a folder's files, or a class's methods."""
        found, pending = [], self.children[::-1]
        while pending:
            item = pending.pop()
            if item.node and item.kind != "layer":
                found.append(item)
            else:
                pending += item.children[::-1]
        return found


def arrange(
    project: ProjectDict,
    layers: list[LayerDict],
    nodes: Iterable[Node],
    parents: Mapping[int, int],
    weights: Mapping[int, float],
    *,
    is_wiki: bool,
) -> TreeItem:
    """Build the tree and return its root. `parents` gives the node that contains each node."""
    items = {
        node.key: TreeItem(node.id, node.type, _name(node), node.summary, node.path, node)
        for node in sorted(nodes, key=lambda node: (node.path, node.first, node.id))
    }
    units = list(items.values()) if is_wiki else _nest(items, parents)
    for unit in units:
        for item in reversed(list(unit.walk())):
            assert item.node
            item.weight = weights[item.node.key]
            for child in item.children:
                item.weight += child.weight
            if len(item.children) > MAX_BOXES:
                item.children = _fit_on_screen(item.id, item.children)
    root = TreeItem(ROOT, "project", project["name"], project["description"])
    if not layers:
        return _with_children(root, units, by_folder=not is_wiki)
    filled = [
        _with_children(layer, members, by_folder=not is_wiki)
        for layer, members in _by_layer(layers, units)
    ]
    return _with_children(root, filled, by_folder=False)


def _name(node: Node) -> str:
    return node.path.rpartition("/")[2] if node.is_file and node.type != "article" else node.name


def _nest(items: dict[int, TreeItem], parents: Mapping[int, int]) -> list[TreeItem]:
    """Put symbols in their classes and files, and give what is left at the top."""
    files = {p.path: p for p in items.values() if p.node and p.node.is_file}
    inner = {
        key: parent
        for key, parent in parents.items()
        if items[key].path == items[parent].path and files.get(items[key].path) != items[key]
    }
    _cut_cycles(inner, items)
    units = []
    for key, item in items.items():
        parent = items[inner[key]] if key in inner else files.get(item.path, item)
        (units if parent is item else parent.children).append(item)
    return units


def _cut_cycles(parents: dict[int, int], keys: Iterable[int]) -> None:
    """Remove containment cycles, which a graph from another tool may have."""
    reached_from: dict[int, int] = {}
    for start in keys:
        key = start
        while key in parents and key not in reached_from:
            reached_from[key] = start
            key = parents[key]
        if reached_from.get(key) == start:
            del parents[key]


def _by_layer(
    layers: list[LayerDict], units: list[TreeItem]
) -> Iterator[tuple[TreeItem, list[TreeItem]]]:
    position: dict[str, int] = {}
    for at, layer in enumerate(layers):
        for id in layer["nodeIds"]:
            position.setdefault(id, at)
    members: dict[int, list[TreeItem]] = defaultdict(list)
    for unit in units:
        named = (position[each.id] for each in unit.walk() if each.id in position)
        members[next(named, len(layers))].append(unit)
    taken = {ROOT, UNPLACED} | {unit.id for unit in units}
    for at, layer in enumerate(layers):
        id = f"{layer['id']}#{at}" if layer["id"] in taken else layer["id"]
        taken.add(id)
        item = TreeItem(id, "layer", layer["name"], layer["description"])
        # A wiki's topic and its layer are one thing to a reader.
        topics = [each for each in members[at] if each.kind == "topic" and not each.children]
        if len(topics) == 1 and topics[0].name == item.name:
            item.node = topics[0].node
            members[at].remove(topics[0])
        if members[at] or item.node:
            yield item, members[at]
    if members[len(layers)]:
        yield TreeItem(UNPLACED, "layer", ""), members[len(layers)]


def _with_children(item: TreeItem, members: list[TreeItem], *, by_folder: bool) -> TreeItem:
    children = _in_folders(item, members) if by_folder else members
    item.weight = sum(each.weight for each in members)
    item.children = _fit_on_screen(item.id, children)
    return item


def _in_folders(parent: TreeItem, units: list[TreeItem]) -> list[TreeItem]:
    """Group files into one box for each folder, and show small folders already open."""
    base = _shared_folder(units)
    parts = _split(units)
    while True:
        # The heaviest come first, being what a reader would open anyway.
        closed = sorted((p for p in parts if len(p) > 1), key=lambda p: -sum(u.weight for u in p))
        room = _MAX_OPENED_BOXES - len(parts) + 1
        opened = next(((p, inner) for p in closed if len(inner := _split(p)) <= room), None)
        if opened is None:
            break
        at = parts.index(opened[0])
        parts[at : at + 1] = opened[1]
    boxes = []
    for part in parts:
        if len(part) == 1:
            boxes.append(unit := part[0])
            if unit.node and unit.node.is_file:
                unit.name = unit.path.removeprefix(base)
        else:
            path = _shared_folder(part)
            owner = parent.id.removeprefix("folder:").partition("|")[0]
            folder = TreeItem(
                f"folder:{owner}|{path}", "folder", path.removeprefix(base), path=path
            )
            boxes.append(_with_children(folder, part, by_folder=True))
    parent.path = parent.path or base
    return boxes


def _shared_folder(units: list[TreeItem]) -> str:
    """Return the folder that holds them all, with its last slash, or an empty string."""
    shared = posixpath.commonprefix([unit.path for unit in units])
    return shared[: shared.rfind("/") + 1]


def _split(units: list[TreeItem]) -> list[list[TreeItem]]:
    """One part for each folder below the one they share, and one for each file in that."""
    start = len(_shared_folder(units))
    parts: dict[str | TreeItem, list[TreeItem]] = defaultdict(list)
    for unit in units:
        folder, slash, _ = unit.path[start:].partition("/")
        parts[folder if slash else unit].append(unit)
    return list(parts.values())


def _fit_on_screen(parent_id: str, children: list[TreeItem]) -> list[TreeItem]:
    """Fit children on a screen: keep the weightiest, and group the rest by their initials."""
    if len(children) <= MAX_BOXES:
        return children
    count = min(_MAX_GROUPS, math.ceil((len(children) - MAX_BOXES) / (MAX_BOXES - 1)))
    kept = set(sorted(children, key=lambda each: -each.weight)[: MAX_BOXES - count])
    rest = sorted((c for c in children if c not in kept), key=lambda each: each.name.lower())
    groups = []
    for at in range(count):
        members = rest[len(rest) * at // count : len(rest) * (at + 1) // count]
        name = " – ".join(clipped(members[end].name, _RANGE_END_CHARACTERS) for end in (0, -1))
        group = TreeItem(f"group:{parent_id}|{at + 1}", "group", name)
        groups.append(_with_children(group, members, by_folder=False))
    return [each for each in children if each in kept] + groups
