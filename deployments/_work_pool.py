"""The work pool from which Prefect's process workers, on any number of machines, take runs.

A worker needs only Insight installed: a deployment names its flow by module, and pulls no code.
"""

from copy import deepcopy
from typing import Any, cast

from prefect import Flow
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.actions import WorkPoolCreate
from prefect.deployments.runner import RunnerDeployment
from prefect.exceptions import ObjectNotFound
from prefect.workers.process import ProcessWorker

from ..schemas._errors import InsightError
from ._environment import PRIVATE_AND_SAFE


def work_pool(name: str) -> WorkPoolCreate:
    """Each run gets an empty working directory, so no repository can configure Prefect."""
    template = deepcopy(ProcessWorker.get_default_base_job_template())
    template["variables"]["properties"]["env"]["default"] = PRIVATE_AND_SAFE
    return WorkPoolCreate(
        name=name,
        type=ProcessWorker.type,
        description="Builds knowledge graphs. Workers need agentteam-insight installed.",
        base_job_template=template,
    )


def ensure_pool(client: SyncPrefectClient, name: str) -> None:
    """A pool that exists already is left as its owner set it up."""
    try:
        wanted = work_pool(name)
    except ValueError:
        raise InsightError(
            f"{name!r} cannot name a work pool. Give --pool letters, digits and dashes."
        ) from None
    try:
        client.read_work_pool(name)
    except ObjectNotFound:
        client.create_work_pool(wanted)


def deploy_to_pool(flow: Flow[..., Any], pool: str, definition: dict[str, Any]) -> None:
    deployment = flow.to_deployment(
        **definition, work_pool_name=pool, paused=False, job_variables={"env": PRIVATE_AND_SAFE}
    )
    cast(RunnerDeployment, deployment).apply()
