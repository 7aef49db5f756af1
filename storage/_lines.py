"""A saved graph's nodes or edges, left encoded, so that an update decodes only those it touches."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter
from typing import Any, Generic, TypeVar

import msgspec

from ..schemas._graph_types import EdgeDict, NodeDict

SEPARATOR = b",\n    "
NODE_KEY = itemgetter("id", "type")
EDGE_KEY = itemgetter("source", "target", "type")

_BLOCK_BYTES = 16 * 1024
_NODES, _EDGES, _LAYERS = (
    b'\n  "nodes": [\n    ',
    b'\n  ],\n  "edges": [\n    ',
    b'\n  ],\n  "layers"',
)

Entry = TypeVar("Entry", NodeDict, EdgeDict)
Key = Callable[[Any], Any]


class Lines(Generic[Entry]):
    """Entries in the order of `key`, held as blocks of the file's lines until they are needed."""

    def __init__(self, graph: bytes, start: int, end: int, key: Key, count: int) -> None:
        self._key, self._count = key, count
        self._blocks: list[memoryview | list[Entry]] = []
        while start < end:
            cut = graph.find(SEPARATOR, start + _BLOCK_BYTES, end)
            self._blocks.append(memoryview(graph)[start : end if cut < 0 else cut])
            start = end if cut < 0 else cut + len(SEPARATOR)

    def __len__(self) -> int:
        return self._count

    def between(self, low: Any, high: Any) -> Iterator[Entry]:
        """The entries whose key is at least `low`, and less than `high`."""
        for at in range(self._block_for(low), len(self._blocks)):
            entries = self._open(at)
            yield from between(entries, self._key, low, high)
            if self._key(entries[-1]) >= high:
                return

    def put(self, key: Any, entry: Entry | None) -> bool:
        """Set or remove the entry with this key, and say whether there was one."""
        at = self._block_for(key)
        entries = self._open(at) if self._blocks else []
        place = bisect_left(entries, key, key=self._key)
        was_there = place < len(entries) and self._key(entries[place]) == key
        entries[place : place + was_there] = [entry] if entry else []
        self._blocks[at : at + 1] = [entries] if entries else []
        self._count += bool(entry) - was_there
        return was_there

    def encoded(self) -> Iterator[bytes | memoryview]:
        """Runs of lines, between which a separator belongs."""
        for block in self._blocks:
            yield from map(msgspec.json.encode, block) if isinstance(block, list) else [block]

    def _block_for(self, key: Any) -> int:
        return max(bisect_right(self._blocks, key, key=self._first_key) - 1, 0)

    def _first_key(self, block: memoryview | list[Entry]) -> Any:
        if isinstance(block, list):
            return self._key(block[0])
        return self._key(msgspec.json.decode(block.tobytes().partition(SEPARATOR)[0]))

    def _open(self, at: int) -> list[Entry]:
        block = self._blocks[at]
        if not isinstance(block, list):
            block = self._blocks[at] = msgspec.json.decode(b"[%b]" % block)
        return block


def lines_of(graph: bytes, nodes: int, edges: int) -> tuple[Lines[NodeDict], Lines[EdgeDict]]:
    """The nodes and edges of a built graph that has this many of each, and at least one of each.

    No JSON string holds a line break, so the layout cannot be mistaken.
    """
    first_node = graph.index(_NODES) + len(_NODES)
    after_nodes, after_edges = graph.index(_EDGES, first_node), graph.rindex(_LAYERS)
    return (
        Lines(graph, first_node, after_nodes, NODE_KEY, nodes),
        Lines(graph, after_nodes + len(_EDGES), after_edges, EDGE_KEY, edges),
    )


def between(
    entries: Sequence[Entry] | Lines[Entry], key: Key, low: Any, high: Any
) -> Iterator[Entry]:
    """Of entries in the order of `key`, those from `low` up to `high`."""
    if isinstance(entries, Lines):
        return entries.between(low, high)
    return iter(entries[bisect_left(entries, low, key=key) : bisect_left(entries, high, key=key)])
