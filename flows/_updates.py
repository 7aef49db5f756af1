"""Automatic updates, from hooks, `watch` and agents. They run inline, with no model."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from threading import Event

from ..analysis._inventory import Checkout
from ..phases._run import Progress, open_run
from ..schemas._errors import InsightError
from ..schemas.build import BuildOptions, BuildReport
from ..storage._memory_cache import MemoryCaches
from ..storage._output import IGNORE_NAME, OUTPUT_NAME
from ..storage._saved import Saved
from ._order import build_phases, wiki_phases

# Editors save in several steps, so wait this long for the last. A stream of changes waits longer.
_QUIET_MILLISECONDS = 20
_LONGEST_WAIT_MILLISECONDS = 1000
_IDLE_MILLISECONDS = 1000
_NEVER_ANALYSED = frozenset({OUTPUT_NAME, ".git"})


class Updater:
    """Keeps one checkout's graph current, holding its facts and links in memory between updates."""

    def __init__(self, checkout: Checkout) -> None:
        self._root = checkout.root
        self._options = BuildOptions(engine="inline", redirect=checkout.is_redirected)
        self._memory = MemoryCaches()

    def update(self, progress: Progress = lambda *_: None) -> BuildReport:
        with open_run(self._root, self._options, "inline", progress, memory=self._memory) as run:
            is_wiki = Saved(run.shared).is_wiki
            return wiki_phases(run) if is_wiki else build_phases(run)

    def flush(self) -> None:
        """Write the caches that `update` put off. Without this, others only have more to redo."""
        self._memory.flush()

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
                    if not changed:
                        self.flush()
                    elif (report := self.update()).saved:
                        yield report
                except InsightError as error:
                    on_error(error)
        except OSError as error:
            raise InsightError(
                f"Cannot watch {self._root}: {error}. Set WATCHFILES_FORCE_POLLING=1 to poll."
            ) from error
        finally:
            self.flush()

    def _may_matter(self, _: object, path: str) -> bool:
        parts = Path(os.path.relpath(path, self._root)).parts
        return _NEVER_ANALYSED.isdisjoint(parts) or parts[-1] == IGNORE_NAME
