"""The linker's entry point: links a chunk of files, and encodes the links with their questions."""

import zlib
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec import Struct

from .._facts.model import decode_facts
from .._sources import Sources
from .extension_index import ExtensionIndex
from .links import link_file
from .project import Project, Surface
from .questions import Question

# Decoded facts are several times the size of encoded ones. The files that many others import
# stay among these, and the rest are needed only for a moment.
_DECODED_FILES = 500


class Linked(Struct, array_like=True, gc=False):
    """A file's encoded links, the positions of the questions they depend on, and its imports."""

    links: memoryview
    checksum: int
    questions: list[int]
    imports: list[str]
    resolved_imports: int
    broken_imports: list[tuple[str, int]]


class LinkedChunk(Struct):
    """Some files' links. Their positions refer to these `questions`."""

    linked: dict[str, Linked] = {}
    questions: list[Question] = []
    answers: list[bytes] = []
    manifests: set[str] = set()
    problems: dict[str, str] = {}
    unsettled: set[str] = set()


class LinkInputs(Struct, tag=True):
    """All that linking reads, apart from manifests."""

    digests: dict[str, str]
    surfaces: dict[str, Surface]
    facts: dict[str, memoryview]


class ChunkLinker:
    """Links any files of one project, in this process."""

    def __init__(self, root: Path, inputs: LinkInputs) -> None:
        self._sources = Sources(root, inputs.digests, set())
        self._manifests: set[str] = set()
        facts_of = lru_cache(_DECODED_FILES)(lambda path: decode_facts(inputs.facts[path]))
        self._project = Project(root.name, inputs.digests, inputs.surfaces, facts_of, self._read)
        self._offers = ExtensionIndex(self._project)

    def _read(self, path: str) -> str | None:
        self._manifests.add(path)
        return self._sources.read(path)

    def answer(self, question: Question) -> bytes:
        return msgspec.msgpack.encode(self._offers.answer(question))

    def link(self, paths: list[str]) -> LinkedChunk:
        positions: dict[Question, int] = {}
        linked: dict[str, Linked] = {}
        for path in paths:
            links, asked = link_file(self._offers, path)
            encoded = msgspec.msgpack.encode(links)
            linked[path] = Linked(
                memoryview(encoded),
                zlib.crc32(encoded),
                [positions.setdefault(question, len(positions)) for question in asked],
                sorted(each.target.path for each in links.links if each.kind == "imports"),
                links.resolved_imports,
                links.broken_imports,
            )
        answers = [self.answer(question) for question in positions]
        problems, unsettled = self._project.problems, self._sources.unsettled
        return LinkedChunk(linked, list(positions), answers, self._manifests, problems, unsettled)
