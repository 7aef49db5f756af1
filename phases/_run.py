"""One run of a flow: its project, options and folders, and the report that it fills in.

Phases read it, and hand each other their results as arguments.
"""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from .._system.interpreter import BUILD, tune_collector
from ..analysis._inventory import Checkout, Inventory, locate
from ..analysis._inventory.checkout import printable
from ..analysis._inventory.scan import revise, take_inventory
from ..schemas._errors import InsightError
from ..schemas.build import BuildOptions, BuildReport
from ..storage._artifacts import ArtifactStore
from ..storage._cache import CacheFile, UnusableCacheError
from ..storage._config import language_code, read_config
from ..storage._digests import digest_of
from ..storage._output import OutputFolder
from ..storage._saved import Saved
from ..storage._store import Draft, discard_store
from ..storage._versions import analysis_version, pipeline_version
from ._engine import Engine
from ._standing import Standing, standing_of

if TYPE_CHECKING:
    from ..knowledge._index.graph import KnownTallies

T = TypeVar("T")

Progress = Callable[[str, int, int], None]
"""Told a step's name, how much of it is done, and its total, which is 0 if unknown."""
OnRows = Callable[[Checkout, Draft], None]


def inputs_digest(digests: list[tuple[str, str]]) -> str:
    """What a graph is made from: these paths with this content, and this code."""
    return digest_of(pipeline_version(), digests)


@dataclass
class Memory:
    """What a process that lives on keeps between its automatic updates, and asks of the next."""

    inventory: Inventory | None = None
    tallies: "KnownTallies" = field(default_factory=dict)
    edited: Collection[str] | None = None
    """All the paths that have changed since that inventory, if they are known."""
    may_defer_files: bool = False
    """Whether the update may end once queries see it, and leave the saved files to a later one."""
    preview: OnRows | None = None
    """Called by an update that defers its files, as soon as it has made its rows."""


class Run:
    def __init__(
        self,
        checkout: Checkout,
        options: BuildOptions,
        engine: str,
        progress: Progress,
        id: str,
        memory: Memory | None = None,
        pulled_project: str = "",
    ) -> None:
        self.id = id
        self.checkout = checkout
        self.options = options
        self.progress = progress
        self.engine = Engine()
        """A Prefect flow puts its own here, before the first phase."""
        self.pulled_project = pulled_project
        """In a pull, the project's place in the remote store."""
        self.is_automatic = memory is not None
        self.memory = memory or Memory()
        self.shared = OutputFolder(checkout.output)
        """Where the settings are. It differs from `output` in a worktree's automatic update."""
        self.output = OutputFolder(checkout.own_output) if self.is_automatic else self.shared
        self.saved = Saved(self.output)
        # A forced run trusts only its own artifacts, so that retrying it keeps its progress.
        salt = digest_of(pipeline_version(), id if options.full or options.no_cache else "")
        self.artifacts = ArtifactStore(self.output, salt, writes=not options.dry_run)
        self.report = BuildReport(
            action="FULL_UPDATE",
            reason="",
            engine=engine,
            root=printable(checkout.root),
            graph=printable(self.output.graph),
        )
        self.model_jobs = 0
        """How many jobs the phases have had for a model so far."""
        self.unsettled: set[str] = set()
        """Files that were edited while this run read them."""
        self.cleanup = ExitStack()
        self._worked_out: dict[object, Any] = {}

    @cached_property
    def inventory_cache(self) -> CacheFile[Inventory]:
        return CacheFile(self.output, "inventory", Inventory, analysis_version())

    @cached_property
    def inventory(self) -> Inventory:
        previous, edited = self.memory.inventory, self.memory.edited
        if previous and edited is not None and (found := revise(self.checkout, previous, edited)):
            return found
        if not (previous or self.options.full):
            with suppress(UnusableCacheError):
                previous = self.inventory_cache.load()
        return take_inventory(self.checkout, previous)

    @cached_property
    def standing(self) -> Standing:
        return standing_of(self.output, self.saved)

    @cached_property
    def language(self) -> str:
        """As given, or as remembered. A dry run does not store the one that it is given."""
        given = language_code(self.options.language or "")
        return given or read_config(self.shared).output_language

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

    def once(self, work: Callable[["Run"], T]) -> T:
        """The result of `work` for this run, which is worked out only the first time."""
        if work not in self._worked_out:
            self._worked_out[work] = work(self)
        return self._worked_out[work]

    def start_again(self) -> None:
        """Drop what has been worked out, and the store, which has turned out to be damaged."""
        self.cleanup.close()
        discard_store(self.output)
        self._worked_out.clear()
        self.report.cached.clear()
        self.__dict__.pop("standing", None)


@contextmanager
def open_run(
    path: Path,
    options: BuildOptions,
    engine: str,
    progress: Progress,
    id: str = "",
    memory: Memory | None = None,
    pulled_project: str = "",
) -> Iterator[Run]:
    """A run that holds its output folder's lock.

    A retry passes the `id` of its first attempt, and an automatic update its `memory`.
    """
    checkout = locate(path, redirect=options.redirect)
    run = Run(
        checkout, options, engine, progress, id or os.urandom(16).hex(), memory, pulled_project
    )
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
