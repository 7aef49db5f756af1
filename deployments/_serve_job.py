"""The job behind `insight serve`: a deployment for each project, and the runner of their runs."""

import asyncio
import logging
import os
import signal
import threading
import time
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn
from uuid import UUID

import msgspec
from prefect import Flow
from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.responses import DeploymentResponse
from prefect.runner import Runner
from prefect.settings import get_current_settings
from prefect.utilities.callables import get_parameter_defaults

from ..flows._audit import audit_project
from ..flows._heartbeat import ensure_automation
from ..flows._killed_runs import UNFINISHED, end_killed_runs, mark_crashed
from ..flows._source import Source
from ..flows._state import OWN_SERVER
from ..flows.build import build_graph
from ..flows.domain import domain_graph
from ..flows.wiki import wiki_graph
from ..knowledge._project import find_project
from ..storage._saved import Saved
from ..tasks._clone import without_credentials
from ._connection import connected
from ._registry import Registry, being_served
from ._schedules import cron_schedule, nightly_of, when
from ._serving import DeploymentSummary, ScheduleSummary, Service, Serving
from ._work_pool import ensure_pool

if TYPE_CHECKING:
    from ._jobs import Caller

RUNS_AT_ONCE = 2
POLL_SECONDS = 2
STOP_SECONDS = 20


class _Served(NamedTuple):
    flow: Flow[..., Any]
    deployment: DeploymentResponse


def serve(caller: "Caller", service: dict[str, Any]) -> None:
    """Register the projects, tell the caller so, and take the runs that no work pool takes."""
    asked, server_is_ours = msgspec.convert(service, Service), OWN_SERVER in os.environ
    if asked.cron is not None or asked.timezone:
        cron_schedule(asked.cron, asked.timezone or "UTC")
    with connected(), get_client(sync_client=True) as client, ExitStack() as locks:
        end_killed_runs()
        ensure_automation(client)
        if asked.pool:
            ensure_pool(client, asked.pool)
        registry = Registry(client, asked)
        served = _register(registry, asked)
        ids = [each.deployment.id for each in served]
        paused = list(registry.pause_others(ids, server_is_ours=server_is_ours))
        local = [each for each in served if not each.deployment.work_pool_name]
        stays = bool(local) or server_is_ours
        for _, deployment in local:
            locks.enter_context(being_served(deployment.id))
            if server_is_ours:
                _end_abandoned_runs(client, deployment.id)

        def stop() -> None:
            # Paused schedules make no runs to pile up for the next start, which resumes them.
            for _, deployment in local:
                registry.pause(deployment.id)
            os.kill(os.getpid(), signal.SIGTERM)  # The runner cancels its runs and returns.
            time.sleep(STOP_SECONDS)

        if stays:
            caller.before_ending(stop, STOP_SECONDS)
        caller.tell(msgspec.to_builtins(_summary(served, paused, stays)))
        if stays:
            threading.Thread(target=_keep_ending_killed_runs, daemon=True).start()
            asyncio.run(_runner_of(local).start())
            end_killed_runs()


def _register(registry: Registry, service: Service) -> list[_Served]:
    served = []
    for project in service.projects:
        source = Source(path=project.path, git_url=project.git_url, ref=project.ref)
        flows = _flows_of(source)
        name = registry.name_for(flows[0], source)
        served += [
            _Served(flow, registry.register(flow, name, source, nightly=flow is flows[0]))
            for flow in flows
        ]
    return served


def _flows_of(source: Source) -> list[Flow[..., Any]]:
    """The flows to deploy for a project.

    The first gets the nightly schedule. A full build would replace a wiki's graph.
    """
    is_wiki = source.path and Saved(find_project(Path(source.path)).output).is_wiki
    return [wiki_graph] if is_wiki else [build_graph, domain_graph, audit_project]


def _runner_of(local: list[_Served]) -> Runner:
    runner = Runner("insight", POLL_SECONDS, limit=RUNS_AT_ONCE, pause_on_shutdown=False)
    # The runner's public ways to add a deployment would register it again, without the UI's edits.
    for flow, deployment in local:
        runner._deployment_registry.register_deployment(deployment.id, deployment.name)
        runner._deployment_registry.register_flow(deployment.id, flow)
    return runner


def _end_abandoned_runs(client: SyncPrefectClient, deployment: UUID) -> None:
    """Mark unfinished runs Crashed. Before our own server's runner starts, none has a process."""
    wanted = {"deployment_id": {"any_": [deployment]}, "state": {"type": {"any_": UNFINISHED}}}
    for run in client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(wanted)):
        mark_crashed(client, run)


def _summary(served: list[_Served], paused: list[str], stays: bool) -> Serving:
    api = os.environ["PREFECT_API_URL"]
    details = {
        f"{flow.name}/{deployment.name}": DeploymentSummary(
            schedules=[
                ScheduleSummary(each.slug, when(each), each.active, each.parameters)
                for each in deployment.schedules
            ],
            defaults=_changed_defaults(flow, deployment),
            pool=deployment.work_pool_name,
            paused=deployment.paused,
        )
        for flow, deployment in served
    }
    nightly = nightly_of(served[0].deployment)
    return Serving(
        api=without_credentials(api),
        ui=without_credentials(get_current_settings().ui_url or api.removesuffix("/api")),
        deployments=list(details),
        schedule=when(nightly) if nightly and nightly.active else "",
        details=details,
        no_longer_served=paused,
        stays=stays,
    )


def _changed_defaults(flow: Flow[..., Any], deployment: DeploymentResponse) -> dict[str, Any]:
    """The saved defaults that differ from the flow's own. The UI's form saves every field."""
    usual = get_parameter_defaults(flow.fn)
    return {key: value for key, value in deployment.parameters.items() if value != usual.get(key)}


def _keep_ending_killed_runs() -> NoReturn:
    while True:
        time.sleep(POLL_SECONDS)
        try:
            end_killed_runs()
        except Exception:
            logging.getLogger(__name__).exception("Cannot end killed runs yet")
