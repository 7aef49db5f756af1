"""A run's files, parsed and linked in a draft of the store. Build and domain both start so."""

from collections.abc import Callable, Collection, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import msgspec

from ..analysis._analysis import Analysis
from ..analysis._describe.project import ProjectDescription, describe_project
from ..analysis._fingerprints import Fingerprint
from ..analysis._incremental import Work, update_analysis
from ..analysis._sources import Sources
from ..analysis._structure import Structure
from ..analysis._workers import Workers
from ..knowledge._index.origin import Origin
from ..schemas._artifact_types import SCAN_RESULT, FileChanges
from ..schemas._graph_types import Subgraph
from ..schemas._vocabulary import make_edge
from ..schemas.build import Note
from ..storage._store import Draft
from ._rules.update_action import UpdateDecision, classify_changes, decide_update
from ._run import Run


@dataclass(frozen=True)
class Comparison:
    """Today's files against those of an earlier graph."""

    earlier: Collection[str]
    changes: FileChanges
    """Only the files whose fingerprints differ at all are listed."""

    @cached_property
    def decision(self) -> UpdateDecision:
        return decide_update(self.changes, len(self.earlier), self.earlier)


@dataclass(frozen=True)
class AnalysedFiles:
    run: Run
    sources: Sources
    analysis: Analysis
    work: Work
    workers: Workers
    is_in_step: bool
    """Whether the store held the latest graph, so that `work` is all that has changed since."""

    @cached_property
    def structure(self) -> Structure:
        return Structure({file.path: file.node_type for file in self.run.inventory.files})

    def describe(self, report: Callable[[str, str], None]) -> ProjectDescription:
        """What the project is. `report` is told of each manifest that is broken."""
        name = self.run.report.root.rpartition("/")[2]
        return describe_project(name, self.run.inventory.files, self.sources.read, report)

    def subgraph(self, paths: Collection[str]) -> Subgraph:
        """The nodes of these files and the edges that they make, with no model's prose."""
        analysis, edges_of = self.analysis, self.structure.edges
        return {
            "nodes": [node for path in paths for node in analysis.nodes(path)],
            "edges": [
                make_edge(*e) for path in paths for e in edges_of(path, analysis.links(path).links)
            ],
        }

    @cached_property
    def since_last(self) -> Comparison:
        """Against the latest graph, which may not have reached the saved files."""
        if not self.is_in_step:
            return self.since_save
        new = {path: self.analysis.fingerprint(path) for path in self.work.parsed}
        return Comparison(self.work.old_digests.keys(), _changes(self.work.old_fingerprints, new))

    @cached_property
    def since_save(self) -> Comparison:
        old = self.run.saved.fingerprints or {}
        new = self.analysis.fingerprints() if old else ((p, b"{}") for p in self.analysis.digests)
        differing = {path: each for path, each in new if bytes(old.get(path, b"")) != bytes(each)}
        before = {p: old[p] for p in old if p in differing or p not in self.analysis.digests}
        return Comparison(old.keys(), _changes(before, differing))


def analyse_for_build(run: Run) -> AnalysedFiles:
    """Parse and link, once for each run. A command does so early, while its server starts."""
    return run.once(_for_build)


def analyse_privately(run: Run) -> AnalysedFiles:
    """Parse and link in a copy of the store, for a flow that does not save the knowledge graph."""
    return _analyse(run, Draft(run.output, afresh=run.options.full, private=True), False)


def _for_build(run: Run) -> AnalysedFiles:
    is_in_step, options = run.standing.is_in_step, run.options
    # A retry of a full build goes on from its own scan.
    afresh = options.full and not run.artifacts.find(SCAN_RESULT, [run.inputs])
    draft = Draft(run.output, afresh=afresh, private=options.dry_run)
    if options.llm or not is_in_step:
        draft.expect_much()
    return _analyse(run, draft, is_in_step and not (afresh or draft.is_resumed))


def _analyse(run: Run, draft: Draft, is_in_step: bool) -> AnalysedFiles:
    analysis = Analysis(run.cleanup.enter_context(closing(draft)))
    if analysis.problem and run.saved.receipt and not run.options.full:
        run.report.notices.append(f"The cache is {analysis.problem}, so every file was read again.")
    is_in_step &= draft.about("origin", Origin, Origin()).revision == analysis.state.revision
    digests = {file.path: file.digest for file in run.inventory.files}
    sources = Sources(run.checkout.root, digests, run.unsettled)
    workers = run.cleanup.enter_context(closing(Workers(sources.root)))
    work = update_analysis(analysis, sources, run.inventory, workers, run.progress)
    run.report.parsed, run.report.relinked = len(work.parsed), len(work.relinked)
    run.report.orphaned_calls = [
        Note(path, f"line {line}: {caller or 'the top level'} called {lost.key} ({lost.path})")
        for path, line, caller, lost in work.orphans
    ]
    return AnalysedFiles(run, sources, analysis, work, workers, is_in_step)


def _changes(
    old: Mapping[str, bytes | msgspec.Raw], new: Mapping[str, bytes | memoryview]
) -> FileChanges:
    return classify_changes(
        {path: cast(Fingerprint, msgspec.json.decode(each) or {}) for path, each in old.items()},
        {path: msgspec.json.decode(each) for path, each in new.items()},
    )
