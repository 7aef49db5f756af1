"""Each file's facts and links, as they are in the store. `_incremental.py` keeps them current."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property

import msgspec
from msgspec import Struct

from ..schemas._graph_types import NodeDict
from ..storage._store import DamagedStoreError, Draft, unsealed
from ..storage._versions import analysis_version
from ._extraction import Extract
from ._facts.model import FileFacts, decode_facts
from ._linker.chunks import Imports, Linked, LinkedChunk
from ._linker.links import FileLinks
from ._linker.project import Surface
from ._linker.questions import CONTENT, LACKS, Question

_ON_A_FILE = f"kind IN ('{CONTENT}', '{LACKS}')"
# Large values have tables of their own, so that reading one column of every file stays quick.
_TABLES = {
    "sources": """CREATE TABLE sources (
        path TEXT PRIMARY KEY, digest, size, surface, problems, checksum, imports, questions
    ) WITHOUT ROWID""",
    "extracts": "CREATE TABLE extracts (path TEXT UNIQUE, nodes, facts)",
    "fingerprints": "CREATE TABLE fingerprints (path TEXT UNIQUE, fingerprint)",
    "linked": "CREATE TABLE linked (path TEXT UNIQUE, links)",
    "questions": f"""
        CREATE TABLE questions (id INTEGER PRIMARY KEY, kind, language, first, second, answer);
        CREATE INDEX questions_by_file ON questions (first) WHERE {_ON_A_FILE}""",
}
_LINKS = msgspec.msgpack.Decoder(FileLinks)
_SURFACE = msgspec.msgpack.Decoder(Surface)
_IMPORTS = msgspec.msgpack.Decoder(Imports)

Asked = tuple[int, Question, bytes]
"""A question's id, the question, and the answer that links rest on."""


class State(Struct):
    """What is true of the analysis as a whole."""

    version: str = ""
    revision: bytes = b""
    """New with every change."""
    folder_name: bytes = b""
    manifests: set[str] = set()
    """The files that import rules have read to answer questions."""
    manifest_problems: dict[str, str] = {}
    settled: bool = False
    """Whether the manifests were, when read, what their digests say."""


class Analysis:
    """Everything known about a project's files. Mappings and lists are in path order."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        # Many files have the same surface, and an update reads each before and after.
        self._surface = cache(lambda encoded: _SURFACE.decode(unsealed(encoded)))
        self.state = draft.about("analysis", State, State())
        self.problem = draft.problem
        """Why nothing could be reused, in words that complete "the cache is …"."""
        if self.state.version != analysis_version():
            self.problem = self.problem or (
                "from another version of Insight" if self.state.version else "missing"
            )
            self.clear()

    def clear(self) -> None:
        self.draft.expect_much()
        self.draft.reset(_TABLES)
        self.state = State(analysis_version())

    @cached_property
    def digests(self) -> dict[str, str]:
        return dict(self.draft.run("SELECT path, digest FROM sources"))

    @cached_property
    def surfaces(self) -> dict[str, Surface]:
        """Only the files that a language reads have one, and those are the ones that are linked."""
        rows = self.draft.run("SELECT path, surface FROM sources WHERE surface NOT NULL")
        return {path: self._surface(surface) for path, surface in rows}

    def facts(self, path: str) -> FileFacts:
        return decode_facts(self.encoded_facts(path))

    def links(self, path: str) -> FileLinks:
        return decode_links(self.encoded_links(path))

    def nodes(self, path: str) -> list[NodeDict]:
        """The file's node, then its definitions' nodes."""
        return msgspec.msgpack.decode(self.encoded_nodes(path))

    def encoded_facts(self, path: str) -> memoryview:
        return self._value("facts", "extracts", path)

    def encoded_nodes(self, path: str) -> memoryview:
        return self._value("nodes", "extracts", path)

    def encoded_links(self, path: str) -> memoryview:
        """Empty for a file that is not linked."""
        found = self.draft.run("SELECT links FROM linked WHERE path = ?", path)
        return unsealed(found[0][0]) if found else memoryview(b"")

    def fingerprint(self, path: str) -> memoryview:
        """As JSON."""
        return self._value("fingerprint", "fingerprints", path)

    def fingerprints(self) -> Iterator[tuple[str, memoryview]]:
        rows = self.draft.each("SELECT path, fingerprint FROM fingerprints ORDER BY path")
        return ((path, unsealed(fingerprint)) for path, fingerprint in rows)

    def sizes(self) -> dict[str, int]:
        """The length of each file's encoded facts, which is a measure of the work in it."""
        return dict(self.draft.run("SELECT path, size FROM sources"))

    def stamps(self) -> dict[str, str]:
        """For each file, a text that changes whenever its facts or its links do."""
        return dict(self.draft.run("SELECT path, digest || ifnull(checksum, '') FROM sources"))

    def imports(self) -> dict[str, Imports]:
        rows = self.draft.run("SELECT path, imports FROM sources WHERE imports NOT NULL")
        return {path: _IMPORTS.decode(unsealed(imports)) for path, imports in rows}

    def problems(self) -> set[tuple[str, str]]:
        """The files and manifests that could not be read in full, with the reasons."""
        rows = self.draft.run("SELECT path, problems FROM sources WHERE problems NOT NULL")
        found = {
            (path, why) for path, each in rows for why in msgspec.msgpack.decode(unsealed(each))
        }
        return found | self.state.manifest_problems.items()

    def questions(self, kinds: Iterable[str] = (), about: Iterable[str] = ()) -> Iterator[Asked]:
        """Those of these kinds, and those on the content of these files. With neither, all."""
        query = "SELECT * FROM questions"
        rows = [self.draft.run(f"{query} WHERE kind = ?", kind) for kind in kinds]
        on_file = f"{query} WHERE {_ON_A_FILE} AND first = ?"
        rows += [self.draft.run(on_file, path) for path in about]
        for found in rows or [self.draft.each(query)]:
            yield from ((row[0], row[1:5], row[5]) for row in found)

    def askers(self) -> Iterator[tuple[str, memoryview]]:
        """Each linked file, with the ids of the questions that its links rest on."""
        rows = self.draft.each("SELECT path, questions FROM sources WHERE questions NOT NULL")
        return ((path, unsealed(ids).cast("q")) for path, ids in rows)

    def put_extracts(self, extracts: Mapping[str, Extract]) -> None:
        """Replace these files' facts. Their old links stay until `put_links`."""
        put, each = self.draft.run_for, extracts.items()
        put(
            "REPLACE INTO sources (path, digest, size, surface, problems) VALUES (?, ?, ?, ?, ?)",
            [(path, e.digest, len(e.facts), e.surface, e.problems) for path, e in each],
        )
        put(
            "REPLACE INTO extracts VALUES (?, ?, ?)", [(path, e.nodes, e.facts) for path, e in each]
        )
        put("REPLACE INTO fingerprints VALUES (?, ?)", [(path, e.fingerprint) for path, e in each])
        put("DELETE FROM linked WHERE path = ?", [(path,) for path, e in each if not e.surface])
        self._forget()

    def put_links(self, chunk: LinkedChunk) -> None:
        linked: Iterable[tuple[str, Linked]] = chunk.linked.items()
        self.draft.run_for(
            "UPDATE sources SET checksum = ?, imports = ?, questions = ? WHERE path = ?",
            [(each.checksum, each.imports, each.questions, path) for path, each in linked],
        )
        self.draft.run_for("REPLACE INTO linked VALUES (?, ?)", [(p, e.links) for p, e in linked])
        self.put_answers(chunk.asked)
        self.state.manifests |= chunk.manifests
        self.state.manifest_problems |= chunk.problems

    def put_answers(self, asked: Iterable[Asked]) -> None:
        rows = [(id, *question, answer) for id, question, answer in asked]
        self.draft.run_for("REPLACE INTO questions VALUES (?, ?, ?, ?, ?, ?)", rows)

    def remove(self, paths: Iterable[str]) -> None:
        rows = [(path,) for path in paths]
        for table in ("sources", "extracts", "fingerprints", "linked"):
            self.draft.run_for(f"DELETE FROM {table} WHERE path = ?", rows)
        self._forget()

    def remove_questions(self, ids: Iterable[int]) -> None:
        self.draft.run_for("DELETE FROM questions WHERE id = ?", [(id,) for id in ids])

    def _forget(self) -> None:
        for name in ("digests", "surfaces"):
            self.__dict__.pop(name, None)

    def _value(self, column: str, table: str, path: str) -> memoryview:
        if not (found := self.draft.run(f"SELECT {column} FROM {table} WHERE path = ?", path)):
            raise DamagedStoreError
        return unsealed(found[0][0])


def decode_links(encoded: memoryview) -> FileLinks:
    return _LINKS.decode(encoded) if encoded else FileLinks()
