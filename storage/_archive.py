"""The archive: the prose that a project's graphs have had, on any branch.

A graph holds prose only for what is checked out. The archive holds the rest too, as versions under
a key, so that it returns with its files. Values stay encoded until they are wanted, and one that
does not fit its shape is passed over, since an archive may come from another machine.
"""

import time
from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from ._cache import CacheFile, UnusableCacheError
from ._output import OutputFolder

T = TypeVar("T")

MAX_VERSIONS = 16
MAX_BYTES = 128 << 20
NOTE = "~"
"""Starts the keys of bookkeeping, which nobody paid for."""
# Not a digest of the code, as other caches have: an upgrade must not throw prose away.
_FORMAT = "1"
_VERSION_BYTES = 48


class Version(msgspec.Struct, array_like=True):
    of: str
    """A digest of what is described."""
    by: str
    """A digest of the prompt, model, depth and language."""
    data: bytes
    used: int = 0
    """When it last became its key's current version, in microseconds."""


Versions = dict[str, list[Version]]
"""By key, the oldest first."""


def archive_path(output: OutputFolder, kind: str) -> Path:
    return _file(output, kind).path


class Archive:
    """The caller holds the output folder's lock, unless it only reads."""

    def __init__(self, output: OutputFolder, kind: str, *, fresh: bool) -> None:
        """A `fresh` archive starts empty, and replaces the saved one."""
        self.versions: Versions = {}
        self.problem = ""
        """Why the saved archive could not be used. It completes "the archive is …"."""
        self.has_news = False
        """Whether `merge` has brought something that a graph may lack."""
        self._file = _file(output, kind)
        self._is_changed = fresh
        self._in_use: set[str] = set()
        self._preferred: set[str] = set()
        self._now = time.time_ns() // 1000
        if not fresh and self._file.path.exists():
            try:
                self.versions = self._file.load()
            except UnusableCacheError as error:
                self.problem, self._is_changed = str(error), True

    def keep(
        self,
        key: str,
        of: str,
        by: str,
        value: T,
        combine: Callable[[T, T], T] | None = None,
        *,
        carried: bool = False,
    ) -> None:
        """Make this the key's current version. `combine` joins an earlier copy of it, and it.

        What was `carried` from the saved graph gives way to what a merge has preferred.
        """
        versions = self.versions.setdefault(key, [])
        same = _find(versions, of, by)
        data = msgspec.msgpack.encode(value)
        if carried and key in self._preferred:
            if same is None:
                versions.insert(-1, Version(of, by, data, versions[-1].used - 1))
            return
        if not carried:
            self._in_use.add(key)
        if same and combine and data != same.data and (old := _decode(same, type(value))):
            data = msgspec.msgpack.encode(combine(old, value))
        if not (same is not None and same is versions[-1] and same.data == data):
            self._put_last(versions, Version(of, by, data))

    def find(self, key: str, of: str, by: str, shape: type[T]) -> T | None:
        version = _find(self.versions.get(key, []), of, by)
        return version and _decode(version, shape)

    def ranked(
        self, key: str, shape: type[T], rank: Callable[[Version], tuple[bool, ...]] = lambda _: ()
    ) -> Iterator[T]:
        """The key's values, the highest rank first, and then the latest."""
        for version in sorted(self.versions.get(key, []), key=rank)[::-1]:
            if (value := _decode(version, shape)) is not None:
                yield value

    def best(self, key: str, shape: type[T], of: str, recipes: Container[str]) -> T | None:
        """The latest value of this content by one of `recipes`, or else by any, or else of any."""
        values = self.ranked(key, shape, lambda v: (v.of == of, v.of == of and v.by in recipes))
        return next(values, None)

    def merge(self, theirs: Versions, *, prefer: bool = False) -> None:
        """Add another archive's versions. With `prefer`, its current ones become current here."""
        for key, offered in theirs.items():
            if not offered:
                continue
            versions = self.versions.setdefault(key, [])
            before = list(versions)
            for each in offered[-MAX_VERSIONS:]:
                same = _find(versions, each.of, each.by)
                # A date in the future would outrank whatever is written here.
                each.used = min(each.used, self._now)
                if same is None or (each.used > same.used and each.data != same.data):
                    if before and same is before[-1]:  # The saved graph has the older copy.
                        self._preferred.add(key)
                    versions[:] = [*(v for v in versions if v is not same), each]
            versions.sort(key=lambda version: version.used)
            if prefer:
                self._preferred.add(key)
                self._put_last(versions, msgspec.structs.replace(offered[-1]))
            if versions != before:
                self._is_changed = True
                self.has_news |= versions[-MAX_VERSIONS:] != before

    def save(self) -> int:
        """Write it if it has changed. Gives how many pieces of prose had to go, to make room."""
        if not self._is_changed:
            return 0
        dropped = self._trim()
        if self.versions:
            self._file.store(self.versions)
        else:
            self._file.path.unlink(missing_ok=True)
        self._is_changed = False
        return dropped

    def _put_last(self, versions: list[Version], new: Version) -> None:
        new.used = max(self._now, versions[-1].used + 1 if versions else 0)
        versions[:] = [*(v for v in versions if (v.of, v.by) != (new.of, new.by)), new]
        self._is_changed = True

    def _trim(self) -> int:
        """Drop the oldest, but never what the graph now holds."""
        dropped = 0
        for key, versions in self.versions.items():
            if (excess := len(versions) - MAX_VERSIONS) > 0:
                dropped += 0 if key.startswith(NOTE) else excess
                del versions[:excess]
        excess = sum(_size(k, v) for k, each in self.versions.items() for v in each) - MAX_BYTES
        if excess > 0:
            spare = [
                (version.used, key)
                for key, versions in self.versions.items()
                for version in (versions[:-1] if key in self._in_use else versions)
            ]
            for _, key in sorted(spare):
                excess -= _size(key, self.versions[key].pop(0))
                dropped += not key.startswith(NOTE)
                if excess <= 0:
                    break
            self.versions = {key: each for key, each in self.versions.items() if each}
        return dropped


def _file(output: OutputFolder, kind: str) -> CacheFile[Versions]:
    return CacheFile(output, f"{kind}-prose", Versions, _FORMAT)


def _find(versions: list[Version], of: str, by: str) -> Version | None:
    return next((each for each in versions if each.of == of and each.by == by), None)


def _decode(version: Version, shape: type[T]) -> T | None:
    with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return msgspec.msgpack.decode(version.data, type=shape)
    return None


def _size(key: str, version: Version) -> int:
    return len(key) + len(version.of) + len(version.by) + len(version.data) + _VERSION_BYTES
