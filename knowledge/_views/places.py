"""Arranges a graph's nodes in a tree to drill down: layers, folders, files and symbols.

Every node has exactly one place, and no place has more children than one screen can show.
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
_ROOMY = 10
_MAX_GROUPS = 5
_RANGE_END_CHARACTERS = 12
ROOT = ""
UNPLACED = "unplaced:"


@dataclass(slots=True, eq=False)
class Place:
    id: str
    kind: str
    """`project`, `layer`, `folder`, `group`, or its node's type."""
    name: str
    summary: str = ""
    path: str = ""
    node: Node | None = None
    children: list["Place"] = field(default_factory=list)
    weight: float = 0
    """How much it matters, with all that it holds."""

    def walk(self) -> Iterator["Place"]:
        """Itself, then everything in it."""
        pending = [self]
        while pending:
            place = pending.pop()
            yield place
            pending += place.children

    def nodes(self) -> list[Node]:
        return [place.node for place in self.walk() if place.node]

    def units(self) -> list["Place"]:
        """The outermost nodes below it: a folder's files, or a class's methods."""
        found, pending = [], self.children[::-1]
        while pending:
            place = pending.pop()
            if place.node and place.kind != "layer":
                found.append(place)
            else:
                pending += place.children[::-1]
        return found


def arrange(
    project: ProjectDict,
    layers: list[LayerDict],
    nodes: Iterable[Node],
    holders: Mapping[int, int],
    weights: Mapping[int, float],
    *,
    is_wiki: bool,
) -> Place:
    """`holders` gives the node that contains a node, and `weights` how much each matters."""
    places = {
        node.key: Place(node.id, node.type, _name(node), node.summary, node.path, node)
        for node in sorted(nodes, key=lambda node: (node.path, node.first, node.id))
    }
    units = list(places.values()) if is_wiki else _nest(places, holders)
    for unit in units:
        for place in reversed(list(unit.walk())):
            assert place.node
            place.weight = weights[place.node.key]
            for child in place.children:
                place.weight += child.weight
            if len(place.children) > MAX_BOXES:
                place.children = _limited(place.id, place.children)
    root = Place(ROOT, "project", project["name"], project["description"])
    if not layers:
        return _filled(root, units, by_folder=not is_wiki)
    filled = [
        _filled(layer, members, by_folder=not is_wiki)
        for layer, members in _by_layer(layers, units)
    ]
    return _filled(root, filled, by_folder=False)


def _name(node: Node) -> str:
    return node.path.rpartition("/")[2] if node.is_file and node.type != "article" else node.name


def _nest(places: dict[int, Place], holders: Mapping[int, int]) -> list[Place]:
    """Put symbols in their classes and files, and give what is left at the top."""
    files = {p.path: p for p in places.values() if p.node and p.node.is_file}
    inner = {
        key: holder
        for key, holder in holders.items()
        if places[key].path == places[holder].path and files.get(places[key].path) != places[key]
    }
    _cut_cycles(inner, places)
    units = []
    for key, place in places.items():
        holder = places[inner[key]] if key in inner else files.get(place.path, place)
        (units if holder is place else holder.children).append(place)
    return units


def _cut_cycles(holders: dict[int, int], keys: Iterable[int]) -> None:
    """A graph from another tool may say that two nodes contain each other."""
    reached_from: dict[int, int] = {}
    for start in keys:
        key = start
        while key in holders and key not in reached_from:
            reached_from[key] = start
            key = holders[key]
        if reached_from.get(key) == start:
            del holders[key]


def _by_layer(layers: list[LayerDict], units: list[Place]) -> Iterator[tuple[Place, list[Place]]]:
    position: dict[str, int] = {}
    for at, layer in enumerate(layers):
        for id in layer["nodeIds"]:
            position.setdefault(id, at)
    members: dict[int, list[Place]] = defaultdict(list)
    for unit in units:
        named = (position[each.id] for each in unit.walk() if each.id in position)
        members[next(named, len(layers))].append(unit)
    taken = {ROOT, UNPLACED} | {unit.id for unit in units}
    for at, layer in enumerate(layers):
        id = f"{layer['id']}#{at}" if layer["id"] in taken else layer["id"]
        taken.add(id)
        place = Place(id, "layer", layer["name"], layer["description"])
        # A wiki's topic and its layer are one thing to a reader.
        topics = [each for each in members[at] if each.kind == "topic" and not each.children]
        if len(topics) == 1 and topics[0].name == place.name:
            place.node = topics[0].node
            members[at].remove(topics[0])
        if members[at] or place.node:
            yield place, members[at]
    if members[len(layers)]:
        yield Place(UNPLACED, "layer", ""), members[len(layers)]


def _filled(place: Place, members: list[Place], *, by_folder: bool) -> Place:
    children = _in_folders(place, members) if by_folder else members
    place.weight = sum(each.weight for each in members)
    place.children = _limited(place.id, children)
    return place


def _in_folders(parent: Place, units: list[Place]) -> list[Place]:
    """The boxes for these files: one for each folder, with small folders opened in place."""
    base = _shared_folder(units)
    parts = _split(units)
    while True:
        # The heaviest come first, being what a reader would open anyway.
        closed = sorted((p for p in parts if len(p) > 1), key=lambda p: -sum(u.weight for u in p))
        room = _ROOMY - len(parts) + 1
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
            folder = Place(f"folder:{owner}|{path}", "folder", path.removeprefix(base), path=path)
            boxes.append(_filled(folder, part, by_folder=True))
    parent.path = parent.path or base
    return boxes


def _shared_folder(units: list[Place]) -> str:
    """With its last slash, or empty."""
    shared = posixpath.commonprefix([unit.path for unit in units])
    return shared[: shared.rfind("/") + 1]


def _split(units: list[Place]) -> list[list[Place]]:
    """One part for each folder below the one they share, and one for each file in that."""
    start = len(_shared_folder(units))
    parts: dict[str | Place, list[Place]] = defaultdict(list)
    for unit in units:
        folder, slash, _ = unit.path[start:].partition("/")
        parts[folder if slash else unit].append(unit)
    return list(parts.values())


def _limited(parent_id: str, children: list[Place]) -> list[Place]:
    """Of too many children the weightiest stay, and the rest are grouped by their initials."""
    if len(children) <= MAX_BOXES:
        return children
    count = min(_MAX_GROUPS, math.ceil((len(children) - MAX_BOXES) / (MAX_BOXES - 1)))
    kept = set(sorted(children, key=lambda each: -each.weight)[: MAX_BOXES - count])
    rest = sorted((c for c in children if c not in kept), key=lambda each: each.name.lower())
    groups = []
    for at in range(count):
        members = rest[len(rest) * at // count : len(rest) * (at + 1) // count]
        name = " – ".join(clipped(members[end].name, _RANGE_END_CHARACTERS) for end in (0, -1))
        group = Place(f"group:{parent_id}|{at + 1}", "group", name)
        groups.append(_filled(group, members, by_folder=False))
    return [each for each in children if each in kept] + groups
