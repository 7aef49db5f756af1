"""Breadth-first search, over the index's links or a library's edges."""

from collections.abc import Iterable
from typing import Generic, TypeVar

Key = TypeVar("Key")
Via = TypeVar("Via")


class ShortestPaths(Generic[Key, Via]):
    """The nodes reached from some starts, and a shortest path to each.

    The caller fetches the moves out of a whole level at once, and gives them to `advance`.
    """

    def __init__(self, starts: Iterable[Key]) -> None:
        self._came_by: dict[Key, tuple[Key, Via] | None] = dict.fromkeys(starts)

    def __contains__(self, key: Key) -> bool:
        return key in self._came_by

    def advance(self, moves: Iterable[tuple[Key, Key, Via]]) -> list[Key]:
        """Make each move `(from, to, via)`, and return the next level. The first to arrive wins."""
        level = []
        for here, there, via in moves:
            if there not in self._came_by:
                self._came_by[there] = here, via
                level.append(there)
        return level

    def to(self, key: Key) -> tuple[list[Key], list[Via]]:
        """The nodes from a start to this one, and what led from each to the next."""
        keys, vias = [key], []
        while previous := self._came_by[keys[-1]]:
            keys.append(previous[0])
            vias.append(previous[1])
        return keys[::-1], vias[::-1]
