"""Writes the index a file at a time. A first write is an update with nothing to keep."""

import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain

import msgspec

from .rows import SLOT_BITS, Details, Edge, NewFile, NewNode
from .terms import COLUMNS, TOKENIZER, columns_of

_TABLES = f"""
CREATE TABLE about (name TEXT PRIMARY KEY, value BLOB);
CREATE TABLE files (key INTEGER PRIMARY KEY, path TEXT UNIQUE, stamp, digest, purpose);
CREATE TABLE nodes (
    key INTEGER PRIMARY KEY, id TEXT, type, name TEXT COLLATE NOCASE, qualified,
    first, last, summary, is_test, file INTEGER, parameters, details
);
CREATE TABLE links (slot INTEGER PRIMARY KEY, kind, source INTEGER, target INTEGER, how, lines);
CREATE TABLE unresolved (slot INTEGER PRIMARY KEY, name TEXT, source INTEGER, line);
CREATE VIRTUAL TABLE words USING fts5(
    {", ".join(COLUMNS)}, content='', detail=column, columnsize=0, tokenize='{TOKENIZER}'
);
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(words, row);
INSERT INTO words (words, rank) VALUES ('hashsize', 33554432);
INSERT INTO files VALUES (0, NULL, '', '', '');
"""
_INDEXES = (
    "nodes_by_id ON nodes (id)",
    "nodes_by_name ON nodes (name)",
    "nodes_by_file ON nodes (file)",
    "links_by_source ON links (source)",
    "links_by_target ON links (target)",
    "unresolved_by_name ON unresolved (name)",
)
_WORDS = f"INSERT INTO words (words, rowid, {', '.join(COLUMNS)}) VALUES (?, ?, ?, ?, ?, ?, ?)"
_encode = msgspec.msgpack.Encoder().encode
_decode_details = msgspec.msgpack.Decoder(Details).decode


class _Keys(dict[str, int]):
    """Each id's key. A node that outlives an edit keeps its key, and so the links that reach it."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._last = connection.execute("SELECT max(key) FROM nodes").fetchone()[0] or 0
        self._is_first_write = not self._last

    def __missing__(self, id: str) -> int:
        query = "SELECT key FROM nodes WHERE id = ?"
        if self._is_first_write or not (row := self._connection.execute(query, (id,)).fetchone()):
            self._last += 1
            row = (self._last,)
        self[id] = row[0]
        return row[0]


class Writer:
    """One transaction, which `commit` ends."""

    def __init__(self, connection: sqlite3.Connection, *, is_new: bool = False) -> None:
        self._db = connection
        if is_new:
            connection.executescript(_TABLES)
        connection.execute("BEGIN IMMEDIATE")
        self._keys = _Keys(connection)

    def differing(self, stamps: Mapping[str, str]) -> list[str]:
        """The paths that are new, gone, or were written under another stamp."""
        held = dict(self._db.execute("SELECT path, stamp FROM files WHERE key"))
        return sorted(p for p in held.keys() | stamps.keys() if held.get(p) != stamps.get(p))

    def set_files(self, stamps: Mapping[str, str], rows_of: Callable[[str], NewFile]) -> None:
        """Hold exactly these files, asking for the rows of those whose stamp has changed."""
        differing = self.differing(stamps)
        removed = [key for path in differing for key in self._remove(path)]
        words: list[tuple[object, ...]] = []
        for path in differing:
            if path in stamps:
                self._add(path, stamps[path], rows_of(path), words)
        # The full-text table starts a new segment whenever a row id fails to rise.
        words.sort()
        self._db.executemany(_WORDS, words)
        gone = [(key,) for key in set(removed).difference(row[1] for row in words)]
        self._db.executemany("DELETE FROM links WHERE source = ?1 OR target = ?1", gone)
        for index in _INDEXES:
            self._db.execute(f"CREATE INDEX IF NOT EXISTS {index}")

    def set_edges(self, edges: Iterable[Edge]) -> None:
        """Hold exactly these edges besides the files' links."""
        held = {
            (kind, source, target): slot
            for slot, kind, source, target in self._db.execute(
                "SELECT slot, kind, s.id, t.id FROM links LEFT JOIN nodes s ON s.key = source "
                f"LEFT JOIN nodes t ON t.key = target WHERE slot < 1 << {SLOT_BITS}"
            )
        }
        wanted, keys = set(edges), self._keys
        taken = {held[edge] for edge in held.keys() & wanted}
        self._db.executemany(
            "DELETE FROM links WHERE slot = ?", [(slot,) for slot in set(held.values()) - taken]
        )
        free = (slot for slot in range(1 << SLOT_BITS) if slot not in taken)
        self._db.executemany(
            "INSERT INTO links VALUES (?, ?, ?, ?, '', x'90')",
            [(next(free), kind, keys[s], keys[t]) for kind, s, t in sorted(wanted - held.keys())],
        )

    def set_about(self, name: str, value: object) -> None:
        self._db.execute("REPLACE INTO about VALUES (?, ?)", (name, _encode(value)))

    def commit(self) -> None:
        self._db.execute("COMMIT")

    def _remove(self, path: str) -> list[int]:
        """Delete a file's rows, and give the keys that its nodes had."""
        db = self._db
        if not (found := db.execute("SELECT key FROM files WHERE path = ?", (path,)).fetchone()):
            return []
        nodes = db.execute(
            "SELECT key, id, name, qualified, summary, details FROM nodes WHERE file = ?", found
        ).fetchall()
        for key, id, name, qualified, summary, details in nodes:
            self._keys[id] = key
            text = _searchable(name, qualified, path, summary, _decode_details(details))
            db.execute(_WORDS, ("delete", key, *text))
        db.execute("DELETE FROM nodes WHERE file = ?", found)
        db.execute("DELETE FROM files WHERE key = ?", found)
        slots = (found[0] << SLOT_BITS, (found[0] + 1) << SLOT_BITS)
        for table in ("links", "unresolved"):
            db.execute(f"DELETE FROM {table} WHERE slot >= ? AND slot < ?", slots)
        return [row[0] for row in nodes]

    def _add(self, path: str, stamp: str, rows: NewFile, words: list[tuple[object, ...]]) -> None:
        keys = self._keys
        file = self._db.execute(
            "INSERT INTO files VALUES (NULL, ?, ?, ?, ?)", (path, stamp, rows.digest, rows.purpose)
        ).lastrowid
        assert file is not None
        self._insert("nodes", [_node_row(keys[node.id], file, node) for node in rows.nodes])
        words += [
            (None, keys[n.id], *_searchable(n.name, n.qualified, path, n.summary, n.details))
            for n in rows.nodes
        ]
        start = file << SLOT_BITS
        links = [
            (slot, kind, keys[source], keys[target], how, _encode(lines))
            for slot, (kind, source, target, how, lines) in enumerate(rows.links, start)
        ]
        self._insert("links", links)
        sites = enumerate(rows.unresolved, start)
        self._insert("unresolved", [(slot, name, keys[by], at) for slot, (name, by, at) in sites])

    def _insert(self, table: str, rows: Sequence[tuple[object, ...]]) -> None:
        """Insert many rows with each statement, which is twice as fast as one."""
        marks = f"({','.join('?' * len(rows[0]))})" if rows else ""
        done = 0
        for size in (64, 8, 1):
            while len(rows) - done >= size:
                values = list(chain.from_iterable(rows[done : done + size]))
                self._db.execute(f"INSERT INTO {table} VALUES {','.join([marks] * size)}", values)
                done += size


def _node_row(key: int, file: int, n: NewNode) -> tuple[object, ...]:
    return (
        key, n.id, n.type, n.name, n.qualified, n.first, n.last, n.summary, int(n.is_test), file,
        n.parameters, _encode(n.details),
    )  # fmt: skip


def _searchable(
    name: str, qualified: str, path: str, summary: str, details: Details
) -> tuple[str, ...]:
    # Derived tags only repeat the path, but a model's or another tool's say something new.
    is_ours = details.fields.get("summarySource") in ("doc", "derived")
    tags = "" if is_ours else " ".join(details.fields.get("tags", ()))
    return columns_of(name, qualified, path, summary, f"{details.doc} {tags}")
