"""The whole graph in memory, with its nodes arranged in the tree that the dashboard opens."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property

from ...schemas._errors import InsightError
from ...schemas._vocabulary import EDGE_WEIGHTS
from .._index.reader import Reader
from .._index.rows import Link, Node
from .tree import TreeItem, arrange

# Containment is drawn as nesting, and a file's exports are its own contents or its imports.
DRAWN_EDGES = frozenset(EDGE_WEIGHTS) - {"contains", "exports"}
# Tests and examples outnumber the source, and would otherwise decide every picture.
MINOR_WEIGHT = 0.02


class NotInGraphError(InsightError):
    pass


class LoadedGraph:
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
        parents: dict[int, int] = {}
        for parent, child in index.containments():
            if parent not in files and (
                child not in parents or self.nodes[parent].id < self.nodes[parents[child]].id
            ):
                parents[child] = parent
        weights = {key: self._weight(node) for key, node in self.nodes.items()}
        project, layers = index.project, index.layers
        self.root = arrange(project, layers, self.nodes.values(), parents, weights, is_wiki=is_wiki)
        self.item_of: dict[int, TreeItem] = {}
        self._items: dict[str, TreeItem] = {}
        self._parents: dict[TreeItem, TreeItem] = {}
        for item in self.root.walk():
            self._items[item.id] = item
            if item.node:
                self.item_of[item.node.key] = self._items[item.node.id] = item
            for child in item.children:
                self._parents[child] = item

    def find(self, id: str) -> TreeItem | None:
        return self._items.get(id)

    def item(self, id: str) -> TreeItem:
        if item := self.find(id):
            return item
        raise NotInGraphError(f"The graph has no {id}. It may have been moved or renamed.")

    def node(self, id: str) -> Node:
        if node := self.item(id).node:
            return node
        raise NotInGraphError(f"{id} is not a node of the graph.")

    def ancestry(self, item: TreeItem | None) -> Iterator[TreeItem]:
        """Yield an item, then its parent, and so on up to the root."""
        while item:
            yield item
            item = self._parents.get(item)

    def file_of(self, key: int) -> TreeItem:
        """A node's file, or the node itself if it has none."""
        own = self.item_of[key]
        return [own, *(p for p in self.ancestry(own) if p.node and p.kind != "layer")][-1]

    def tint_of(self, item: TreeItem) -> int:
        """Return its colour's number: the position of its layer, or other topmost ancestor."""
        trail = list(self.ancestry(item))
        return self.root.children.index(trail[-2]) if len(trail) > 1 else 0

    def strength(self, links: Collection[Link]) -> float:
        source = self._source
        major = len([link for link in links if link.source in source and link.target in source])
        return major + MINOR_WEIGHT * (len(links) - major)

    @cached_property
    def files(self) -> dict[str, TreeItem]:
        return {node.path: self.item_of[key] for key, node in self.nodes.items() if node.is_file}

    @cached_property
    def lowered_names(self) -> list[tuple[str, Node]]:
        return [(node.qualified.lower(), node) for node in self.nodes.values()]

    def _weight(self, node: Node) -> float:
        if node.purpose != "source":
            return MINOR_WEIGHT * (1 + len(self.incoming.get(node.key, ())))
        uses = self.strength(self.incoming.get(node.key, ()))
        return 1 + math.sqrt(uses + len(self.outgoing.get(node.key, ())) / 2)
