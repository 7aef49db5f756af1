"""The linker's entry point: links a chunk of files, and encodes the links with their questions."""

import zlib
from collections import OrderedDict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import msgspec
from msgspec import Struct

from .._facts.model import FileFacts, decode_facts
from .._sources import Sources
from .extension_index import ExtensionIndex
from .links import link_file
from .project import Project, Surface
from .questions import Question

# Decoded facts are many times the size of encoded ones, so only this many files' are kept.
_DECODED_FILES = 350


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


class _DecodedFacts:
    """The facts of the files that others have read most recently."""

    def __init__(self, encoded: Mapping[str, memoryview]) -> None:
        self._encoded = encoded
        self._kept: OrderedDict[str, FileFacts] = OrderedDict()

    def get(self, path: str) -> FileFacts:
        if path in self._kept:
            self._kept.move_to_end(path)
        else:
            self._kept[path] = decode_facts(self._encoded[path])
            if len(self._kept) > _DECODED_FILES:
                self._kept.popitem(last=False)
        return self._kept[path]

    @contextmanager
    def passing(self, path: str) -> Iterator[None]:
        """Keep a file no longer for being linked. The largest, such as tests, no other reads."""
        was_kept = path in self._kept
        yield
        if not was_kept:
            self._kept.pop(path, None)


class ChunkLinker:
    """Links any files of one project, in this process."""

    def __init__(self, root: Path, inputs: LinkInputs) -> None:
        self._sources = Sources(root, inputs.digests, set())
        self._manifests: set[str] = set()
        self._facts = facts = _DecodedFacts(inputs.facts)
        self._project = Project(root.name, inputs.digests, inputs.surfaces, facts.get, self._read)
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
            with self._facts.passing(path):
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
