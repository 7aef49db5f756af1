"""The graph as a build reads it from the store: a file at a time, or as a stream of lines.

A block holds the lines that one file makes for one id, or for all the ids of one type within a
file. Blocks sort as their ids do, so putting them end to end gives the sorted graph.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import groupby
from operator import itemgetter

import msgspec
from msgspec.structs import replace

from ...analysis._structure import Structure
from ...schemas._graph_types import EdgeDict, NodeDict, Subgraph
from ...schemas._vocabulary import with_tested_tag
from ...storage._graph_file import SEPARATOR, EncodedLines, Piece
from ...storage._store import DamagedStoreError, Draft, unsealed
from .rows import CONCEPTS, EDGES, NODES
from .tally import Tally, uses_of

KnownTallies = dict[str, tuple[bytes, Tally]]
"""Tallies that were decoded earlier, each with its bytes."""

_KEY = itemgetter("source", "target", "type")
_TALLY = msgspec.msgpack.Decoder(Tally)
_OF_FILE = "SELECT text FROM lines JOIN files ON key = file WHERE path = ? AND section = ?"


class _Edge(msgspec.Struct, gc=False):
    source: str
    target: str
    type: str
    weight: float


_EDGES = msgspec.json.Decoder(list[_Edge])


class StoredGraph:
    """What it remembers is wrong once the rows have been written to."""

    def __init__(self, draft: Draft, structure: Structure, known: KnownTallies) -> None:
        self._draft, self._structure, self._known = draft, structure, known
        self.nodes, self.edges = EncodedLines(self._node_runs), EncodedLines(self._edge_runs)

    @cached_property
    def tallies(self) -> dict[str, Tally]:
        """In the order of each file's first node."""
        known, tallies = self._known, {}
        query = "SELECT path, tally FROM tallies JOIN files ON key = file ORDER BY first_id"
        for path, encoded in self._draft.run(query):
            if path not in known or known[path][0] != encoded:
                known[path] = encoded, _TALLY.decode(unsealed(encoded))
            tallies[path] = known[path][1]
        if tallies.keys() != self._structure.file_types.keys():
            raise DamagedStoreError
        for path in known.keys() - tallies.keys():
            del known[path]
        for path in {each for tally in tallies.values() for each in tally.lends_to}:
            edges = map(_KEY, self._edges_from(path, tallies[path]))
            tallies[path] = replace(
                tallies[path], uses=uses_of(path, edges, self._structure.place_of)
            )
        return tallies

    def nodes_of(self, path: str) -> list[NodeDict]:
        """A file's nodes in order. Whether it is tested is not among their tags."""
        return _decoded(self._texts_of([path], NODES))

    def edges_from(self, path: str) -> list[EdgeDict]:
        """The edges that start in a file, in order, whichever file makes them."""
        return self._edges_from(path, self.tallies[path])

    def nodes_among(self, ids: Iterable[str]) -> list[NodeDict]:
        """Every file-level node, and any other that has one of these ids, in order."""
        found = {node["id"]: node for each in self.tallies.values() for node in each.file_level}
        wanted = set(ids) - found.keys()
        for path in {(self._structure.place_of(id) or [CONCEPTS])[0] for id in wanted}:
            found |= {node["id"]: node for node in self.nodes_of(path) if node["id"] in wanted}
        return [found[id] for id in sorted(found)]

    def made_by(self, paths: Collection[str]) -> Subgraph:
        nodes, edges = (_decoded(self._texts_of(paths, each)) for each in (NODES, EDGES))
        return {"nodes": nodes, "edges": edges}

    def lines_made_by(self, paths: Collection[str]) -> dict[str, EncodedLines]:
        """Like `made_by`, but left encoded."""

        def lines(section: int) -> EncodedLines:
            return EncodedLines(lambda: ((0, text) for text in self._texts_of(paths, section)))

        return {"nodes": lines(NODES), "edges": lines(EDGES)}

    @cached_property
    def whole(self) -> Subgraph:
        """All of it in memory, which only a model and a thorough review need."""
        return {"nodes": _decoded(self.nodes), "edges": _decoded(self.edges)}

    def unconnected(self) -> list[str]:
        """The ids of the nodes that have no edge. A file contains its members, so none is one."""
        touched = {path for tally in self.tallies.values() for path in tally.touches}
        types = self._structure.file_types
        return sorted(f"{types[path]}:{path}" for path in types.keys() - touched)

    def type_counts(self) -> tuple[Counter[str], Counter[str]]:
        """How many nodes, and how many edges, there are of each type."""
        nodes, edges = Counter(node["type"] for node in self.nodes_of(CONCEPTS)), Counter[str]()
        for tally in self.tallies.values():
            nodes.update(tally.node_types)
            edges.update(tally.edge_types)
        shared = "SELECT block FROM lines WHERE section = ? GROUP BY block HAVING count(*) > 1"
        for (block,) in self._draft.run(shared, EDGES):
            made = _EDGES.decode(_array(self._block(block)))
            edges.subtract(each.type for each in made)
            edges.update(type for _, _, type in {(e.source, e.target, e.type) for e in made})
        return nodes, edges

    def _node_runs(self) -> Iterator[tuple[int, Piece]]:
        tested = {id for tally in self.tallies.values() for id in tally.tested}
        for block, count, text in self._section(NODES):
            if block in tested:
                yield 1, msgspec.json.encode(with_tested_tag(msgspec.json.decode(unsealed(text))))
            else:
                yield count, unsealed(text)

    def _edge_runs(self) -> Iterator[tuple[int, Piece]]:
        for _, rows in groupby(self._section(EDGES), itemgetter(0)):
            (_, count, text), *others = rows
            if others:
                lines = _merged([unsealed(text), *(unsealed(row[2]) for row in others)])
                yield len(lines), SEPARATOR.join(lines)
            else:
                yield count, unsealed(text)

    def _section(self, section: int) -> Iterator[tuple[str, int, bytes]]:
        query = "SELECT block, count, text FROM lines WHERE section = ? ORDER BY block"
        return self._draft.each(query, section)

    def _edges_from(self, path: str, tally: Tally) -> list[EdgeDict]:
        blocks = sorted(f"{type}:{path}{end}" for type in tally.node_types for end in ("", ":"))
        return _decoded(line for block in blocks for line in _merged(self._block(block)))

    def _block(self, block: str) -> list[memoryview]:
        query = "SELECT text FROM lines WHERE section = ? AND block = ?"
        return [unsealed(text) for (text,) in self._draft.run(query, EDGES, block)]

    def _texts_of(self, paths: Iterable[str], section: int) -> Iterator[memoryview]:
        for path in paths:
            yield from (unsealed(text) for (text,) in self._draft.run(_OF_FILE, path, section))


def _merged(texts: list[memoryview]) -> list[bytes]:
    """The lines that several files make for one block, in order, with the heaviest of each edge."""
    lines = SEPARATOR.join(texts).split(SEPARATOR) if texts else []
    edges = _EDGES.decode(_array(texts))
    ranked = sorted(
        ((e.source, e.target, e.type), -e.weight, -len(line), line)
        for e, line in zip(edges, lines, strict=True)
    )
    return [next(same)[-1] for _, same in groupby(ranked, itemgetter(0))]


def _array(runs: Iterable[Piece]) -> bytes:
    # `join` would ask for the length of `EncodedLines`, which reads them all an extra time.
    return b"[%b]" % b",".join(iter(runs))


def _decoded(runs: Iterable[Piece]) -> list:
    return msgspec.json.decode(_array(runs))
