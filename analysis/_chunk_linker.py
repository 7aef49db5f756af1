"""Links a chunk of files and applies the framework rules, and encodes the results for the store."""

import hashlib
from array import array
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec
from msgspec import Struct

from ..storage._store import sealed
from ._application.findings import Finding, Wrappers
from ._application.reading import read_file
from ._facts.model import FileFacts, decode_facts
from ._frameworks import rule_book
from ._linker.evaluator import Evaluator
from ._linker.interface_index import InterfaceIndex
from ._linker.links import FileLinks, link_file
from ._linker.project import Project, Surface
from ._linker.questions import Question
from ._sources import Sources

# Decoded facts are ten times the size of encoded ones, so only this many bytes of those are kept.
_DECODED_BYTES = 8_000_000
# Or a few huge files that all others use, such as generated ones, would be decoded again for each.
_FEWEST_FILES = 40

_encode = msgspec.msgpack.Encoder().encode


class Imports(Struct, array_like=True, gc=False):
    """The files that one file imports, and how its import statements fared."""

    paths: list[str]
    resolved: int
    broken: list[tuple[str, int]]


class Linked(Struct, array_like=True, gc=False):
    """A file's `FileLinks`, `Imports`, questions' ids and any findings, sealed for the store."""

    links: memoryview
    checksum: str
    imports: bytes
    questions: bytes
    findings: bytes | None
    wrappers: Wrappers


class LinkedChunk(Struct):
    linked: dict[str, Linked] = {}
    asked: list[tuple[int, Question, bytes]] = []
    """The id and the answer of each question that the linker had not asked before."""
    manifests: set[str] = set()
    problems: dict[str, str] = {}
    unsettled: set[str] = set()


class Layout(Struct):
    """What the linker knows of every file without reading its facts."""

    digests: dict[str, str]
    surfaces: dict[str, Surface]
    wrappers: dict[str, Wrappers] = {}


class _DecodedFacts:
    """The facts of the files that others have read most recently."""

    def __init__(self, encoded: Callable[[str], bytes]) -> None:
        self._encoded = encoded
        self._kept: OrderedDict[str, tuple[FileFacts, int]] = OrderedDict()
        self._size = 0

    def get(self, path: str) -> FileFacts:
        if path in self._kept:
            self._kept.move_to_end(path)
        else:
            encoded = self._encoded(path)
            self._kept[path] = decode_facts(encoded), len(encoded)
            self._size += len(encoded)
            while self._size > _DECODED_BYTES and len(self._kept) > _FEWEST_FILES:
                self._drop(next(iter(self._kept)))
        return self._kept[path][0]

    @contextmanager
    def passing(self, path: str) -> Iterator[None]:
        """Keep a file no longer for being linked. The largest, such as tests, no other reads."""
        was_kept = path in self._kept
        yield
        if not was_kept and path in self._kept:
            self._drop(path)

    def _drop(self, path: str) -> None:
        self._size -= self._kept.pop(path)[1]


class ChunkLinker:
    """Links any files of one project, in this process."""

    def __init__(self, root: Path, layout: Layout, encoded_facts: Callable[[str], bytes]) -> None:
        self._sources = Sources(root, layout.digests, set())
        self._manifests: set[str] = set()
        self._facts = facts = _DecodedFacts(encoded_facts)
        self._project = Project(
            root.name,
            layout.digests,
            layout.surfaces,
            facts.get,
            self._read,
            lambda language: rule_book(language).prelude,
        )
        self._project.wrappers = layout.wrappers
        self._offers = InterfaceIndex(self._project)
        self._ids: dict[Question, int] = {}

    def _read(self, path: str) -> str | None:
        self._manifests.add(path)
        return self._sources.read(path)

    def renew_wrappers(self, wrappers: dict[str, Wrappers]) -> None:
        self._project.wrappers = wrappers

    def answer(self, question: Question) -> bytes:
        return _encode(self._offers.answer(question))

    def names_affected_by(self, language: str, paths: Iterable[str]) -> list[str] | None:
        """See `ImportRules.names_affected_by`. With no paths, the surfaces may still matter."""
        found = [self._project.rules(language).names_affected_by(path) for path in paths]
        if not found or None in found:
            return None
        return [name for names in found for name in names or ()]

    def link(self, paths: list[str]) -> LinkedChunk:
        chunk, ids = LinkedChunk(), self._ids
        for path in paths:
            with self._facts.passing(path):
                links, findings, wrappers, asked = self._link_file(path)
            for question in asked:
                if question not in ids:
                    ids[question] = _short_digest(_encode(question))
                    chunk.asked.append((ids[question], question, self.answer(question)))
            encoded = _encode(links)
            imported = sorted(each.target.path for each in links.links if each.kind == "imports")
            chunk.linked[path] = Linked(
                memoryview(sealed(encoded)),
                hashlib.sha256(encoded).hexdigest()[:16],
                sealed(_encode(Imports(imported, links.resolved_imports, links.broken_imports))),
                sealed(array("q", map(ids.__getitem__, asked)).tobytes()),
                sealed(_encode(findings)) if findings else None,
                wrappers,
            )
        chunk.manifests, chunk.problems = self._manifests, self._project.problems
        chunk.unsettled = self._sources.unsettled
        return chunk

    def _link_file(self, path: str) -> tuple[FileLinks, list[Finding], Wrappers, set[Question]]:
        language = self._project.surfaces[path].language
        with closing(Evaluator(self._offers, language)) as evaluator:
            unit = evaluator.unit(path)
            assert unit is not None
            links, called = link_file(evaluator, unit)
            return links, *read_file(rule_book(language), evaluator, unit, called), evaluator.asked


def _short_digest(data: bytes) -> int:
    """Every process gives a question the same id, with no need to agree on it."""
    return int.from_bytes(hashlib.sha256(data).digest()[:8], signed=True)
