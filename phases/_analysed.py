"""A run's files, parsed and linked. The build and domain flows both start from this."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import msgspec

from ..analysis._describe.project import ProjectDescription, describe_project
from ..analysis._fingerprints import Fingerprint
from ..analysis._incremental import Analysis, Work, analysis_cache, extract_and_link
from ..analysis._orphaned_calls import find_orphans
from ..analysis._sources import Sources
from ..schemas._artifact_types import SCAN_RESULT, FileChanges
from ..schemas.build import Note
from ..storage._cache import AmendedCache, UnusableCacheError
from ._rules.update_action import UpdateDecision, classify_changes, decide_update
from ._run import Run


@dataclass(frozen=True)
class AnalysedFiles:
    run: Run
    sources: Sources
    analysis: Analysis
    previous: Analysis
    """What `analysis` was updated from. It is empty if nothing could be reused."""
    cache: AmendedCache[Analysis]

    def describe(self, report: Callable[[str, str], None]) -> ProjectDescription:
        """What the project is. `report` is told of each manifest that is broken."""
        name = self.run.report.root.rpartition("/")[2]
        return describe_project(name, self.run.inventory.files, self.sources.read, report)

    @cached_property
    def changes(self) -> FileChanges:
        """The files whose fingerprints differ from those of the saved graph, by how much."""
        old = self.run.saved.fingerprints or {}
        new = {path: extract.fingerprint for path, extract in self.analysis.extracts.items()}
        differing = {p for p in old.keys() | new.keys() if bytes(old.get(p, b"")) != new.get(p)}
        return classify_changes(
            {
                path: cast(Fingerprint, msgspec.json.decode(old[path]) or {})
                for path in differing
                if path in old
            },
            {path: msgspec.json.decode(new[path]) for path in differing if path in new},
        )

    @cached_property
    def decision(self) -> UpdateDecision:
        """How much structure has changed, whatever else may have called for a full build."""
        known = self.run.saved.fingerprints or {}
        return decide_update(self.changes, len(known), known.keys())


def analyse_files(run: Run) -> AnalysedFiles:
    """Parse and link, once for each run. A command does so early, while its server starts."""
    return run.once(_analyse)


def _analyse(run: Run) -> AnalysedFiles:
    cache, work = analysis_cache(run.output), Work()
    trusted = not run.options.full or run.artifacts.find(SCAN_RESULT, [run.inputs])
    previous = _previous(run, cache) if trusted else Analysis()
    digests = {file.path: file.digest for file in run.inventory.files}
    sources = Sources(run.checkout.root, digests, run.unsettled)
    analysis = extract_and_link(sources, run.inventory, previous, work, run.progress)
    run.report.parsed, run.report.relinked = len(work.parsed), len(work.relinked)
    run.report.orphaned_calls = [
        Note(path, f"line {line}: {caller or 'the top level'} called {lost.key} ({lost.path})")
        for path, line, caller, lost in find_orphans(previous, analysis, work.relinked)
    ]
    return AnalysedFiles(run, sources, analysis, previous, cache)


def _previous(run: Run, cache: AmendedCache[Analysis]) -> Analysis:
    try:
        return run.caches.load(cache)
    except UnusableCacheError as error:
        if run.saved.receipt is not None:
            run.report.notices.append(f"The cache is {error}, so every file was read again.")
        return Analysis()
