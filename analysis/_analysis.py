"""Extract, then link, doing again only what a change could have affected.

A first build is the same code with nothing to reuse, which is why an update equals a rebuild.
"""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec import Struct

from ..schemas._json import Json
from ._extraction import Extract
from ._facts.model import FileFacts
from ._inventory import Inventory, read_source
from ._limits import allow_deep_recursion
from ._linker.links import FileLinks, link_file
from ._linker.project import Project, Question
from ._text import decode_text
from ._workers import extract_all

Progress = Callable[[str, int, int], None]
"""Told a step's name, how much of it is done, and its total."""

# Decoded facts are several times the size of encoded ones. The files that many others import
# stay among these, and the rest are needed only for a moment.
_DECODED_FILES = 1000

_FACTS = msgspec.msgpack.Decoder(FileFacts)
_LINKS = msgspec.msgpack.Decoder(FileLinks)


class Linked(Struct, array_like=True, gc=False):
    """A file's encoded links, and the positions of the questions that they depend on."""

    links: bytes
    questions: list[int]


class Analysis(Struct):
    """Everything known about a project's files, in path order. This is what is cached."""

    extracts: dict[str, Extract] = {}
    linked: dict[str, Linked] = {}
    questions: list[Question] = []
    answers: list[bytes] = []
    manifest_problems: dict[str, str] = {}

    def facts(self, path: str) -> FileFacts:
        encoded = self.extracts[path].facts
        return _FACTS.decode(encoded) if encoded else FileFacts()

    def links(self, path: str) -> FileLinks:
        return _LINKS.decode(self.linked[path].links) if path in self.linked else FileLinks()

    def nodes(self, path: str) -> list[Json]:
        """The file's node, then its definitions' nodes."""
        return msgspec.msgpack.decode(self.extracts[path].nodes)


@dataclass
class Work:
    """What `analyse` had to do. `unsettled` files were edited while they were being read."""

    parsed: list[str] = field(default_factory=list)
    relinked: list[str] = field(default_factory=list)
    unsettled: set[str] = field(default_factory=set)


class Sources:
    """The text of the inventory's files, for manifests and prompts."""

    def __init__(self, root: Path, inventory: Inventory, work: Work) -> None:
        self.root = root
        self.digests = {file.path: file.digest for file in inventory.files}
        self._work = work

    def read(self, path: str) -> str | None:
        if path not in self.digests:
            return None
        try:
            data = read_source(self.root, path)
        except OSError:
            data = b""
        if hashlib.sha256(data).hexdigest() != self.digests[path]:
            self._work.unsettled.add(path)
        return decode_text(data)


def analyse(
    sources: Sources, inventory: Inventory, previous: Analysis, work: Work, progress: Progress
) -> Analysis:
    allow_deep_recursion()
    known = previous.extracts
    stale = [f for f in inventory.files if f.path not in known or known[f.path].digest != f.digest]
    fresh = extract_all(sources.root, stale, lambda done: progress("parse", done, len(stale)))
    work.parsed += sorted(fresh)
    work.unsettled.update(file.path for file in stale if fresh[file.path].digest != file.digest)
    analysis = Analysis({f.path: fresh.get(f.path) or known[f.path] for f in inventory.files})
    project = Project(
        sources.root.name,
        {path: extract.digest for path, extract in analysis.extracts.items()},
        {path: each.surface for path, each in analysis.extracts.items() if each.surface},
        lru_cache(_DECODED_FILES)(analysis.facts),
        sources.read,
    )
    _link(project, analysis, previous, work, progress)
    analysis.manifest_problems = dict(sorted(project.problems.items()))
    return analysis


def _link(
    project: Project, analysis: Analysis, previous: Analysis, work: Work, progress: Progress
) -> None:
    changed = _changed_answers(project, previous)
    kept = {
        path: linked
        for path, linked in previous.linked.items()
        if path in project.surfaces and changed.isdisjoint(linked.questions)
    }
    table = _QuestionTable(project, analysis, previous, kept.values())
    total = len(project.surfaces) - len(kept)
    for path in project.surfaces:
        if path in kept:
            analysis.linked[path] = table.carry(kept[path])
            continue
        links, asked = link_file(project, path)
        analysis.linked[path] = Linked(msgspec.msgpack.encode(links), table.positions(asked))
        work.relinked.append(path)
        progress("link", len(work.relinked), total)


def _changed_answers(project: Project, previous: Analysis) -> set[int]:
    encode = msgspec.msgpack.encode
    return {
        position
        for position, question in enumerate(previous.questions)
        if encode(project.answer(question)) != previous.answers[position]
    }


class _QuestionTable:
    """Numbers the questions that some file still depends on, and forgets the rest."""

    def __init__(
        self, project: Project, analysis: Analysis, previous: Analysis, kept: Iterable[Linked]
    ) -> None:
        self._project = project
        self._analysis = analysis
        needed = sorted(set().union(*(linked.questions for linked in kept)))
        self._moved = {old: new for new, old in enumerate(needed)}
        analysis.questions = [previous.questions[old] for old in needed]
        analysis.answers = [previous.answers[old] for old in needed]
        self._positions = {question: new for new, question in enumerate(analysis.questions)}

    def carry(self, linked: Linked) -> Linked:
        return Linked(linked.links, list(map(self._moved.__getitem__, linked.questions)))

    def positions(self, asked: set[Question]) -> list[int]:
        for question in sorted(each for each in asked if each not in self._positions):
            self._positions[question] = len(self._analysis.questions)
            self._analysis.questions.append(question)
            self._analysis.answers.append(msgspec.msgpack.encode(self._project.answer(question)))
        return sorted(map(self._positions.__getitem__, asked))
