"""One state of the index, held in memory in the shape that views need."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property

from ...schemas._errors import InsightError
from ...schemas._vocabulary import EDGE_WEIGHTS
from .._index.reader import Reader
from .._index.rows import Link, Node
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
        links = index.links_of_kind(*sorted(DRAWN_EDGES))
        self.edge_counts = Counter(link.kind for link in links)
        for link in links:
            self.outgoing[link.source].append(link)
            self.incoming[link.target].append(link)
        self._source = {key for key, node in self.nodes.items() if node.purpose == "source"}
        files = {key for key, node in self.nodes.items() if node.is_file}
        holders: dict[int, int] = {}
        for holder, held in index.containments():
            if holder not in files and (
                held not in holders or self.nodes[holder].id < self.nodes[holders[held]].id
            ):
                holders[held] = holder
        weights = {key: self._weight(node) for key, node in self.nodes.items()}
        project, layers = index.project, index.layers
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

    def strength(self, links: Collection[Link]) -> float:
        source = self._source
        major = len([link for link in links if link.source in source and link.target in source])
        return major + MINOR_WEIGHT * (len(links) - major)

    @cached_property
    def lowered_names(self) -> list[tuple[str, Node]]:
        return [(node.qualified.lower(), node) for node in self.nodes.values()]

    def _weight(self, node: Node) -> float:
        if node.purpose != "source":
            return MINOR_WEIGHT * (1 + len(self.incoming.get(node.key, ())))
        uses = self.strength(self.incoming.get(node.key, ()))
        return 1 + math.sqrt(uses + len(self.outgoing.get(node.key, ())) / 2)
