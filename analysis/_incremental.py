"""Extracts and links a project's files, doing again only what a change could have affected.

A first build is the same code with nothing to reuse, which is why an update equals a rebuild.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass, field

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from .._system.interpreter import allow_deep_recursion
from ..schemas._graph_types import NodeDict
from ..storage._cache import AmendedCache
from ..storage._output import OutputFolder
from ..storage._versions import analysis_version
from ._extraction import Extract
from ._facts.model import FileFacts, decode_facts
from ._inventory import Inventory
from ._linker.barrels import top_level
from ._linker.chunks import ChunkLinker, Linked, LinkedChunk, LinkInputs
from ._linker.file_interface import same_interface
from ._linker.links import FileLinks
from ._linker.questions import CONTENT, LACKS, OFFERING, Question
from ._sources import Sources
from ._workers import Workers

Progress = Callable[[str, int, int], None]
"""Told a step's name, how much of it is done, and its total."""

# With more edits than this, most files are relinked whatever a comparison would show.
_MAX_COMPARED_FILES = 200
# When more than this share of the files differ from the cache's whole value, it is written again.
_MOST_AMENDED = 0.1

_LINKS = msgspec.msgpack.Decoder(FileLinks)


class Analysis(Struct):
    """Everything known about a project's files, in path order. This is what is cached.

    `questions` and `answers` are what the links depend on. `manifests` are the files that import
    rules have read to give those answers.
    """

    folder_name: bytes = b""
    extracts: dict[str, Extract] = {}
    linked: dict[str, Linked] = {}
    questions: list[Question] = []
    answers: list[bytes] = []
    manifests: set[str] = set()
    manifest_problems: dict[str, str] = {}
    settled: bool = False
    """Whether the manifests were, when read, what their digests say."""

    def facts(self, path: str) -> FileFacts:
        return decode_facts(self.extracts[path].facts)

    def has_links_of(self, other: "Analysis", path: str) -> bool:
        """Whether a file has the same links here as in `other`."""
        ours, theirs = self.linked.get(path), other.linked.get(path)
        return ours is theirs or bool(ours and theirs and ours.links == theirs.links)

    def links(self, path: str) -> FileLinks:
        return _LINKS.decode(self.linked[path].links) if path in self.linked else FileLinks()

    def nodes(self, path: str) -> list[NodeDict]:
        """The file's node, then its definitions' nodes."""
        return msgspec.msgpack.decode(self.extracts[path].nodes)

    def since(self, base: "Analysis") -> "Analysis | None":
        """The entries that differ from `base`, or None if the cache should be written whole.

        `extract_and_link` reuses an entry as the same object, so identity tells which differ.
        """
        asked = len(base.questions)
        if (self.extracts.keys(), self.linked.keys(), self.questions[:asked]) != (
            base.extracts.keys(),
            base.linked.keys(),
            base.questions,
        ):
            return None
        extracts = {p: each for p, each in self.extracts.items() if each is not base.extracts[p]}
        linked = {p: each for p, each in self.linked.items() if each is not base.linked[p]}
        if max(len(extracts), len(linked)) > _MOST_AMENDED * len(base.extracts):
            return None
        return replace(self, extracts=extracts, linked=linked, questions=self.questions[asked:])

    def amended(self, changes: "Analysis") -> "Analysis":
        """This analysis with the `changes` that `since` gave applied to it."""
        return replace(
            changes,
            extracts=self.extracts | changes.extracts,
            linked=self.linked | changes.linked,
            questions=self.questions + changes.questions,
        )


def analysis_cache(output: OutputFolder) -> AmendedCache[Analysis]:
    return AmendedCache(output, "analysis", Analysis, analysis_version())


@dataclass
class Work:
    """The files that `extract_and_link` had to parse and to link."""

    parsed: list[str] = field(default_factory=list)
    relinked: list[str] = field(default_factory=list)


def extract_and_link(
    sources: Sources, inventory: Inventory, previous: Analysis, work: Work, progress: Progress
) -> Analysis:
    """Analyse the inventory's files, reusing what still holds of `previous`."""
    allow_deep_recursion()
    known = previous.extracts
    stale = [f for f in inventory.files if f.path not in known or known[f.path].digest != f.digest]
    with Workers(sources.root) as workers:
        fresh: dict[str, Extract] = {}
        for extracts in workers.extract(stale):
            fresh |= extracts
            progress("parse", len(fresh), len(stale))
        work.parsed += sorted(fresh)
        sources.unsettled.update(f.path for f in stale if fresh[f.path].digest != f.digest)
        extracts = {f.path: fresh.get(f.path) or known[f.path] for f in inventory.files}
        inputs = LinkInputs(
            {path: each.digest for path, each in extracts.items()},
            {path: each.surface for path, each in extracts.items() if each.surface},
            {path: each.facts for path, each in extracts.items() if each.surface},
        )
        linker = ChunkLinker(sources.root, inputs)
        analysis = Analysis(os.fsencode(sources.root.name), extracts)
        _keep_valid_links(analysis, previous, set(fresh), linker)
        work.relinked += [path for path in inputs.surfaces if path not in analysis.linked]
        positions = {question: n for n, question in enumerate(analysis.questions)}
        kept = len(analysis.linked)
        for chunk in workers.link(work.relinked, inputs, linker):
            _add_chunk(analysis, chunk, positions)
            sources.unsettled |= chunk.unsettled
            progress("link", len(analysis.linked) - kept, len(work.relinked))
    analysis.linked = {path: analysis.linked[path] for path in inputs.surfaces}
    analysis.settled = not sources.unsettled
    return analysis


def _keep_valid_links(
    analysis: Analysis, previous: Analysis, edited: set[str], linker: ChunkLinker
) -> None:
    """Carry over the links of each file whose questions all get the answers they got before."""
    same_layout = _same_layout(analysis, previous, edited)
    unchanged = _with_same_interface(analysis, previous, edited)
    same_names = same_layout and all(
        path in unchanged and _top_names(analysis, path) == _top_names(previous, path)
        for path in edited & previous.linked.keys()
    )
    answers = list(previous.answers)
    changed: set[int] = set()
    for position, question in enumerate(previous.questions):
        kind, path = question[0], question[2]
        if kind == LACKS:  # If its interface changed, those who asked are relinked anyway.
            is_open = path in unchanged
        elif kind == OFFERING:
            is_open = not same_names
        else:
            is_open = not same_layout or (kind == CONTENT and path in edited)
        if is_open:
            answers[position] = linker.answer(question)
            is_harmless = kind == CONTENT and path in unchanged
            if answers[position] != previous.answers[position] and not is_harmless:
                changed.add(position)
    kept = {
        path: each
        for path, each in previous.linked.items()
        if path not in edited and changed.isdisjoint(each.questions)
    }
    if same_layout:
        analysis.linked, analysis.answers = kept, answers
        analysis.questions = list(previous.questions)
        analysis.manifests = set(previous.manifests)
        analysis.manifest_problems = dict(previous.manifest_problems)
    else:
        # Forget the questions that no file asks any more.
        needed = sorted(set().union(*(each.questions for each in kept.values())))
        moved = {old: new for new, old in enumerate(needed)}
        analysis.linked = {path: _renumbered(each, moved) for path, each in kept.items()}
        analysis.questions = [previous.questions[old] for old in needed]
        analysis.answers = [answers[old] for old in needed]
        _add_chunk(analysis, linker.link([]), {})


def _with_same_interface(analysis: Analysis, previous: Analysis, edited: set[str]) -> set[str]:
    """The edited files that other files cannot tell from what they were."""
    if len(edited) > _MAX_COMPARED_FILES:
        return set()
    return {
        path
        for path in edited & previous.linked.keys()
        if analysis.extracts[path].surface
        and same_interface(previous.facts(path), analysis.facts(path))
    }


def _top_names(analysis: Analysis, path: str) -> set[str]:
    return set(top_level(analysis.facts(path)).names)


def _same_layout(analysis: Analysis, previous: Analysis, edited: set[str]) -> bool:
    """Whether all that import rules and shared namespaces go by is as it was."""
    new, old = analysis.extracts, previous.extracts
    return (
        previous.settled
        and analysis.folder_name == previous.folder_name
        and new.keys() == old.keys()
        and previous.manifests.isdisjoint(edited)
        and all(new[path].surface == old[path].surface for path in edited)
    )


def _add_chunk(analysis: Analysis, chunk: LinkedChunk, positions: dict[Question, int]) -> None:
    """Add a chunk's links, renumbering its questions by their `positions` in the analysis."""
    moved: dict[int, int] = {}
    for old, question in enumerate(chunk.questions):
        if question not in positions:
            positions[question] = len(analysis.questions)
            analysis.questions.append(question)
            analysis.answers.append(b"")
        moved[old] = positions[question]
        # An answer that no kept file relied on may not have been worked out again.
        analysis.answers[moved[old]] = chunk.answers[old]
    analysis.linked |= {path: _renumbered(each, moved) for path, each in chunk.linked.items()}
    analysis.manifests |= chunk.manifests
    analysis.manifest_problems |= chunk.problems


def _renumbered(linked: Linked, moved: dict[int, int]) -> Linked:
    return replace(linked, questions=[moved[position] for position in linked.questions])
