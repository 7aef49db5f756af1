"""Brings the graph's rows in step with the analysis, replacing only those of files that differ."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain

import msgspec

from ...analysis._analysis import Analysis
from ...analysis._structure import Structure
from ...analysis._test_files import production_candidates
from ...analysis._workers import Host, Workers, chunks
from ...schemas._graph_types import NodeDict
from ...storage._digests import digest_of
from ...storage._store import Draft, sealed, unsealed
from ...storage._versions import pipeline_version
from .encoding import FileInput, concept_rows, encode_files
from .graph import StoredGraph
from .rows import CONCEPTS, FileRows, Overlay, ProseNote
from .writer import Writer

# Starting a worker costs about as much as encoding the files that have this many bytes of facts.
FACTS_PER_WORKER = 4_000_000
# When more than this share of the files differ, starting afresh is quicker.
_MOST_REPLACED = 0.3
_FEW_FILES = 50


class _HasId(msgspec.Struct, gc=False):
    id: str


_IDS = msgspec.msgpack.Decoder(list[_HasId])
_NOTE = msgspec.msgpack.Decoder(ProseNote)


@dataclass
class Overlays:
    """What a model has written, for the files in `scope`, or with None for all."""

    by_path: dict[str, Overlay] = field(default_factory=dict)
    concepts: dict[str, NodeDict] = field(default_factory=dict)
    scope: Collection[str] | None = None


class RowUpdate:
    """The difference between the graph's rows and the analysis."""

    def __init__(self, analysis: Analysis, structure: Structure) -> None:
        self._analysis, self._structure, self._draft = analysis, structure, analysis.draft
        self._stamps = analysis.stamps()
        has_rows = self._draft.about("rows", str, "") == pipeline_version()
        held = dict(self._draft.run("SELECT path, stamp FROM files")) if has_rows else {}
        held.pop(CONCEPTS, None)
        self.notes = prose_notes(self._draft) if has_rows else {}
        self.removed = held.keys() - self._stamps.keys()
        self.outdated = {path for path, stamp in self._stamps.items() if held.get(path) != stamp}
        self._has_rows = has_rows
        if not self.is_large:
            self.outdated.update(
                self._tests_named_after(self.outdated - held.keys() | self.removed)
            )

    @property
    def is_large(self) -> bool:
        return not self._has_rows or self._is_most(len(self.outdated) + len(self.removed))

    def prose_scope(self) -> set[str]:
        """The files whose prose may differ: the outdated, and those with a model's edge to one."""
        changed = {path.partition(":")[0] for path in self.outdated | self.removed}
        related = (
            path for path, note in self.notes.items() if not changed.isdisjoint(note.mentions)
        )
        return self.outdated.union(related) - self.removed

    def apply(
        self, overlays: Overlays, workers: Workers, progress: Callable[[int, int], None]
    ) -> bool:
        """Write the rows, and say whether any were due."""
        new = {path: _note_of(each) for path, each in overlays.by_path.items()}
        scope = new.keys() | self.notes.keys() if overlays.scope is None else overlays.scope
        rewritten = {path for path in scope if new.get(path) != self.notes.get(path)}
        due = (self.outdated | rewritten) - self.removed
        gone = due | self.removed
        self.notes = {path: note for path, note in self.notes.items() if path not in gone} | new
        afresh = overlays.scope is None and (self.is_large or self._is_most(len(due)))
        concepts = self._concepts(overlays)
        stamp, query = digest_of(concepts), "SELECT stamp FROM files WHERE path = ?"
        if afresh or self._draft.run(query, CONCEPTS) != [(stamp,)]:
            gone.add(CONCEPTS)
        if not gone:
            return False
        writer = Writer(self._draft, afresh=afresh)
        writer.remove(() if afresh else gone)
        if CONCEPTS in gone:
            writer.add(concept_rows(concepts), stamp)
        paths = [path for path in self._stamps if afresh or path in due]
        writer.reserve(id for path in paths for id in self._ids_in(path))
        for done, rows in enumerate(self._encoded(paths, overlays, workers), 1):
            note = self.notes.get(rows.path)
            writer.add(rows, self._stamps[rows.path], note and sealed(msgspec.msgpack.encode(note)))
            if done % _FEW_FILES == 0 or done == len(paths):
                progress(done, len(paths))
        writer.finish(pipeline_version())
        return True

    def versions(self, paths: Collection[str]) -> list[object]:
        """Values that change whenever these files' rows do, given the same list of files."""
        return [(self._stamps[path], self.notes.get(path)) for path in paths]

    def _concepts(self, overlays: Overlays) -> list[NodeDict]:
        """A concept belongs to no file, and stays for as long as any has an edge to it."""
        known = overlays.concepts
        if overlays.scope is not None:
            stored = StoredGraph(self._draft, self._structure, {}).nodes_of(CONCEPTS)
            known = known | {node["id"]: node for node in stored}
        return [known[id] for id in sorted({id for n in self.notes.values() for id in n.concepts})]

    def _ids_in(self, path: str) -> list[str]:
        own = [node.id for node in _IDS.decode(self._analysis.encoded_nodes(path))]
        return own + [each.definition.node_id(path) for each in self._analysis.joined(path).parts]

    def _encoded(
        self, paths: list[str], overlays: Overlays, workers: Workers
    ) -> Iterator[FileRows]:
        efforts, written = self._analysis.sizes(paths), overlays.by_path
        requests = ([self._input(p, written.get(p)) for p in each] for each in chunks(efforts))
        here = Host(workers.root, lambda _: msgspec.msgpack.encode(self._structure.file_types))
        worth = sum(efforts.values()) // FACTS_PER_WORKER
        return chain.from_iterable(workers.map(encode_files, requests, here, worth))

    def _input(self, path: str, overlay: Overlay | None) -> FileInput:
        analysis = self._analysis
        facts, nodes = analysis.encoded_facts(path), analysis.encoded_nodes(path)
        digest, links = analysis.digests[path], analysis.encoded_links(path)
        return FileInput(path, digest, facts, nodes, links, analysis.encoded_joined(path), overlay)

    def _is_most(self, files: int) -> bool:
        return files > max(_FEW_FILES, _MOST_REPLACED * len(self._stamps))

    def _tests_named_after(self, paths: set[str]) -> Iterator[str]:
        """Which file a test is about depends on which files there are."""
        # A test's name holds its subject's, which is far quicker to see than the candidates.
        stems = {path.rpartition("/")[2].partition(".")[0].lower() for path in paths}
        for test in self._stamps if paths else ():
            name = test.rpartition("/")[2].lower()
            is_likely = len(stems) > _FEW_FILES or any(stem in name for stem in stems)
            if is_likely and not paths.isdisjoint(production_candidates(test)):
                yield test


def prose_notes(draft: Draft) -> dict[str, ProseNote]:
    rows = draft.run("SELECT path, prose FROM files WHERE prose NOT NULL")
    return {path: _NOTE.decode(unsealed(note)) for path, note in rows}


def _note_of(overlay: Overlay) -> ProseNote:
    nodes: Mapping[str, NodeDict] = overlay.nodes
    return ProseNote(
        digest=digest_of(nodes, overlay.edges)[:24],
        summaries=len(nodes),
        stale=sum(bool(node.get("stale")) for node in nodes.values()),
        concepts=sorted({e["target"] for e in overlay.edges if e["target"].startswith("concept:")}),
        mentions=sorted({id.split(":")[1] for id in overlay.targets if ":" in id}),
    )
