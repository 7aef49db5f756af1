"""The files that declare one name, and ways to choose among them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping
from functools import cached_property
from typing import Any, TypeVar

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")


class Namesakes(tuple[str, ...]):
    """Paths, in the project's order.

    Thousands of files may declare a name that each of them also uses. So every way to narrow them
    down is worked out once, for all who ask. Results are remembered by the function that is passed,
    which should therefore be a named function or a method, and not a new lambda each time.
    """

    def where(self, test: Callable[..., bool], *arguments: Hashable) -> "Namesakes":
        """Those for which `test(path, *arguments)` holds."""
        return self._once(
            ("where", test, arguments), lambda: Namesakes(p for p in self if test(p, *arguments))
        )

    def grouped(self, key: Callable[[str], K]) -> Mapping[K, "Namesakes"]:
        def group() -> dict[K, Namesakes]:
            groups: dict[K, list[str]] = defaultdict(list)
            for path in self:
                groups[key(path)].append(path)
            return {each: Namesakes(paths) for each, paths in groups.items()}

        return self._once(("grouped", key), group)

    def least(self, key: Callable[[str], Any]) -> str:
        return self._once(("least", key), lambda: min(self, key=key))

    def nearest(self, place: str) -> "Namesakes":
        """Those that share the most leading segments with a path."""
        segments = tuple(place.split("/"))
        starts = (segments[:count] for count in range(len(segments), 0, -1))
        return next((self._by_start[each] for each in starts if each in self._by_start), self)

    def among(self, files: Collection[str]) -> "Namesakes":
        """Those that are also in `files`, going through whichever are fewer."""
        if len(self) <= len(files):
            return Namesakes(path for path in self if path in files)
        positions = self._positions
        return Namesakes(sorted(filter(positions.__contains__, files), key=positions.__getitem__))

    def _once(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._results:
            self._results[key] = compute()
        return self._results[key]

    @cached_property
    def _results(self) -> dict[Hashable, Any]:
        return {}

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {path: position for position, path in enumerate(self)}

    @cached_property
    def _by_start(self) -> dict[tuple[str, ...], "Namesakes"]:
        found: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for path in self:
            segments = tuple(path.split("/"))
            for count in range(1, len(segments) + 1):
                found[segments[:count]].append(path)
        return {start: Namesakes(paths) for start, paths in found.items()}
