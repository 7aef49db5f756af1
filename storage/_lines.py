"""A saved graph's nodes or edges, left encoded, so that an update decodes only those it touches."""

from collections.abc import Iterable, Sequence
from typing import overload

import msgspec

from ..schemas._json import Json

SEPARATOR = b",\n    "


class Lines(Sequence[Json]):
    def __init__(self, encoded: Iterable[bytes]) -> None:
        self.encoded = list(encoded)

    @staticmethod
    def under(key: str, graph: bytes) -> "Lines":
        """One array of a graph that `encode_graph` wrote. JSON strings hold no line break."""
        opening = f'\n  "{key}": [\n    '.encode()
        if (start := graph.find(opening)) < 0:
            return Lines([])
        start += len(opening)
        return Lines(graph[start : graph.index(b"\n  ]", start)].split(SEPARATOR))

    def __len__(self) -> int:
        return len(self.encoded)

    @overload
    def __getitem__(self, at: int) -> Json: ...
    @overload
    def __getitem__(self, at: slice) -> list[Json]: ...
    def __getitem__(self, at: int | slice) -> Json | list[Json]:
        if isinstance(at, slice):
            return [msgspec.json.decode(line) for line in self.encoded[at]]
        return msgspec.json.decode(self.encoded[at])

    def __setitem__(self, at: slice, entries: Iterable[Json]) -> None:
        self.encoded[at] = map(msgspec.json.encode, entries)
