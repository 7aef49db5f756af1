"""Keeps a killed run from staying Running.

An attempt at a run holds a lock on a file named after it. If nobody holds one, its attempt died.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import UUID

from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas.filters import FlowRunFilter, TaskRunFilter
from prefect.client.schemas.objects import FlowRun, StateType
from prefect.exceptions import ObjectNotFound
from prefect.settings import get_current_settings
from prefect.states import Cancelled, Crashed

from ..storage._digests import digest_of
from ..storage._locks import holding, is_held
from ._state import OWN_SERVER, made_state_folder

UNFINISHED = (StateType.PENDING, StateType.RUNNING, StateType.CANCELLING)
# The server records tasks a little after it is told of them, so a dead run is looked at again.
LATE_EVENT_SECONDS = 15

_KILLED = "Its process was stopped. Retry it, or build again, to resume."


@contextmanager
def watched(flow_run: str, attempt: int) -> Iterator[None]:
    marker = _markers() / f"{flow_run}.{attempt}.{os.getpid()}"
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


def end_killed_runs(*, own: bool = False) -> None:
    """Mark this machine's dead runs Crashed. With `own`, this process is about to die too."""
    for marker in _markers().glob("[!.]*.*.*"):
        flow_run, attempt, process = marker.name.split(".")
        dying = own and int(process) == os.getpid()
        died = not own and not is_held(marker) and marker.exists()
        if (dying or died) and _settle(UUID(flow_run), int(attempt)):
            marker.unlink(missing_ok=True)


def mark_crashed(client: SyncPrefectClient, run: FlowRun) -> None:
    cancelled = run.state_type == StateType.CANCELLING
    client.set_flow_run_state(run.id, (Cancelled if cancelled else Crashed)(message=_KILLED), True)


def _settle(flow_run: UUID, attempt: int) -> bool:
    """End a dead attempt and its tasks, and say whether that is the last of it."""
    with get_client(sync_client=True) as client, suppress(ObjectNotFound):
        run = client.read_flow_run(flow_run)
        # A retry, perhaps on another machine, is Pending or has the next number.
        if run.run_count == attempt and run.state_type in (StateType.RUNNING, StateType.CANCELLING):
            mark_crashed(client, run)
        for task_run in client.read_task_runs(
            flow_run_filter=FlowRunFilter.model_validate({"id": {"any_": [flow_run]}}),
            task_run_filter=TaskRunFilter.model_validate({"state": {"type": {"any_": UNFINISHED}}}),
        ):
            if task_run.flow_run_run_count <= attempt:
                client.set_task_run_state(task_run.id, Crashed(message=_KILLED), force=True)
        ended = run.end_time
        return ended is not None and time.time() - ended.timestamp() > LATE_EVENT_SECONDS
    return True


def _markers() -> Path:
    server = "" if os.environ.get(OWN_SERVER) else get_current_settings().api.url
    return made_state_folder(f"runs-{digest_of(server)[:12]}")
