"""The caches that one run leaves for the next, held in memory by a process that lives on."""

from contextlib import suppress
from typing import Any, TypeVar

from ..schemas._errors import InsightError
from ..storage._cache import CacheFile

T = TypeVar("T")


class Caches:
    """Reads and writes cache files at once, as a single command must."""

    def load(self, file: CacheFile[T]) -> T:
        return file.load()

    def about(self, file: CacheFile[Any]) -> str:
        return file.about()

    def store(self, file: CacheFile[T], value: T, about: str = "-") -> None:
        file.store(value, about)


class Memory(Caches):
    """Keeps what it reads, and puts off writing until `flush`.

    A cache says what it was made from, so an old one on disk costs others time, never accuracy.
    """

    def __init__(self) -> None:
        self._held: dict[str, tuple[Any, str]] = {}
        self._unwritten: dict[str, CacheFile[Any]] = {}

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

    def flush(self) -> None:
        while self._unwritten:
            name, file = self._unwritten.popitem()
            with suppress(InsightError, OSError):
                file.store(*self._held[name])
