"""Keeps a killed run from staying Running.

A run holds a lock on a file named after it. A file that nobody holds is a run that died.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import UUID

from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas.filters import FlowRunFilter, TaskRunFilter
from prefect.client.schemas.objects import StateType
from prefect.exceptions import ObjectNotFound
from prefect.settings import get_current_settings
from prefect.states import Crashed

from ..storage._digests import digest_of
from ._state import OWN_SERVER, holding, is_held, made_state_folder

UNFINISHED = (StateType.PENDING, StateType.RUNNING, StateType.CANCELLING)

_KILLED = "Its process was stopped. Retry it, or build again, to resume."


@contextmanager
def watched(flow_run: UUID) -> Iterator[None]:
    marker = _markers() / f"{flow_run}.{os.getpid()}"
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
    markers = list(_markers().glob("[!.]*.*"))
    dying = f".{os.getpid()}" if own else None
    alive = {each.stem for each in markers if each.suffix != dying and is_held(each)}
    for marker in markers:
        if marker.stem not in alive and marker.exists():
            with get_client(sync_client=True) as client, suppress(ObjectNotFound):
                mark_crashed(client, UUID(marker.stem))
            # While it lives, this process may start another task, which is then left Running.
            if marker.suffix != dying:
                marker.unlink(missing_ok=True)


def mark_crashed(client: SyncPrefectClient, flow_run: UUID) -> None:
    if client.read_flow_run(flow_run).state_type in UNFINISHED:
        client.set_flow_run_state(flow_run, Crashed(message=_KILLED), force=True)
    for task_run in client.read_task_runs(
        flow_run_filter=FlowRunFilter.model_validate({"id": {"any_": [flow_run]}}),
        task_run_filter=TaskRunFilter.model_validate({"state": {"type": {"any_": UNFINISHED}}}),
    ):
        client.set_task_run_state(task_run.id, Crashed(message=_KILLED), force=True)


def _markers() -> Path:
    server = "" if os.environ.get(OWN_SERVER) else get_current_settings().api.url
    return made_state_folder(f"runs-{digest_of(server)[:12]}")
