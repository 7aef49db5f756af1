"""Writes each file's rows. A first write is an update with nothing to keep."""

from collections.abc import Collection, Iterable
from typing import Any

import msgspec

from ...storage._store import Draft
from .rows import (
    DECLARED_WIDTH,
    LINK_WIDTH,
    NODE_WIDTH,
    SITE_WIDTH,
    SLOT_BITS,
    UNMATCHED_WIDTH,
    WORDS_WIDTH,
    Details,
    FileRows,
)
from .terms import COLUMNS, TOKENIZER, searchable

_TABLES = {
    "files": """CREATE TABLE files (
        key INTEGER PRIMARY KEY, path TEXT UNIQUE, stamp, digest, purpose, provenance, prose
    )""",
    "nodes": """CREATE TABLE nodes (
        key INTEGER PRIMARY KEY, id TEXT, type, name TEXT COLLATE NOCASE, qualified,
        first, last, summary, is_test, file INTEGER, parameters, details
    )""",
    "links": """CREATE TABLE links (
        slot INTEGER PRIMARY KEY, kind, source INTEGER, target INTEGER, how, lines
    )""",
    "unresolved": """CREATE TABLE unresolved (
        slot INTEGER PRIMARY KEY, name TEXT, source INTEGER, line, receiver
    )""",
    "unmatched": """CREATE TABLE unmatched (
        slot INTEGER PRIMARY KEY, kind, name, source INTEGER, line, candidates
    )""",
    "declared": """CREATE TABLE declared (
        slot INTEGER PRIMARY KEY, type, name TEXT COLLATE NOCASE, qualified, first, last,
        line, name_column, parent INTEGER, doc
    )""",
    "marks": "CREATE TABLE marks (file INTEGER PRIMARY KEY, marks)",
    "uses": "CREATE TABLE uses (file INTEGER PRIMARY KEY, uses, referents)",
    "words": f"""CREATE VIRTUAL TABLE words USING fts5(
        {", ".join(COLUMNS)}, content='', detail=column, columnsize=0, tokenize='{TOKENIZER}'
    ); INSERT INTO words (words, rank) VALUES ('hashsize', 16000000)""",
    "vocabulary": "CREATE VIRTUAL TABLE vocabulary USING fts5vocab(words, row)",
    "lines": "CREATE TABLE lines (file INTEGER, section INTEGER, block TEXT, count, text)",
    "tallies": "CREATE TABLE tallies (file INTEGER PRIMARY KEY, first_id, tally)",
}
_INDEXES = (
    "nodes_by_id ON nodes (id)",
    "nodes_by_name ON nodes (name)",
    "nodes_by_file ON nodes (file)",
    "links_by_source ON links (source)",
    "links_by_target ON links (target)",
    "unresolved_by_name ON unresolved (name)",
    "declared_by_name ON declared (name)",
    "lines_by_block ON lines (section, block)",
    "lines_by_file ON lines (file, section)",
)
_WORDS = f"words (rowid, {', '.join(COLUMNS)})"
_UNSAY = (
    f"INSERT INTO words (words, rowid, {', '.join(COLUMNS)}) VALUES ('delete', ?, ?, ?, ?, ?, ?)"
)
_decode_details = msgspec.msgpack.Decoder(Details).decode


class _Keys(dict[str, int]):
    """Each id's key. A node that outlives an edit keeps its key, and so the links that reach it."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._last = draft.run("SELECT max(key) FROM nodes")[0][0] or 0
        self._is_first_write = not self._last

    def __missing__(self, id: str) -> int:
        query = "SELECT key FROM nodes WHERE id = ?"
        if self._is_first_write or not (found := self._draft.run(query, id)):
            self._last += 1
            found = [(self._last,)]
        self[id] = found[0][0]
        return found[0][0]


class Writer:
    """Call `remove`, `reserve`, `add` for each file, and `finish`, in that order."""

    def __init__(self, draft: Draft, *, afresh: bool) -> None:
        self._draft = draft
        if afresh:
            draft.reset(_TABLES)
        self._keys = _Keys(draft)
        self._gone: set[int] = set()

    def remove(self, paths: Collection[str]) -> None:
        run = self._draft.run
        for path in sorted(paths):
            for (file,) in run("SELECT key FROM files WHERE path = ?", path):
                with self._draft.guarded():
                    self._remove_nodes(file, path)
                run("DELETE FROM files WHERE key = ?", file)
                for table in ("lines", "tallies", "marks", "uses"):
                    run(f"DELETE FROM {table} WHERE file = ?", file)
                slots = file << SLOT_BITS, (file + 1) << SLOT_BITS
                for table in ("links", "unresolved", "unmatched", "declared"):
                    run(f"DELETE FROM {table} WHERE slot >= ? AND slot < ?", *slots)

    def reserve(self, ids: Iterable[str]) -> None:
        """Number the nodes in the order that they will be added, and not as links first name them.

        The full-text table starts a new segment whenever a row id fails to rise.
        """
        for id in ids:
            self._keys[id]

    def add(self, rows: FileRows, stamp: str, prose: bytes | None = None) -> None:
        draft, key_of = self._draft, self._keys.__getitem__
        values = rows.path, stamp, rows.digest, rows.purpose, rows.provenance, prose
        draft.run("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?)", *values)
        [(file,)] = draft.run("SELECT last_insert_rowid()")
        nodes, words, links, sites = rows.nodes, rows.words, rows.links, rows.sites
        keys = nodes[::NODE_WIDTH] = words[::WORDS_WIDTH] = list(map(key_of, rows.ids))
        nodes[9::NODE_WIDTH] = [file] * len(keys)
        self._gone.difference_update(keys)
        draft.insert("nodes", NODE_WIDTH, nodes)
        draft.insert(_WORDS, WORDS_WIDTH, words)
        for table, width, values, ends in (
            ("links", LINK_WIDTH, links, (2, 3)),
            ("unresolved", SITE_WIDTH, sites, (2,)),
            ("unmatched", UNMATCHED_WIDTH, rows.unmatched, (3,)),
            ("declared", DECLARED_WIDTH, rows.declared, (8,)),
        ):
            values[::width] = range(file << SLOT_BITS, (file << SLOT_BITS) + len(values) // width)
            for end in ends:
                values[end::width] = map(key_of, values[end::width])
            draft.insert(table, width, values)
        blocks: list[Any] = [(file, *block) for block in rows.blocks]
        draft.run_for("INSERT INTO lines VALUES (?, ?, ?, ?, ?)", blocks)
        if rows.uses:
            draft.run("INSERT INTO marks VALUES (?, ?)", file, rows.uses[0])
            draft.run("INSERT INTO uses VALUES (?, ?, ?)", file, *rows.uses[1:])
        if rows.tally:
            draft.run("INSERT INTO tallies VALUES (?, ?, ?)", file, *rows.tally)

    def finish(self, version: str) -> None:
        """`version` is that of the code which made the rows, or empty if they have no lines."""
        self._draft.set_about(rows=version)
        for index in _INDEXES:
            self._draft.run(f"CREATE INDEX IF NOT EXISTS {index}")
        gone = [(key,) for key in self._gone]
        self._draft.run_for("DELETE FROM links WHERE source = ?1 OR target = ?1", gone)

    def _remove_nodes(self, file: int, path: str) -> None:
        query = "SELECT key, id, name, qualified, summary, details FROM nodes WHERE file = ?"
        for key, id, name, qualified, summary, details in self._draft.run(query, file):
            self._keys[id] = key
            self._gone.add(key)
            text = searchable(name, qualified, path, summary, _decode_details(details))
            self._draft.run(_UNSAY, key, *text)
        self._draft.run("DELETE FROM nodes WHERE file = ?", file)
