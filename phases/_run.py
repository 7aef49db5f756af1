"""One build in progress: its options, its folders, and what its phases share in memory."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from functools import cached_property, partial
from pathlib import Path
from subprocess import Popen
from typing import TYPE_CHECKING

from .._system.interpreter import BUILD, tune_collector
from ..analysis._inventory import Checkout, Inventory, locate
from ..analysis._inventory.checkout import printable
from ..analysis._inventory.scan import take_inventory
from ..schemas._errors import InsightError
from ..schemas._json import Json
from ..schemas.build import BuildOptions, BuildReport
from ..storage._archive import Archive, archive_path
from ..storage._artifacts import Artifact, ArtifactStore, Content
from ..storage._cache import AmendedCache, CacheFile, UnusableCacheError
from ..storage._config import language_code, read_config
from ..storage._digests import digest_of
from ..storage._memory_cache import Caches, MemoryCaches
from ..storage._output import OutputFolder
from ..storage._saved import Saved
from ..storage._versions import analysis_version, pipeline_version
from ._dispatch import Dispatch, in_threads

if TYPE_CHECKING:
    from ..analysis._incremental import Analysis
    from ..analysis._sources import Sources
    from ..llm._cache import ReplyCache
    from ._layering.survey import Survey
    from ._layering.tally import Tally
    from ._patch import Patch
    from ._prose import Prose
    from ._remote.exchange import Exchange

Progress = Callable[[str, int, int], None]
"""Told a step's name, how much of it is done, and its total, which is 0 if unknown."""


def inputs_digest(digests: list[tuple[str, str]]) -> str:
    """What a graph is made from: these paths with this content, and this code."""
    return digest_of(pipeline_version(), digests)


class Run:
    """A plain class, so that Prefect does not walk through it when it is given to a task."""

    analysis: "Analysis"
    """Set by the scan."""
    sources: "Sources"
    """Set by the scan."""

    def __init__(
        self,
        checkout: Checkout,
        options: BuildOptions,
        engine: str,
        progress: Progress,
        id: str,
        memory: MemoryCaches | None = None,
    ) -> None:
        self.id = id
        self.checkout = checkout
        self.options = options
        self.progress = progress
        self.is_automatic = memory is not None
        self.caches = memory or Caches()
        self.shared = OutputFolder(checkout.output)
        """Where the settings are. It differs from `output` in a worktree's automatic update."""
        self.output = OutputFolder(checkout.own_output) if self.is_automatic else self.shared
        self.saved = Saved(self.output)
        # A forced run trusts only its own artifacts, so that retrying it keeps its progress.
        salt = digest_of(pipeline_version(), id if options.full or options.no_cache else "")
        self.artifacts = ArtifactStore(self.output, salt)
        self.report = BuildReport(
            action="FULL_UPDATE",
            reason="",
            engine=engine,
            root=printable(checkout.root),
            graph=printable(self.output.graph),
        )
        self.kind = "build"
        """Which graph is being made: build, domain or wiki. Each has its own prose and replies."""
        self.remote: Exchange | None = None
        """Set by the first phase, if there is a remote store."""
        self.pulled_project = ""
        """In a pull, the project's place in that store."""
        self.dispatch: Dispatch = in_threads
        self.shared_slot: Callable[[], AbstractContextManager[object]] = nullcontext
        self.resumable = True
        """Whether phases write their artifacts. An inline update is too quick to need them."""
        self.patch: Patch | None = None
        """Set by the scan, if the saved graph is the structure of the analysis before this one."""
        self._survey: Survey | None = None
        self.index_worker: Popen[bytes] | None = None
        self.cleanup = ExitStack()
        self.unsettled: set[str] = set()
        """Files that were edited while this run read them."""

    @cached_property
    def inventory_cache(self) -> CacheFile[Inventory]:
        return CacheFile(self.output, "inventory", Inventory, analysis_version())

    @cached_property
    def analysis_cache(self) -> "AmendedCache[Analysis]":
        from ..analysis._incremental import analysis_cache

        return analysis_cache(self.output)

    @cached_property
    def tally_cache(self) -> "CacheFile[dict[str, Tally]]":
        """It is about a graph's digest, and is stored only for a graph that can be patched."""
        from ._layering.tally import Tally

        return CacheFile(self.output, "tallies", dict[str, Tally], pipeline_version())

    @cached_property
    def inventory(self) -> Inventory:
        previous = None
        if not self.options.full:
            with suppress(UnusableCacheError):
                previous = self.caches.load(self.inventory_cache)
        return take_inventory(self.checkout, previous)

    @cached_property
    def language(self) -> str:
        """As given, or as remembered. A dry run does not store the one that it is given."""
        given = language_code(self.options.language or "")
        return given or read_config(self.shared).output_language

    @cached_property
    def prose(self) -> "Prose | None":
        """None if no model is on, and none has written in the saved graph or an earlier one."""
        if not (self.options.concerns_model or self.saved.may_have_prose or self._has_archive):
            return None
        from ._prose import Prose

        return Prose(self)

    @cached_property
    def archive(self) -> Archive:
        archive = Archive(self.output, self.kind, fresh=self.options.no_cache)
        if archive.problem:
            self.report.notices.append(
                f"The archive of prose is {archive.problem}, so prose that only other branches "
                "had is not restored."
            )
        return archive

    @cached_property
    def replies(self) -> "ReplyCache":
        from ..llm._cache import ReplyCache

        name = "replies" if self.kind == "build" else f"{self.kind}-replies"
        cache = partial(ReplyCache, self.output, name, self.id, fresh=self.options.no_cache)
        return (
            cache(remote=self.remote.replies, on_add=self.remote.send) if self.remote else cache()
        )

    @property
    def has_remote_prose(self) -> bool:
        """Whether the remote store has brought prose that the saved graph may lack."""
        return self.remote is not None and self.archive.has_news

    @property
    def _has_archive(self) -> bool:
        return self.has_remote_prose or archive_path(self.output, self.kind).exists()

    @property
    def inputs(self) -> str:
        """Unsettled files spoil the digest on purpose, so that the next run looks again."""
        return (
            digest_of(self._files_digest, os.urandom(16).hex())
            if self.unsettled
            else self._files_digest
        )

    @cached_property
    def _files_digest(self) -> str:
        return inputs_digest([(file.path, file.digest) for file in self.inventory.files])

    def survey_of(self, assembled: Artifact) -> "Survey":
        """The assembled graph seen file by file, which the layers and the tour share."""
        from ._layering.survey import Survey
        from ._layering.tally import tally_files

        if self._survey is None:
            graph = self.load(assembled)
            nodes, edges = graph["nodes"], graph["edges"]
            self._survey = Survey(nodes, edges, graph.get("tallies") or tally_files(nodes, edges))
        return self._survey

    def produce(
        self, name: str, inputs: Sequence[object], make: Callable[[], Content]
    ) -> Artifact[Content]:
        write = self.resumable and not self.options.dry_run
        return self.artifacts.produce(name, inputs, make, write=write)

    def amend(self, artifact: Artifact, inputs: Sequence[object], additions: Json) -> Artifact:
        """The artifact made from these inputs, with what a model has added to it."""
        content = self.load(artifact)
        if (amended := content | additions) == content:
            return artifact
        return self.artifacts.put(artifact.name, inputs, amended, write=not self.options.dry_run)

    def load(self, artifact: Artifact[Content]) -> Content:
        return self.artifacts.load(artifact)


@contextmanager
def open_run(
    path: Path,
    options: BuildOptions,
    engine: str,
    progress: Progress,
    id: str = "",
    memory: MemoryCaches | None = None,
) -> Iterator[Run]:
    """A run that holds its output folder's lock.

    A retry passes the `id` of its first attempt, and an automatic update its `memory`.
    """
    checkout = locate(path, redirect=options.redirect)
    run = Run(checkout, options, engine, progress, id or os.urandom(16).hex(), memory)
    if options.dry_run:  # It writes nothing, so it needs no folder and no lock.
        with _rare_collection():
            yield run
        return
    if not any(checkout.root.iterdir()):
        raise InsightError(f"{run.report.root} holds no files. Give the folder of a project.")
    for folder in dict.fromkeys((run.shared, run.output)):
        folder.prepare()
    locked = run.output.locked(lambda: progress("waiting for another build", 0, 0))
    with locked, _rare_collection(), run.cleanup:
        yield run


@contextmanager
def _rare_collection() -> Iterator[None]:
    usual = tune_collector(BUILD)
    try:
        yield
    finally:
        tune_collector(usual)
