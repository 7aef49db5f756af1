"""Which files a file includes, directly or through others, without a set for each file."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from operator import itemgetter

Ranges = list[tuple[int, int]]
"""File numbers, as sorted ranges that each hold their start but not their end."""


class Reachability:
    """Numbers files in the order of a depth-first search, and keeps what each reaches as ranges.

    What one header brings in is numbered in a run, so an umbrella header costs its users one range.
    Files that include each other reach the same files, and are found by Gabow's path-based search.
    """

    def __init__(self, included: Callable[[str], Sequence[str]]) -> None:
        self._included = included
        self._numbers: dict[str, int] = {}
        self._reached: dict[str, Ranges] = {}

    def common(self, paths: Iterable[str]) -> Ranges:
        """What every one of some files reaches. A file reaches itself."""
        first, *others = map(self._from, paths)
        for other in others:
            first = _intersection(first, other)
        return first

    def holds(self, ranges: Ranges, path: str) -> bool:
        number = self._numbers.get(path, -1)
        after = bisect_right(ranges, number, key=itemgetter(0))
        return after > 0 and number < ranges[after - 1][1]

    def _from(self, path: str) -> Ranges:
        if path not in self._reached:
            self._search(path)
        return self._reached[path]

    def _search(self, start: str) -> None:
        numbers = self._numbers
        unfinished: list[str] = []
        cycle_starts: list[int] = []
        trail = [("", iter((start,)))]
        while trail:
            path, waiting = trail[-1]
            child = next(waiting, None)
            if child is None:
                trail.pop()
                if trail and cycle_starts[-1] == numbers[path]:
                    cycle_starts.pop()
                    cycle = [unfinished.pop()]
                    while cycle[-1] != path:
                        cycle.append(unfinished.pop())
                    self._finish(cycle)
            elif child not in numbers:
                numbers[child] = len(numbers)
                unfinished.append(child)
                cycle_starts.append(numbers[child])
                trail.append((child, iter(self._included(child))))
            elif child not in self._reached:
                while cycle_starts[-1] > numbers[child]:
                    cycle_starts.pop()

    def _finish(self, cycle: list[str]) -> None:
        own = [(self._numbers[path], self._numbers[path] + 1) for path in cycle]
        included = set(chain.from_iterable(map(self._included, cycle)))
        below = (self._reached.get(path, ()) for path in included)
        merged: Ranges = []
        for each in sorted(set(own).union(*below)):
            if not merged or each[0] > merged[-1][1]:
                merged.append(each)
            elif each[1] > merged[-1][1]:
                merged[-1] = (merged[-1][0], each[1])
        self._reached.update(dict.fromkeys(cycle, merged))


def _intersection(first: Ranges, second: Ranges) -> Ranges:
    both: Ranges = []
    i = j = 0
    while i < len(first) and j < len(second):
        start, end = max(first[i][0], second[j][0]), min(first[i][1], second[j][1])
        if start < end:
            both.append((start, end))
        i, j = i + (first[i][1] == end), j + (second[j][1] == end)
    return both
