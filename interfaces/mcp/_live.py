"""A codebase that is brought up to date before each question.

One thread owns the watcher, the updater and the index, so the server stays free for the protocol.
"""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, Generic, NamedTuple, TypeVar

from ...analysis._inventory import Checkout
from ...flows._updates import Updater
from ...knowledge._project import Project
from ...knowledge._queries.preview import Preview
from ...knowledge.queries import Codebase
from ...schemas._errors import InsightError
from ...storage._saved import signature_of
from ...storage._store import Draft
from ._watcher import ChangeWatcher

T = TypeVar("T")

IDLE_SECONDS = 0.5
# Clients kill a server that takes two seconds to end.
_STOP_SECONDS = 1.5
# A reply passes through several threads, and each would wait its turn behind a busy update.
_REPLY_SECONDS = 0.01

_log = logging.getLogger(__name__)


class Answered(NamedTuple, Generic[T]):
    value: T
    warning: str
    """Why the graph could not be updated first, if it could not."""


class _Job(NamedTuple):
    question: Callable[[Codebase], Any]
    answer: Future[Any]
    may_preview: bool


class LiveCodebase:
    def __init__(self, project: Project, wait_seconds: float) -> None:
        self.project = project
        self._wait_seconds = wait_seconds
        self._watcher = ChangeWatcher(project.checkout)
        self._updater = Updater(project.checkout)
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._work, name="codebase", daemon=True)
        self._codebase: Codebase | None = None
        self._seen: object = None
        self._failure = ""
        self._step = "starting"
        self._files_lag = False

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> bool:
        """Stop the thread. Returns False if a long update keeps it from ending in time."""
        self._jobs.put(None)
        self._thread.join(_STOP_SECONDS)
        return not self._thread.is_alive()

    def ask(self, question: Callable[[Codebase], T]) -> Answered[T]:
        """Answer from a graph of the files as they are now. Call it from any thread.

        The question is first tried on the rows of an update under way, so it may be called twice.
        """
        return self._wait_for(_Job(question, Future(), may_preview=True))

    def when_current(self, work: Callable[[], T]) -> Answered[T]:
        """Like `ask`, for work that opens the store itself, and so must wait for the commit."""
        return self._wait_for(_Job(lambda _: work(), Future(), may_preview=False))

    def _wait_for(self, job: _Job) -> Answered[Any]:
        self._jobs.put(job)
        answer = job.answer
        if not wait([answer], self._wait_seconds).done and answer.cancel():
            raise InsightError(
                f"The graph is still being built ({self._step}). Call again in a moment."
            )
        return answer.result()

    def _work(self) -> None:
        self._guarded(self._catch_up)
        while job := self._next_job():
            question, answer, _ = job
            if not answer.cancelled():
                self._guarded(partial(self._catch_up, job))
            if not answer.done() and answer.set_running_or_notify_cancel():
                try:
                    answer.set_result(Answered(question(self._open()), self._warning()))
                except Exception as error:
                    answer.set_exception(error)
        self._close()
        self._guarded(self._save_files)

    def _next_job(self) -> _Job | None:
        """While nobody asks, apply changes, so that the next question seldom has to."""
        while True:
            with suppress(Empty):
                return self._jobs.get(timeout=IDLE_SECONDS)
            self._guarded(self._use_idle_time)

    def _use_idle_time(self) -> None:
        if self._failure:
            return  # The next question tries again.
        if self._watcher.has_reported_change():
            self._update()
        else:
            self._save_files()

    def _catch_up(self, waiting: _Job | None = None) -> None:
        self._refuse_home()
        # The signature changes when someone else saves the graph, or deletes it.
        if (
            self._watcher.may_have_changed()
            or self._failure
            or self._seen != signature_of(self.project.output)
        ):
            self._update(waiting)

    def _update(self, waiting: _Job | None = None, *, defer_files: bool = True) -> None:
        """Answers need only the store, so writing the graph's files waits for an idle moment."""
        self._updater.update(
            self._note_progress,
            edited=self._watcher.take_edited(),
            defer_files=defer_files,
            preview=partial(_answer_early, waiting) if waiting and waiting.may_preview else None,
        )
        self._failure, self._files_lag = "", defer_files
        self._seen = signature_of(self.project.output)
        self._close()  # A codebase remembers its branch, which may have changed too.

    def _save_files(self) -> None:
        if self._files_lag:
            self._files_lag = False
            self._update(defer_files=False)

    def _open(self) -> Codebase:
        if self._failure and not self.project.has_graph:
            raise InsightError(self._failure)
        if self._codebase is None:
            self._codebase = Codebase.open(self.project.root)
        return self._codebase

    def _close(self) -> None:
        if self._codebase:
            self._codebase.close()
        self._codebase = None

    def _warning(self) -> str:
        return (
            self._failure and f"This is from an older graph, as the update failed. {self._failure}"
        )

    def _guarded(self, step: Callable[[], None]) -> None:
        """Run a step, and keep its failure to report with each answer until an update works."""
        try:
            step()
        except InsightError as error:
            self._failure = str(error)
        except Exception as error:
            _log.exception("The update failed.")
            self._failure = f"Insight failed: {error!r}. Run `insight build --full`."

    def _refuse_home(self) -> None:
        # Desktop agents start their servers there, and nobody means to analyse all of it.
        root = self.project.root
        if root in (Path.home().resolve(), root.parent) and not self.project.has_graph:
            raise InsightError(
                f"The server was started in {root}, which is not a project. "
                "Add `--root PATH` to its arguments in the agent's settings."
            )

    def _note_progress(self, step: str, done: int, total: int) -> None:
        self._step = f"{step}, {done:,} of {total:,}" if total else step


def _answer_early(job: _Job, checkout: Checkout, draft: Draft) -> None:
    """Most questions need neither layers nor a tour, which are half of an update's work."""
    if job.answer.done():
        return
    try:
        value = job.question(Codebase(Preview(Project(checkout), draft.db)))
    except Exception:
        return  # It is asked again after the commit, and a real failure is reported then.
    if job.answer.set_running_or_notify_cancel():
        job.answer.set_result(Answered(value, ""))
        time.sleep(_REPLY_SECONDS)
