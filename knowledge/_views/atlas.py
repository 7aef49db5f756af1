"""One state of the index, held in memory in the shape that views need."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property

from ...schemas._errors import InsightError
from ...schemas._vocabulary import EDGE_WEIGHTS
from ...storage._index.reader import Reader
from ...storage._index.rows import Link, Node
from .places import Place, arrange

# Containment is drawn as nesting, and a file's exports are its own contents or its imports.
DRAWN_EDGES = frozenset(EDGE_WEIGHTS) - {"contains", "exports"}
# Tests and examples outnumber the source, and would otherwise decide every picture.
MINOR_WEIGHT = 0.02


class NotInGraphError(InsightError):
    pass


class Atlas:
    def __init__(self, index: Reader, *, is_wiki: bool) -> None:
        self.index, self.is_wiki = index, is_wiki
        self.nodes = {node.key: node for node in index.all_nodes()}
        self.outgoing: dict[int, list[Link]] = defaultdict(list)
        self.incoming: dict[int, list[Link]] = defaultdict(list)
        self.edge_counts: Counter[str] = Counter()
        holders: dict[int, int] = {}
        for link in index.links_of_kind("contains", *sorted(DRAWN_EDGES)):
            if link.kind != "contains":
                self.outgoing[link.source].append(link)
                self.incoming[link.target].append(link)
                self.edge_counts[link.kind] += 1
            elif not (holder := self.nodes[link.source]).is_file:
                other = self.nodes[holders.setdefault(link.target, link.source)]
                holders[link.target] = holder.key if holder.id < other.id else other.key
        weights = {key: self._weight(node) for key, node in self.nodes.items()}
        project, layers = index.about("project"), index.about("layers")
        self.root = arrange(project, layers, self.nodes.values(), holders, weights, is_wiki=is_wiki)
        self.place_of: dict[int, Place] = {}
        self._places: dict[str, Place] = {}
        self._parents: dict[Place, Place] = {}
        for place in self.root.walk():
            self._places[place.id] = place
            if place.node:
                self.place_of[place.node.key] = self._places[place.node.id] = place
            for child in place.children:
                self._parents[child] = place

    def find(self, id: str) -> Place | None:
        return self._places.get(id)

    def place(self, id: str) -> Place:
        if place := self.find(id):
            return place
        raise NotInGraphError(f"The graph has no {id}. It may have been moved or renamed.")

    def node(self, id: str) -> Node:
        if node := self.place(id).node:
            return node
        raise NotInGraphError(f"{id} is not a node of the graph.")

    def upward(self, place: Place | None) -> Iterator[Place]:
        """A place, then each that holds it."""
        while place:
            yield place
            place = self._parents.get(place)

    def unit_of(self, key: int) -> Place:
        """A node's file, or the node itself if it has none."""
        own = self.place_of[key]
        return [own, *(p for p in self.upward(own) if p.node and p.kind != "layer")][-1]

    def tint_of(self, place: Place) -> int:
        """The position of its layer, or of whatever else holds it at the top."""
        trail = list(self.upward(place))
        return self.root.children.index(trail[-2]) if len(trail) > 1 else 0

    def strength(self, link: Link) -> float:
        ends = self.nodes[link.source].purpose, self.nodes[link.target].purpose
        return 1 if ends == ("source", "source") else MINOR_WEIGHT

    @cached_property
    def lowered_names(self) -> list[tuple[str, Node]]:
        return [(node.qualified.lower(), node) for node in self.nodes.values()]

    def _weight(self, node: Node) -> float:
        if node.purpose != "source":
            return MINOR_WEIGHT * (1 + len(self.incoming.get(node.key, ())))
        uses = sum(map(self.strength, self.incoming.get(node.key, ())))
        return 1 + math.sqrt(uses + len(self.outgoing.get(node.key, ())) / 2)
