"""Keeps missed nights from piling up: one late run makes up for all that were due before it."""

from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import FlowRun, StateType


class SupersededError(Exception):
    """Another run has done this one's work since this one was due."""


def skip_if_superseded(client: SyncPrefectClient, run: FlowRun) -> None:
    """Raise SupersededError if a run of the same schedule has started since this one was due."""
    if not (run.auto_scheduled and run.created_by and run.run_count == 1):
        return
    # One that is Running may be waiting for the turn that this one has. Or it has just given up
    # its turn and is about to end, and then the price is one more run.
    since = {
        "deployment_id": {"any_": [run.deployment_id]},
        "start_time": {"after_": run.expected_start_time},
        "state": {"type": {"any_": [StateType.COMPLETED, StateType.FAILED]}},
    }
    for other in client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(since)):
        if other.created_by and other.created_by.id == run.created_by.id:
            raise SupersededError(
                f"It was late, and the run of {other.start_time:%Y-%m-%d %H:%M} UTC made up for it."
            )
