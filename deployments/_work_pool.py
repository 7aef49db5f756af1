"""The work pool from which Prefect's process workers, on any number of machines, take runs.

A worker needs only Insight installed: a deployment names its flow by module, and pulls no code.
"""

from copy import deepcopy
from typing import Any

from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.actions import WorkPoolCreate
from prefect.exceptions import ObjectNotFound
from prefect.workers.process import ProcessWorker

from ..phases._remote.address import VARIABLE, shown
from ..schemas._errors import InsightError
from ._environment import PRIVATE_AND_SAFE


def work_pool(name: str) -> WorkPoolCreate:
    """Define a pool of process workers.

    Each run gets an empty working directory, so no repository can configure Prefect.
    """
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


def job_variables(saved: dict[str, Any], store: str | None) -> dict[str, Any]:
    """A deployment's settings for workers: those that it has, with ours added."""
    if store and shown(store).rstrip("/") != store.rstrip("/"):
        raise InsightError(
            f"The store {shown(store)} was given with credentials, which Prefect would store and "
            f"show. Put its URL in {VARIABLE} or in the settings of each worker instead."
        )
    environment = PRIVATE_AND_SAFE | (saved.get("env") or {})
    return saved | {"env": environment | ({} if store is None else {VARIABLE: store})}
