"""Each file's facts and links, as they are in the store. `_incremental.py` keeps them current."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property

import msgspec
from msgspec import Struct

from ..schemas._graph_types import NodeDict
from ..storage._store import DamagedStoreError, Draft, sealed, unsealed
from ..storage._versions import analysis_version
from ._application.findings import Finding, Wrappers
from ._application.joined import Joined
from ._chunk_linker import Imports, Linked, LinkedChunk
from ._describe.nodes import describe_parts
from ._extraction import Extract
from ._facts.model import FileFacts, decode_facts
from ._linker.links import FileLinks
from ._linker.project import Surface
from ._linker.questions import OFFERING, ON_A_FILE, ON_AN_IMPORT, ON_EXTENSIONS, Question

# With `IN`, SQLite would build a table of these for each row that it adds to the index.
_ON_A_FILE = "({})".format(" OR ".join(f"kind = '{kind}'" for kind in ON_A_FILE))
_OFFERING = f"kind = '{OFFERING}'"
# Large values have tables of their own, so that reading one column of every file stays quick.
_TABLES = {
    "sources": """CREATE TABLE sources (
        path TEXT PRIMARY KEY, digest, size, surface, problems, checksum, imports
    ) WITHOUT ROWID""",
    "extracts": "CREATE TABLE extracts (path TEXT UNIQUE, nodes, facts)",
    "fingerprints": "CREATE TABLE fingerprints (path TEXT UNIQUE, fingerprint)",
    "texts": "CREATE TABLE texts (path TEXT UNIQUE, length, terms)",
    "linked": "CREATE TABLE linked (path TEXT UNIQUE, links)",
    "askers": "CREATE TABLE askers (path TEXT UNIQUE, questions)",
    "findings": "CREATE TABLE findings (path TEXT UNIQUE, findings)",
    "wrappers": "CREATE TABLE wrappers (path TEXT UNIQUE, wrappers)",
    "joined": "CREATE TABLE joined (path TEXT UNIQUE, checksum, joined)",
    "questions": f"""
        CREATE TABLE questions (id INTEGER PRIMARY KEY, kind, language, first, second, answer);
        CREATE INDEX questions_by_file ON questions (first) WHERE {_ON_A_FILE};
        CREATE INDEX offerings ON questions (id) WHERE {_OFFERING}""",
}
_LINKS = msgspec.msgpack.Decoder(FileLinks)
_SURFACE = msgspec.msgpack.Decoder(Surface)
_IMPORTS = msgspec.msgpack.Decoder(Imports)
_FINDINGS = msgspec.msgpack.Decoder(list[Finding])
_WRAPPERS = msgspec.msgpack.Decoder(Wrappers)
_JOINED = msgspec.msgpack.Decoder(Joined)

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
    joined: str = ""
    """A digest of what the join was last given."""


class Analysis:
    """Everything known about a project's files. Mappings and lists are in path order."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        # Many files have the same surface, and an update reads each before and after.
        self._surface = cache(lambda encoded: _SURFACE.decode(unsealed(encoded)))
        self.state = draft.about("analysis", State, State())
        self.problem = draft.problem
        """Why nothing could be reused, in words that complete "the cache is …"."""
        self.may_join_anew = False
        """Whether any file has come or gone, or has other findings or imports than it had."""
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
        """With those that the join has added."""
        links = decode_links(self.encoded_links(path))
        links.links += self.joined(path).links
        return links

    def joined(self, path: str) -> Joined:
        return decode_joined(self.encoded_joined(path))

    def all_joined(self) -> Iterator[tuple[str, Joined]]:
        rows = self.draft.run("SELECT path, joined FROM joined ORDER BY path")
        return ((path, decode_joined(unsealed(joined))) for path, joined in rows)

    def nodes(self, path: str) -> list[NodeDict]:
        """The file's node, then its definitions' nodes, then those that the join has made."""
        own = msgspec.msgpack.decode(self.encoded_nodes(path))
        return own + describe_parts(path, self.joined(path).parts)

    def encoded_facts(self, path: str) -> memoryview:
        return self._value("facts", "extracts", path)

    def encoded_nodes(self, path: str) -> memoryview:
        return self._value("nodes", "extracts", path)

    def encoded_links(self, path: str) -> memoryview:
        """Empty for a file that is not linked."""
        found = self.draft.run("SELECT links FROM linked WHERE path = ?", path)
        return unsealed(found[0][0]) if found else memoryview(b"")

    def encoded_joined(self, path: str) -> memoryview:
        """Empty if the join has added nothing to the file."""
        found = self.draft.run("SELECT joined FROM joined WHERE path = ?", path)
        return unsealed(found[0][0]) if found else memoryview(b"")

    def wrappers(self) -> dict[str, Wrappers]:
        rows = self.draft.run("SELECT path, wrappers FROM wrappers ORDER BY path")
        return {path: _WRAPPERS.decode(unsealed(wrappers)) for path, wrappers in rows}

    def encoded_findings(self) -> list[memoryview]:
        """Read them with `decode_findings`."""
        rows = self.draft.run("SELECT findings FROM findings ORDER BY path")
        return [unsealed(findings) for (findings,) in rows]

    def fingerprint(self, path: str) -> memoryview:
        """As JSON."""
        return self._value("fingerprint", "fingerprints", path)

    def fingerprints(self) -> Iterator[tuple[str, memoryview]]:
        rows = self.draft.each("SELECT path, fingerprint FROM fingerprints ORDER BY path")
        return ((path, unsealed(fingerprint)) for path, fingerprint in rows)

    def sizes(self, paths: Iterable[str]) -> dict[str, int]:
        """The length of each file's encoded facts, which is a measure of the work in it."""
        query = "SELECT size FROM sources WHERE path = ?"
        return {path: size for path in paths for (size,) in self.draft.run(query, path)}

    def stamps(self) -> dict[str, str]:
        """For each file, a text that changes whenever its facts or its links do."""
        stamp = "digest || ifnull(sources.checksum, '') || ifnull(joined.checksum, '')"
        query = f"SELECT path, {stamp} FROM sources LEFT JOIN joined USING (path) ORDER BY path"
        return dict(self.draft.run(query))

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

    def questions_on(self, paths: Iterable[str]) -> list[Asked]:
        """Those whose answers follow from one of these files."""
        return [each for p in paths for each in self._questions(f"{_ON_A_FILE} AND first = ?", p)]

    def questions_on_layout(
        self, names_in: Callable[[str], Sequence[str] | None], *, with_extensions: bool
    ) -> Iterator[Asked]:
        """Those whose answers follow from no one file.

        Where `names_in` gives names for a language, its imports that hold none are left out.
        """
        for (language,) in self.draft.run("SELECT DISTINCT language FROM questions"):
            condition, names = f"language = ? AND NOT {_ON_A_FILE}", names_in(language)
            if not with_extensions:
                condition += f" AND kind NOT IN {ON_EXTENSIONS}"
            if names is not None:
                ways = [f"kind NOT IN {ON_AN_IMPORT}", *["instr(second, ?)"] * len(names)]
                condition += f" AND ({' OR '.join(ways)})"
            yield from self._questions(condition, language, *names or ())

    def offerings(self) -> list[Asked]:
        return self._questions(_OFFERING)

    def _questions(self, condition: str, *values: object) -> list[Asked]:
        rows = self.draft.run(f"SELECT * FROM questions WHERE {condition}", *values)
        return [(row[0], row[1:5], row[5]) for row in rows]

    def askers(self) -> Iterator[tuple[str, memoryview]]:
        """Each linked file, with the ids of the questions that its links rest on."""
        rows = self.draft.each("SELECT path, questions FROM askers")
        return ((path, unsealed(ids).cast("q")) for path, ids in rows)

    def put_extracts(self, extracts: Mapping[str, Extract]) -> None:
        """Replace these files' facts. Their old links stay until `put_links`."""
        put, each = self.draft.run_for, extracts.items()
        if not self.may_join_anew:
            known = self.digests
            self.may_join_anew = any(path not in known or not e.surface for path, e in each)
        put(
            "INSERT INTO sources (path, digest, size, surface, problems) "
            "VALUES (?1, ?2, ?3, ?4, ?5) "
            "ON CONFLICT DO UPDATE SET digest = ?2, size = ?3, surface = ?4, problems = ?5",
            [(path, e.digest, len(e.facts), e.surface, e.problems) for path, e in each],
        )
        put(
            "REPLACE INTO extracts VALUES (?, ?, ?)", [(path, e.nodes, e.facts) for path, e in each]
        )
        put("REPLACE INTO fingerprints VALUES (?, ?)", [(path, e.fingerprint) for path, e in each])
        put("DELETE FROM texts WHERE path = ?", [(p,) for p, e in each if not e.terms])
        put("REPLACE INTO texts VALUES (?, ?, ?)", [(p, *e.terms) for p, e in each if e.terms])
        unlinked = [(path,) for path, e in each if not e.surface]
        put("UPDATE sources SET checksum = NULL, imports = NULL WHERE path = ?", unlinked)
        for table in ("linked", "askers", "findings", "wrappers"):
            put(f"DELETE FROM {table} WHERE path = ?", unlinked)
        self._remember(extracts)

    def put_links(self, chunk: LinkedChunk) -> None:
        linked: Iterable[tuple[str, Linked]] = chunk.linked.items()
        held = "SELECT imports, findings FROM sources LEFT JOIN findings USING (path) WHERE path=?"
        self.may_join_anew = self.may_join_anew or any(
            self.draft.run(held, path) != [(each.imports, each.findings)] for path, each in linked
        )
        put = self.draft.run_for
        put(
            "UPDATE sources SET checksum = ?, imports = ? WHERE path = ?",
            [(each.checksum, each.imports, path) for path, each in linked],
        )
        put("REPLACE INTO linked VALUES (?, ?)", [(path, e.links) for path, e in linked])
        put("REPLACE INTO askers VALUES (?, ?)", [(path, e.questions) for path, e in linked])
        self._put_some("findings", {path: each.findings for path, each in linked})
        self._put_some(
            "wrappers", {p: _stored(e.wrappers) if e.wrappers else None for p, e in linked}
        )
        self.put_answers(chunk.asked)
        self.state.manifests |= chunk.manifests
        self.state.manifest_problems |= chunk.problems

    def _put_some(self, table: str, values: Mapping[str, bytes | None]) -> None:
        """Write to a table in which most files have no row."""
        self.draft.run_for(f"DELETE FROM {table} WHERE path = ?", [(path,) for path in values])
        rows = [(path, value) for path, value in values.items() if value]
        self.draft.run_for(f"INSERT INTO {table} VALUES (?, ?)", rows)

    def put_joined(self, joined: Mapping[str, Joined]) -> None:
        """Replace all that the join has added. Only the rows that differ are written."""
        held = dict(self.draft.run("SELECT path, checksum FROM joined"))
        encoded = {path: msgspec.msgpack.encode(each) for path, each in joined.items()}
        sums = {path: hashlib.sha256(each).hexdigest()[:16] for path, each in encoded.items()}
        rows = [(p, sums[p], sealed(each)) for p, each in encoded.items() if held.get(p) != sums[p]]
        self.draft.run_for("DELETE FROM joined WHERE path = ?", [(p,) for p in held.keys() - sums])
        self.draft.run_for("REPLACE INTO joined VALUES (?, ?, ?)", rows)

    def put_answers(self, asked: Iterable[Asked]) -> None:
        rows = [(id, *question, answer) for id, question, answer in asked]
        self.draft.run_for(
            "INSERT INTO questions VALUES (?, ?, ?, ?, ?, ?) "
            "ON CONFLICT (id) DO UPDATE SET answer = excluded.answer",
            rows,
        )

    def remove(self, paths: Iterable[str]) -> None:
        if not (rows := [(path,) for path in paths]):
            return
        self.may_join_anew = True
        for table in sorted(_TABLES.keys() - {"joined", "questions"}):
            self.draft.run_for(f"DELETE FROM {table} WHERE path = ?", rows)
        self._forget()

    def remove_unneeded_questions(self) -> None:
        """Forget those that no file's links rest on any longer."""
        unneeded = {id for (id,) in self.draft.run("SELECT id FROM questions")}
        for _, ids in self.askers():
            unneeded.difference_update(ids)
        self.draft.run_for("DELETE FROM questions WHERE id = ?", [(id,) for id in unneeded])

    def _remember(self, extracts: Mapping[str, Extract]) -> None:
        """Amend what was read of every file, unless the order of paths is to be found again."""
        known = self.__dict__.get("surfaces", {})
        if known and all(path in known and each.surface for path, each in extracts.items()):
            self.digests = self.digests | {path: e.digest for path, e in extracts.items()}
            self.surfaces = known | {path: self._surface(e.surface) for path, e in extracts.items()}
        else:
            self._forget()

    def _forget(self) -> None:
        for name in ("digests", "surfaces"):
            self.__dict__.pop(name, None)

    def _value(self, column: str, table: str, path: str) -> memoryview:
        if not (found := self.draft.run(f"SELECT {column} FROM {table} WHERE path = ?", path)):
            raise DamagedStoreError
        return unsealed(found[0][0])


def decode_links(encoded: memoryview) -> FileLinks:
    return _LINKS.decode(encoded) if encoded else FileLinks()


def decode_joined(encoded: memoryview) -> Joined:
    return _JOINED.decode(encoded) if encoded else Joined()


def decode_findings(encoded: Iterable[memoryview]) -> list[Finding]:
    return [finding for each in encoded for finding in _FINDINGS.decode(each)]


def _stored(value: object) -> bytes:
    return sealed(msgspec.msgpack.encode(value))
