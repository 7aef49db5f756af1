"""Ends the runs that were killed on this machine, at once, and frees their slots.

An attempt at a run holds a lock on a file named after it. If nobody holds one, its attempt died.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from uuid import UUID

from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas.filters import FlowRunFilter, TaskRunFilter
from prefect.client.schemas.objects import FlowRun, StateType
from prefect.exceptions import ObjectNotFound
from prefect.settings import get_current_settings
from prefect.states import Cancelled, Crashed

from ..storage._digests import digest_of
from ..storage._locks import holding, is_held
from ._state import OWN_SERVER, ensure_state_folder

UNFINISHED = (StateType.PENDING, StateType.RUNNING, StateType.CANCELLING)
# The server records tasks a little after it is told of them, so a dead run is looked at again.
LATE_EVENT_SECONDS = 15

_KILLED = "Its process was stopped. Retry it, or build again, to resume."


class Attempt(NamedTuple):
    """One attempt at a flow run. A retry has the same flow run, and the next number."""

    flow_run: UUID
    number: int

    def __str__(self) -> str:
        return f"{self.flow_run}.{self.number}"


@contextmanager
def marked_alive(attempt: Attempt) -> Iterator[None]:
    """Let others on this machine tell whether this attempt is still alive."""
    marker = _folder("runs") / f"{attempt}.{os.getpid()}"
    # Locked before it gets its name, or it could be taken for a dead run's.
    unnamed = marker.with_name(f".{marker.name}")
    with holding(unnamed):
        unnamed.rename(marker)
        try:
            yield
        except Exception:
            marker.unlink(missing_ok=True)
            raise
        # After a signal the marker stays, as Prefect may not get to say that the run has ended.
        marker.unlink(missing_ok=True)


@contextmanager
def remembered_lease(attempt: Attempt, lease: UUID) -> Iterator[None]:
    """Note a lease on disk, so that the next run can free it if this attempt is killed."""
    note = _folder("leases") / f"{attempt}.{lease}"
    note.touch()
    try:
        yield
    finally:
        note.unlink(missing_ok=True)


def end_killed_runs(*, own: bool = False) -> None:
    """Mark this machine's dead runs Crashed. With `own`, this process is about to die too."""
    for marker in _folder("runs").glob("[!.]*.*.*"):
        flow_run, number, process = marker.name.split(".")
        dying = own and int(process) == os.getpid()
        died = not own and not is_held(marker) and marker.exists()
        if (dying or died) and _settle(Attempt(UUID(flow_run), int(number))):
            marker.unlink(missing_ok=True)


def mark_crashed(client: SyncPrefectClient, run: FlowRun) -> None:
    """Mark a run Crashed, or Cancelled if it was Cancelling."""
    cancelled = run.state_type == StateType.CANCELLING
    client.set_flow_run_state(run.id, (Cancelled if cancelled else Crashed)(message=_KILLED), True)


def _settle(attempt: Attempt) -> bool:
    """End a dead attempt, its tasks and its leases, and say whether that is the last of it."""
    with get_client(sync_client=True) as client, suppress(ObjectNotFound):
        for note in _folder("leases").glob(f"{attempt}.*"):
            with suppress(FileNotFoundError):  # Whoever removes the note frees the slot, once.
                note.unlink()
                client.release_concurrency_slots_with_lease(UUID(note.suffix[1:]))
        run = client.read_flow_run(attempt.flow_run)
        # A retry, perhaps on another machine, is Pending or has the next number.
        is_under_way = run.state_type in (StateType.RUNNING, StateType.CANCELLING)
        if is_under_way and run.run_count == attempt.number:
            mark_crashed(client, run)
        end_tasks(client, run, up_to=attempt.number)
        ended = run.end_time
        return ended is not None and time.time() - ended.timestamp() > LATE_EVENT_SECONDS
    return True


def end_tasks(client: SyncPrefectClient, run: FlowRun, *, up_to: int) -> None:
    """End the tasks that the attempts up to this number left unfinished."""
    was_cancelled = run.state_type in (StateType.CANCELLING, StateType.CANCELLED)
    for task_run in client.read_task_runs(
        flow_run_filter=FlowRunFilter.model_validate({"id": {"any_": [run.id]}}),
        task_run_filter=TaskRunFilter.model_validate({"state": {"type": {"any_": UNFINISHED}}}),
    ):
        if task_run.flow_run_run_count <= up_to:
            state = (Cancelled if was_cancelled else Crashed)(message=_KILLED)
            client.set_task_run_state(task_run.id, state, force=True)


def _folder(kind: str) -> Path:
    server = "" if os.environ.get(OWN_SERVER) else get_current_settings().api.url
    return ensure_state_folder(f"{kind}-{digest_of(server)[:12]}")
