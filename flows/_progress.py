"""Progress bars on a run's page. A slow or failing server costs the bars, never the run's time."""

import logging
import time
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import cast
from uuid import UUID

from prefect.artifacts import create_progress_artifact, update_progress_artifact

from ..phases._run import Progress

SECONDS_BETWEEN_UPDATES = 2.0


class ProgressBars:
    """Passes progress on, and shows each step that has a total as a bar."""

    def __init__(self, also: Progress) -> None:
        self._also = also
        self._sender = ThreadPoolExecutor(1, thread_name_prefix="progress")
        self._due: dict[str, float] = {}
        self._latest: dict[str, tuple[int, int]] = {}
        self._shown: dict[str, tuple[int, int]] = {}
        self._bars: dict[str, UUID] = {}
        self._failed = False

    def __call__(self, step: str, done: int, total: int) -> None:
        self._also(step, done, total)
        if total:
            self._latest[step] = (done, total)
            if done == total or time.monotonic() >= self._due.get(step, 0):
                self._due[step] = time.monotonic() + SECONDS_BETWEEN_UPDATES
                self._sender.submit(copy_context().run, self._show, step)

    def close(self) -> None:
        for step in self._latest:
            self._sender.submit(copy_context().run, self._show, step)
        self._sender.shutdown()

    def _show(self, step: str) -> None:
        done, total = latest = self._latest[step]
        if self._failed or self._shown.get(step) == latest:
            return
        self._shown[step] = latest
        percent, words = 100 * done / total, f"{step}: {done:,} of {total:,}"
        try:
            if step in self._bars:
                update_progress_artifact(self._bars[step], percent, words)
            else:
                self._bars[step] = cast(UUID, create_progress_artifact(percent, description=words))
        except Exception:
            self._failed = True
            logging.getLogger(__name__).warning("Cannot show progress", exc_info=True)
