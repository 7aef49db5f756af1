"""The process in which a job runs: one function that needs Prefect, called for a command.

It answers on standard output in lines of JSON. When its standard input closes the command has
gone, and this process ends with everything that it started.
"""

import json
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module

from .._system.processes import kill_group
from ..schemas._errors import InsightError
from ..schemas.build import UnfinishedBuildError

_PARENT_POLL_SECONDS = 0.5


class Caller:
    """A job's line to the command that started it."""

    def __init__(self) -> None:
        self._answers = os.fdopen(os.dup(1), "w")
        os.dup2(2, 1)  # Whatever a library prints goes to the log.
        self._lock = threading.Lock()
        self._last_words: Callable[[], object] = lambda: None
        self._grace = 0.0
        threading.Thread(target=self._end_with_input, daemon=True).start()

    def tell(self, *news: object) -> None:
        self.send({"tell": news})

    def send(self, message: object) -> None:
        with self._lock, suppress(BrokenPipeError):
            print(json.dumps(message), file=self._answers, flush=True)

    def before_ending(self, last_words: Callable[[], object], seconds: float) -> None:
        """What to do if the command goes away, and how long that may take."""
        self._last_words, self._grace = last_words, seconds

    def _end_with_input(self) -> None:
        os.read(0, 1)
        speaker = threading.Thread(target=self._last_words, daemon=True)
        speaker.start()
        speaker.join(self._grace)
        _end()


def main(job: str, arguments: dict[str, object]) -> None:
    caller = Caller()
    module, _, function = job.partition(":")
    try:
        result = getattr(import_module(f".{module}", __package__), function)(caller, **arguments)
        caller.send({"result": result})
    except UnfinishedBuildError as error:
        report = error.report and error.report.to_json()
        caller.send({"error": str(error), "retryable": error.retryable, "report": report})
    except InsightError as error:
        caller.send({"error": str(error), "retryable": error.retryable})
    except BaseException as error:
        traceback.print_exc()
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
        caller.send({"fault": cause.rstrip(":. ")})
    _end()


def _end() -> None:
    kill_group(os.getpid())


def _end_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(_PARENT_POLL_SECONDS)
    kill_group(0)


if __name__ == "__main__":
    main(sys.argv[1], json.loads(sys.argv[2]))
elif __name__ == "__mp_main__":
    # Prefect's runner starts each run with `multiprocessing`, which imports this module by that
    # name. Such a run must end even if the command and the job are both killed.
    threading.Thread(target=_end_with_parent, args=(os.getpgrp(),), daemon=True).start()
