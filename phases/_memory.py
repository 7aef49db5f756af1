"""The caches that one run leaves for the next, held in memory by a process that lives on."""

from contextlib import suppress
from typing import Any, TypeVar

from ..schemas._errors import InsightError
from ..schemas._json import Json
from ..storage._cache import CacheFile
from ..storage._saved import Saved

T = TypeVar("T")


class Caches:
    """Reads and writes cache files at once, as a single command must."""

    def load(self, file: CacheFile[T]) -> T:
        return file.load()

    def about(self, file: CacheFile[Any]) -> str:
        return file.about()

    def store(self, file: CacheFile[T], value: T, about: str = "-") -> None:
        file.store(value, about)

    def graph(self, saved: Saved) -> Json:
        """The saved graph, which the caller knows to be whole."""
        return saved.graph or {"nodes": [], "edges": []}

    def keep_graph(self, graph: Json, digest: str) -> None:
        """Told of each graph that is saved."""


class Memory(Caches):
    """Keeps what it reads, and puts off writing until `flush`.

    A cache says what it was made from, so an old one on disk costs others time, never accuracy.
    """

    def __init__(self) -> None:
        self._held: dict[str, tuple[Any, str]] = {}
        self._unwritten: dict[str, CacheFile[Any]] = {}
        self._graph: tuple[str, Json] = ("", {})

    def load(self, file: CacheFile[T]) -> T:
        if file.name not in self._held:
            about = file.about()
            self._held[file.name] = (file.load(), about)
        return self._held[file.name][0]

    def about(self, file: CacheFile[Any]) -> str:
        return self._held[file.name][1] if file.name in self._held else file.about()

    def store(self, file: CacheFile[T], value: T, about: str = "-") -> None:
        self._held[file.name] = (value, about)
        self._unwritten[file.name] = file

    def graph(self, saved: Saved) -> Json:
        digest, graph = self._graph
        return graph if saved.receipt and saved.receipt.graph == digest else super().graph(saved)

    def keep_graph(self, graph: Json, digest: str) -> None:
        self._graph = (digest, graph)

    def flush(self) -> None:
        while self._unwritten:
            name, file = self._unwritten.popitem()
            with suppress(InsightError, OSError):
                file.store(*self._held[name])
