"""Automatic updates, from hooks, `watch` and agents. They run inline, with no model."""

import os
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from threading import Event

from ..analysis._inventory import Checkout
from ..phases._run import Memory, OnRows, Progress, open_run
from ..schemas._errors import InsightError
from ..schemas.build import BuildOptions, BuildReport
from ..storage._output import IGNORE_NAME, OUTPUT_NAME
from ..storage._saved import Saved
from ._order import build_phases, wiki_phases

# Editors save in several steps, so wait this long for the last. A stream of changes waits longer.
_QUIET_MILLISECONDS = 20
_LONGEST_WAIT_MILLISECONDS = 1000
_IDLE_MILLISECONDS = 1000
_NEVER_ANALYSED = frozenset({OUTPUT_NAME, ".git"})


class Updater:
    """Keeps one checkout's graph current."""

    def __init__(self, checkout: Checkout) -> None:
        self._root = checkout.root
        self._options = BuildOptions(engine="inline", redirect=checkout.is_redirected)
        self._memory = Memory()

    def update(
        self,
        progress: Progress = lambda *_: None,
        *,
        edited: Collection[str] | None = None,
        defer_files: bool = False,
        preview: OnRows | None = None,
    ) -> BuildReport:
        """Bring the graph up to date.

        `edited` are all the paths that have changed since the last update, if they are known. With
        `defer_files` this may return once queries see the change. Another update saves the files.
        Such an update may show its rows to `preview` sooner still.
        """
        memory = self._memory
        memory.edited, memory.may_defer_files, memory.preview = edited, defer_files, preview
        try:
            with open_run(self._root, self._options, "inline", progress, memory=memory) as run:
                return wiki_phases(run) if Saved(run.shared).is_wiki else build_phases(run)
        except BaseException:
            memory.inventory = None  # It may be older than the edits that the caller tells of next.
            raise

    def watch(
        self, on_error: Callable[[InsightError], None], stop: Event | None = None
    ) -> Iterator[BuildReport]:
        """Update now, and then after each change that matters."""
        from watchfiles import watch

        changes = watch(
            self._root,
            watch_filter=self._may_matter,
            step=_QUIET_MILLISECONDS,
            debounce=_LONGEST_WAIT_MILLISECONDS,
            rust_timeout=_IDLE_MILLISECONDS,
            yield_on_timeout=True,
            stop_event=stop,
            ignore_permission_denied=True,
        )
        try:
            next(changes, None)  # Watching has begun, so no change can slip past the first update.
            yield self.update()
            for changed in changes:
                try:
                    if changed and (report := self.update()).saved:
                        yield report
                except InsightError as error:
                    on_error(error)
        except OSError as error:
            raise InsightError(
                f"Cannot watch {self._root}: {error}. Set WATCHFILES_FORCE_POLLING=1 to poll."
            ) from error

    def _may_matter(self, _: object, path: str) -> bool:
        parts = Path(os.path.relpath(path, self._root)).parts
        return _NEVER_ANALYSED.isdisjoint(parts) or parts[-1] == IGNORE_NAME
