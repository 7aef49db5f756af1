"""Cache files that know when they cannot be used.

A cache is MessagePack, never pickle, behind one line that says which code and which folder made
it, what it is about, and its length and checksum.
"""

import os
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from .._system.files import inode
from ._atomic import write_atomic
from ._digests import digest_of
from ._output import OutputFolder

T = TypeVar("T")

_MAX_HEADER = 256


class UnusableCacheError(Exception):
    """Its message completes "the cache is …"."""


@dataclass(frozen=True)
class CacheFile(Generic[T]):
    output: OutputFolder
    name: str
    shape: type[T]
    version: str

    @property
    def path(self) -> Path:
        return self.output.cache / f"{self.name}.msgpack"

    def store(self, value: T, about: str = "-") -> None:
        body = msgspec.msgpack.encode(value)
        header = f"{self.version} {self._owner()} {about} {len(body)} {zlib.crc32(body)}\n"
        write_atomic(self.path, header.encode() + body, durable=False)

    def about(self) -> str:
        """What the cache was stored about, going by its header alone."""
        head = self.output.read(self.path, _MAX_HEADER)
        return self._check(head, self.path.lstat().st_size if head else 0)[0]

    def load(self) -> T:
        return self.read()[1]

    def read(self) -> tuple[str, T]:
        """What the cache is about, and its value."""
        data = self.output.read(self.path)
        about, start, checksum = self._check(data, len(data or b""))
        body = memoryview(data or b"")[start:]
        try:
            if str(zlib.crc32(body)) == checksum:
                return about, msgspec.msgpack.decode(body, type=self.shape)
        except msgspec.DecodeError:
            pass
        raise UnusableCacheError("damaged")

    def _owner(self) -> str:
        # A cache that came with a repository must not be able to pass for one made here.
        return digest_of(os.fsencode(self.output.path), inode(self.output.cache.stat()))[:32]

    def _check(self, head: bytes | None, size: int) -> tuple[str, int, str]:
        if head is None:
            raise UnusableCacheError("missing")
        line = head[:_MAX_HEADER].partition(b"\n")[0]
        fields = line.decode("ascii", "replace").split(" ")
        if len(fields) != 5 or fields[3] != str(size - len(line) - 1):
            raise UnusableCacheError("damaged")
        if fields[0] != self.version:
            raise UnusableCacheError("from another version of Insight")
        if fields[1] != self._owner():
            raise UnusableCacheError("from another folder")
        return fields[2], len(line) + 1, fields[4]
