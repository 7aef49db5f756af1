"""The index's file, and the check that it is whole and was made here before SQLite sees it."""

import os
import sqlite3
import struct
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ...storage._digests import code_version, digest_of
from ...storage._output import OutputFolder

INDEX_NAME = "index.sqlite"
BUSY_SECONDS = 30

# From SQLite's header: page size, page count, user version and application id.
_HEADER = struct.Struct(">16xH10xI28xi4xi")


@dataclass(frozen=True)
class IndexFile:
    output: OutputFolder
    name: str = INDEX_NAME

    @property
    def path(self) -> Path:
        return self.output.cache / self.name

    def open(self, *, writable: bool = False) -> sqlite3.Connection | None:
        """Connect, unless the file is missing, cut short, or from another folder or version."""
        head = self.output.read(self.path, _HEADER.size) or b""
        with suppress(OSError, struct.error, sqlite3.Error):
            page_size, pages, *seal = _HEADER.unpack(head)
            if tuple(seal) == self._seal() and page_size * pages <= self.path.lstat().st_size:
                return connect(f"{self.path.as_uri()}?mode={'rw' if writable else 'ro'}")
        return None

    def create(self) -> sqlite3.Connection:
        """An empty database with no journal, for a file that nobody reads until it is moved."""
        self.remove()
        connection = connect(self.path.as_uri())
        user_version, application_id = self._seal()
        connection.executescript(
            f"PRAGMA page_size = 16384; PRAGMA journal_mode = OFF;"
            f"PRAGMA user_version = {user_version}; PRAGMA application_id = {application_id};"
        )
        return connection

    def move_to(self, other: "IndexFile") -> None:
        other._remove_journals()
        self.path.replace(other.path)

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)
        self._remove_journals()

    def _remove_journals(self) -> None:
        # SQLite would apply another database's journal to this one.
        for ending in ("-journal", "-wal", "-shm"):
            self.path.with_name(self.name + ending).unlink(missing_ok=True)

    def _seal(self) -> tuple[int, int]:
        # An index that came with a repository must not be able to pass for one made here.
        here = os.fsencode(self.output.path), self.output.cache.stat().st_ino
        seal = digest_of(code_version("knowledge/_index"), *here)
        return struct.unpack_from(">ii", bytes.fromhex(seal))


def connect(uri: str) -> sqlite3.Connection:
    connection = sqlite3.connect(
        uri, uri=True, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
    )
    connection.execute("PRAGMA synchronous = OFF")
    connection.execute("PRAGMA trusted_schema = OFF")
    connection.execute("PRAGMA cache_size = -32000")
    return connection
