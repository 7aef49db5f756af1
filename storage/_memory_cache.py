"""The caches that one run leaves for the next, held in memory by a process that lives on."""

from contextlib import suppress
from typing import Any, Protocol, TypeVar

from ..schemas._errors import InsightError

T = TypeVar("T")


class Cache(Protocol[T]):
    @property
    def name(self) -> str: ...
    def about(self) -> str: ...
    def read(self) -> tuple[str, T]: ...
    def store(self, value: T, about: str = "-") -> None: ...


class Caches:
    """Reads and writes cache files at once, as a single command must."""

    def load(self, file: Cache[T]) -> T:
        return self.read(file)[1]

    def read(self, file: Cache[T]) -> tuple[str, T]:
        return file.read()

    def about(self, file: Cache[Any]) -> str:
        return file.about()

    def store(self, file: Cache[T], value: T, about: str = "-") -> None:
        file.store(value, about)


class MemoryCaches(Caches):
    """Keeps what it reads, and puts off writing until `flush`.

    A cache says what it was made from, so an old one on disk costs others time, never accuracy.
    """

    def __init__(self) -> None:
        self._held: dict[str, tuple[str, Any]] = {}
        self._files: dict[str, Cache[Any]] = {}
        self._unwritten: set[str] = set()

    def read(self, file: Cache[T]) -> tuple[str, T]:
        if file.name not in self._held:
            self._held[file.name] = self._files.setdefault(file.name, file).read()
        return self._held[file.name]

    def about(self, file: Cache[Any]) -> str:
        return self._held[file.name][0] if file.name in self._held else file.about()

    def store(self, file: Cache[T], value: T, about: str = "-") -> None:
        self._held[file.name] = (about, value)
        self._files.setdefault(file.name, file)
        self._unwritten.add(file.name)

    def flush(self) -> None:
        while self._unwritten:
            name = self._unwritten.pop()
            about, value = self._held[name]
            with suppress(InsightError, OSError):
                self._files[name].store(value, about)
