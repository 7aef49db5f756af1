"""Keeps a flow run and its server in step: each learns when the other has given up.

The run tells the server that it is alive, and an automation marks it Crashed when it falls silent.
Prefect's own heartbeat is not used for that, as the automation would then end other people's runs.
The run also asks for its state, since Prefect stops only runs that a runner or worker started.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import copy_context
from datetime import timedelta

import httpx
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.objects import StateType
from prefect.events import emit_event
from prefect.events.actions import ChangeFlowRunState
from prefect.events.schemas.automations import AutomationCore, EventTrigger, Posture
from prefect.exceptions import ObjectNotFound

from ..schemas._errors import InsightError
from ._killed_runs import Attempt

POLL_SECONDS = 2
BEAT_SECONDS = 15
SILENCE = timedelta(seconds=90)
AUTOMATION = "Insight: end runs whose machine has gone"

_ALIVE, _ENDED = "insight.run.alive", "insight.run.ended"
_CANCELLED = (StateType.CANCELLING, StateType.CANCELLED)


class StoppedError(InsightError):
    """The server no longer counts this attempt as running, so it must not go on."""


class CancelledError(StoppedError):
    """Somebody cancelled the run."""


class Heartbeat:
    def __init__(self, client: SyncPrefectClient, attempt: Attempt) -> None:
        self._client, self._attempt = client, attempt
        self._stop: StoppedError | None = None

    def raise_if_stopped(self) -> None:
        """Raise StoppedError if the last poll found the run stopped. This makes no request."""
        if self._stop:
            raise self._stop

    @contextmanager
    def beating(
        self, on_beat: Callable[[], None], on_stop: Callable[[StoppedError], None]
    ) -> Iterator[None]:
        """Beat in another thread. Leaving raises StoppedError if the run was stopped meanwhile."""
        over = threading.Event()

        def beat_until_over() -> None:
            due = time.monotonic() + BEAT_SECONDS
            while not over.wait(POLL_SECONDS):
                try:
                    stop = self._poll()
                    if over.is_set():  # The run ended during a slow poll, and must not beat again.
                        return
                    if stop:
                        on_stop(stop)
                        return
                    if time.monotonic() >= due:
                        due = time.monotonic() + BEAT_SECONDS
                        self._emit(_ALIVE)
                        on_beat()
                except httpx.HTTPError:
                    logging.getLogger(__name__).warning("Cannot reach Prefect", exc_info=True)

        self._emit(_ALIVE)
        thread = threading.Thread(target=copy_context().run, args=(beat_until_over,), daemon=True)
        thread.start()
        try:
            yield
        except Exception:
            self._check_once_more()
            raise
        else:
            self._check_once_more()
        finally:
            over.set()
            thread.join(POLL_SECONDS)
            self._emit(_ENDED)

    def _check_once_more(self) -> None:
        """Poll, and raise if stopped. The server refuses to complete a run that is Cancelling."""
        with suppress(httpx.HTTPError):
            self._poll()
        self.raise_if_stopped()

    def _poll(self) -> StoppedError | None:
        try:
            run = self._client.read_flow_run(self._attempt.flow_run)
        except ObjectNotFound:
            self._stop = StoppedError("The run was deleted in Prefect.")
            return self._stop
        if run.state_type in _CANCELLED:
            self._stop = CancelledError("The run was cancelled in Prefect. Run again to resume.")
        elif (run.state_type, run.run_count) != (StateType.RUNNING, self._attempt.number):
            self._stop = StoppedError(f"Prefect now has this run as {run.state_name}. Run again.")
        return self._stop

    def _emit(self, event: str) -> None:
        emit_event(event, {"prefect.resource.id": f"prefect.flow-run.{self._attempt.flow_run}"})


def ensure_automation(client: SyncPrefectClient) -> None:
    """Make the automation that ends silent runs. One that exists is left as its owner set it."""
    if client.read_automations_by_name(AUTOMATION):
        return
    # A run that is killed, and that its own machine or worker then ends, never says `_ENDED`.
    ends = {f"prefect.flow-run.{state}" for state in ("Crashed", "Cancelled")}
    silence = EventTrigger(
        after={_ALIVE},
        expect={_ALIVE, _ENDED, *ends},
        for_each={"prefect.resource.id"},
        posture=Posture.Proactive,
        threshold=1,
        within=SILENCE,
    )
    crash = ChangeFlowRunState(
        name="Crashed",
        state=StateType.CRASHED,
        message="Its machine stopped answering. Retry it, or wait for the next run, to resume.",
        force=True,
    )
    client.create_automation(AutomationCore(name=AUTOMATION, trigger=silence, actions=[crash]))
