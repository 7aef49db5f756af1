"""The store: one SQLite file in `cache/`, whose rows each belong to a file of the project.

It holds facts and links (`analysis/_analysis.py`), and the graph's lines and the query index
(`knowledge/_index`). It is a cache, so deleting it costs only time.

A small change is one transaction. A large one is made in a second file, which then takes the
store's place. Either way a reader sees all of it or none, and is not kept waiting. SQLite's
write-ahead log would do the same, but does not work on network folders.

Windows cannot replace a store that a reader has open. There the second file is copied into it, in
one transaction that readers wait for.
"""

import os
import sqlite3
import struct
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from .._system.files import OPEN_FILES_STAY, inode, replace_file
from ..schemas._errors import InsightError, TemporaryError
from ._digests import code_version, digest_of
from ._output import OutputFolder

T = TypeVar("T")

STORE_NAME, STAGED_NAME = "store.sqlite", "store.staged"
BUSY_SECONDS = 30

# Long enough for a query to end. The dashboard and the MCP server keep the store open.
_BRIEF_SECONDS = 0.2
# From SQLite's header: page size, page count, user version and application id.
_HEADER = struct.Struct(">16xH10xI28xi4xi")
# A transaction that changes more pages than this writes them out early, and readers then wait.
_PAGES_HELD = 4000
# The CRC-32 of any data that ends in its own.
_CRC_WITH_ITSELF = 0x2144DF1C
_EARLIER_CACHES = (
    "index.sqlite",
    "analysis.msgpack",
    "analysis-changes.msgpack",
    "tallies.msgpack",
)


class DamagedStoreError(InsightError):
    def __init__(self) -> None:
        super().__init__("The cache is damaged. Run `insight build --full` to make it again.")


def sealed(data: bytes) -> bytes:
    """The data with its checksum. SQLite notices a damaged table, but not a damaged value."""
    return data + zlib.crc32(data).to_bytes(4, "little")


def unsealed(value: bytes) -> memoryview:
    """The data that was sealed. Raises DamagedStoreError if its checksum is wrong."""
    if type(value) is not bytes or zlib.crc32(value) != _CRC_WITH_ITSELF:
        raise DamagedStoreError
    return memoryview(value)[:-4]


@dataclass(frozen=True)
class StoreFile:
    output: OutputFolder
    name: str = STORE_NAME

    @property
    def path(self) -> Path:
        return self.output.cache / self.name

    def problem(self) -> str:
        """Why SQLite must not see the file, in words that complete "the cache is …", if so."""
        head = self.output.read(self.path, _HEADER.size)
        if head is None:
            return "missing"
        with suppress(OSError, struct.error):
            page_size, pages, *seal = _HEADER.unpack(head)
            if head.startswith(b"SQLite") and page_size * pages <= self.path.lstat().st_size:
                version, folder = (
                    ours == its for ours, its in zip(self._seal(), seal, strict=True)
                )
                if not version:
                    return "from another version of Insight"
                return "" if folder else "from another folder"
        return "damaged"

    def open(self) -> sqlite3.Connection | None:
        """Connect, unless there is a `problem`. It may write, if only to undo a killed change."""
        with suppress(sqlite3.Error):
            return None if self.problem() else connect(f"{database_uri(self.path)}?mode=rw")
        return None

    def create(self, source: sqlite3.Connection | None = None) -> sqlite3.Connection:
        """Replace the file with an empty store, or with a copy of `source`."""
        self.remove()
        connection = _filled(connect(database_uri(self.path)), source)
        version, folder = self._seal()
        connection.executescript(f"PRAGMA user_version={version}; PRAGMA application_id={folder}")
        return connection

    def move_to(self, other: "StoreFile") -> None:
        try:
            other._remove_journals()
            replace_file(self.path, other.path, _BRIEF_SECONDS)
        except PermissionError:
            if not OPEN_FILES_STAY:
                raise
            if not self._copy_into(other):
                replace_file(self.path, other.path)
        for name in _EARLIER_CACHES:
            (self.output.cache / name).unlink(missing_ok=True)

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)
        self._remove_journals()

    def _copy_into(self, other: "StoreFile") -> bool:
        """Overwrite a store that may be open, and remove this one. False if SQLite cannot."""
        if (target := other.open()) is None:
            return False
        try:
            with closing(target), closing(connect(database_uri(self.path))) as source:
                source.backup(target, progress=_give_up_if_busy)
        except sqlite3.Error:
            return False
        self.remove()
        return True

    def _remove_journals(self) -> None:
        # SQLite would apply another database's journal to this one.
        for ending in ("-journal", "-wal", "-shm"):
            self.path.with_name(self.name + ending).unlink(missing_ok=True)

    def _seal(self) -> tuple[int, int]:
        # A store that came with a repository must not be able to pass for one made here.
        here = digest_of(os.fsencode(self.output.path), inode(self.output.cache.stat()))
        version = code_version("knowledge/_index", "analysis/_terms")
        return struct.unpack(">ii", bytes.fromhex(version[:8] + here[:8]))


class Draft:
    """The store with a change under way, which nobody else sees until `commit`.

    The caller holds the output folder's lock, unless the draft is `private`: a temporary copy.
    One that is `afresh` starts empty, and any other from where the last change got to.
    """

    def __init__(self, output: OutputFolder, *, afresh: bool, private: bool = False) -> None:
        self._store, self._staged = StoreFile(output), StoreFile(output, STAGED_NAME)
        self.is_resumed = not (afresh or private or self._staged.problem())
        self._is_staged, self._is_worth_keeping = False, self.is_resumed
        self.problem = "" if afresh or self.is_resumed else self._store.problem()
        """Why the draft had to start empty, if it did."""
        with self.guarded():
            found = None if afresh else (self._staged if self.is_resumed else self._store).open()
            if private:
                self.db = _filled(connect(""), found)
                if found:
                    found.close()
            else:
                self._is_staged = self.is_resumed or not found
                self.db = found or self._staged.create()
            self.db.execute("BEGIN IMMEDIATE")
        self._may_stage = not (private or self._is_staged)

    def expect_much(self) -> None:
        """Go on in a copy, as the change will be large or slow. Call it before any write."""
        if self._may_stage:
            with self.guarded(), closing(self.db) as store:
                store.rollback()
                self.db = self._staged.create(store)
                self.db.execute("BEGIN IMMEDIATE")
            self._is_staged, self._may_stage = True, False

    def checkpoint(self) -> None:
        """Keep a large change as far as it has got, for the next draft to resume."""
        if self._is_staged:
            self.run("COMMIT")
            self.run("BEGIN IMMEDIATE")
            self._is_worth_keeping = True

    def commit(self) -> None:
        """Show the change to readers. What is written afterwards shows at once."""
        self.run("COMMIT")
        if self._is_staged:
            with self.guarded():
                self.db.close()
                self._staged.move_to(self._store)
                self.db = connect(f"{database_uri(self._store.path)}?mode=rw")
        self._is_staged = self._may_stage = False

    def replace_store(self) -> None:
        """Make a private draft the store. The caller now holds the lock."""
        self.run("COMMIT")
        with self.guarded():
            self._staged.create(self.db).close()
            self._staged.move_to(self._store)

    def close(self) -> None:
        """Undo whatever has not been committed or checkpointed."""
        self.db.close()
        if self._is_staged and not self._is_worth_keeping:
            with suppress(OSError):
                self._staged.remove()

    def run(self, statement: str, *values: object) -> list[Any]:
        try:
            return self.db.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise self._failure(error) from error

    def each(self, query: str, *values: object) -> Iterator[Any]:
        with self.guarded():
            yield from self.db.execute(query, values)

    def run_for(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        with self.guarded():
            self.db.executemany(statement, rows)

    def insert(self, table: str, width: int, values: Sequence[object]) -> None:
        """Insert rows that are given end to end. Many to a statement are twice as fast as one."""
        row, done = f"({','.join('?' * width)})", 0
        for count in (256, 32, 4, 1):
            while len(values) - done >= count * width:
                statement = f"INSERT INTO {table} VALUES {','.join([row] * count)}"
                self.run(statement, *values[done : (done := done + count * width)])

    def about(self, name: str, shape: type[T], default: T) -> T:
        with self.guarded():
            return read_about(self.db, name, shape, default)

    def set_about(self, **values: object) -> None:
        rows = [(name, sealed(msgspec.msgpack.encode(value))) for name, value in values.items()]
        self.run_for("REPLACE INTO about VALUES (?, ?)", rows)

    def reset(self, tables: dict[str, str]) -> None:
        """Make these tables anew. Each is given as the statements that create it."""
        for name, statements in tables.items():
            for statement in chain([f"DROP TABLE IF EXISTS {name}"], statements.split(";")):
                self.run(statement)

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Turn a failure of SQLite or of the disk into an error that says what to do."""
        try:
            yield
        except (sqlite3.Error, msgspec.DecodeError, OSError) as error:
            raise self._failure(error) from error

    def _failure(self, error: Exception) -> InsightError:
        path = self._store.path
        name = (
            "SQLITE_IOERR" if isinstance(error, OSError) else getattr(error, "sqlite_errorname", "")
        )
        if OPEN_FILES_STAY and isinstance(error, PermissionError):
            return TemporaryError(
                f"Cannot replace {path}. Stop any `insight view` or `insight mcp` that has it "
                "open, or make its folder writable. Then run again."
            )
        if name.startswith(("SQLITE_BUSY", "SQLITE_IOERR_LOCK", "SQLITE_IOERR_RDLOCK")):
            return TemporaryError(
                f"Cannot lock {path}. Stop whatever is reading it, or if it is on a network "
                "folder, mount that with locks turned on. Then run again."
            )
        if name.startswith(("SQLITE_IOERR", "SQLITE_FULL", "SQLITE_READONLY", "SQLITE_CANTOPEN")):
            cause = getattr(error, "strerror", None) or error
            return TemporaryError(
                f"Cannot write {path}: {cause}. Free some disk space, or make its folder "
                "writable, and run again."
            )
        return DamagedStoreError()


def discard_store(output: OutputFolder) -> None:
    """Delete a damaged store, with any change to it. The caller holds the folder's lock."""
    for name in (STAGED_NAME, STORE_NAME):
        with suppress(OSError):
            StoreFile(output, name).remove()


def read_about(connection: sqlite3.Connection, name: str, shape: type[T], default: T) -> T:
    """One of the values that are about the whole project."""
    row = connection.execute("SELECT value FROM about WHERE name = ?", (name,)).fetchone()
    return msgspec.msgpack.decode(unsealed(row[0]), type=shape) if row else default


def database_uri(path: Path) -> str:
    """A file's URI for SQLite, which wants the server of a Windows share as part of the path."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def connect(uri: str) -> sqlite3.Connection:
    connection = sqlite3.connect(
        uri, uri=True, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
    )
    connection.execute("PRAGMA synchronous = NORMAL")
    connection.execute("PRAGMA trusted_schema = OFF")
    connection.execute("PRAGMA cache_size = -16000")
    connection.execute(f"PRAGMA cache_spill = {_PAGES_HELD}")
    return connection


def _give_up_if_busy(status: int, *_: int) -> None:
    # SQLite has waited already, and Python would try again for ever.
    if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        raise sqlite3.OperationalError("database is locked")


def _filled(
    connection: sqlite3.Connection, source: sqlite3.Connection | None
) -> sqlite3.Connection:
    connection.execute("PRAGMA page_size = 8192")
    if source:
        source.backup(connection)
    else:
        connection.execute("CREATE TABLE about (name TEXT PRIMARY KEY, value BLOB)")
    return connection
