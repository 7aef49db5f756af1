"""The job behind `insight serve`: a deployment for each project, and the runner of their runs."""

import asyncio
import logging
import os
import re
import signal
import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, cast
from uuid import UUID

import msgspec
from prefect import Flow
from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.schedules import CronSchedule
from prefect.exceptions import ObjectNotFound
from prefect.runner import Runner
from prefect.schedules import Cron, Schedule
from prefect.settings import get_current_settings
from prefect.types.entrypoint import EntrypointType
from tzlocal import get_localzone_name

from ..flows._audit import audit_project
from ..flows._killed import UNFINISHED, end_killed_runs, mark_crashed
from ..flows._state import OWN_SERVER
from ..flows.build import build_graph
from ..flows.domain import domain_graph
from ..flows.wiki import wiki_graph
from ..knowledge._project import find_project
from ..schemas._errors import InsightError
from ..storage._digests import digest_of
from ..storage._saved import Saved
from ..tasks._clone import without_credentials
from ._connection import connected
from ._serving import Project, Service
from ._work_pool import deploy_to_pool, ensure_pool

if TYPE_CHECKING:
    from ._jobs import Caller

RUNS_AT_ONCE = 2
POLL_SECONDS = 2
STOP_SECONDS = 20


def serve(caller: "Caller", service: dict[str, Any]) -> None:
    asked = msgspec.convert(service, Service)
    nightly = _nightly(asked.cron, asked.timezone)
    # Paused schedules do not pile up runs for the next start, which resumes them.
    runner = Runner("insight", POLL_SECONDS, limit=RUNS_AT_ONCE, pause_on_shutdown=True)
    with connected(), get_client(sync_client=True) as client:
        end_killed_runs()
        names = _register(client, runner, asked, nightly)
        schedule = f"{nightly.cron} ({nightly.timezone})"
        caller.tell(_urls() | {"deployments": names, "schedule": schedule})
        if asked.pool and OWN_SERVER not in os.environ:
            return
        caller.before_ending(_stop_runner, STOP_SECONDS)
        threading.Thread(target=_keep_ending_killed_runs, daemon=True).start()
        asyncio.run(runner.start())
        end_killed_runs()


def _nightly(cron: str, timezone: str | None) -> Schedule:
    try:
        CronSchedule(cron=cron)
    except ValueError:
        raise InsightError(
            f"{cron!r} is not a cron schedule. Give --cron five fields, such as '0 2 * * *'."
        ) from None
    try:
        zone = CronSchedule(cron=cron, timezone=timezone or get_localzone_name() or "UTC").timezone
    except (ValueError, LookupError):
        cause = (
            f"{timezone!r} is not a time zone" if timezone else "The local time zone has no name"
        )
        raise InsightError(f"{cause}. Give --timezone one such as Europe/Paris or UTC.") from None
    return Cron(cron, timezone=zone, parameters={"full": True}, slug="nightly")


def _register(
    client: SyncPrefectClient, runner: Runner, service: Service, nightly: Schedule
) -> list[str]:
    if service.pool:
        ensure_pool(client, service.pool)
    names = []
    for project in service.projects:
        flows = _flows_of(project)
        name = _deployment_name(client, flows[0], project)
        offered = msgspec.to_builtins(service.defaults) | msgspec.to_builtins(project)
        for flow in flows:
            wanted = flow.parameters.properties
            definition: dict[str, Any] = {
                "name": name,
                "parameters": {key: offered[key] for key in wanted if offered.get(key)},
                "schedules": [nightly] if flow is flows[0] else [],
                "description": (flow.description or "").partition("\n")[0],
                "entrypoint_type": EntrypointType.MODULE_PATH,
            }
            if service.pool:
                deploy_to_pool(flow, service.pool, definition)
            else:
                _end_abandoned_runs(client, cast(UUID, runner.add_flow(flow, **definition)))
            names.append(f"{flow.name}/{name}")
    return names


def _flows_of(project: Project) -> list[Flow[..., Any]]:
    """The first gets the nightly schedule. A full build would replace a wiki's graph."""
    is_wiki = project.path and Saved(find_project(Path(project.path)).output).is_wiki
    return [wiki_graph] if is_wiki else [build_graph, domain_graph, audit_project]


def _deployment_name(client: SyncPrefectClient, flow: Flow[..., Any], project: Project) -> str:
    """The project's own name, with a suffix if another project has had it first."""
    name = re.sub(r"[^\w.@-]+", "-", "@".join(filter(None, (project.name, project.ref))))
    # Prefect cuts a name that ends in .py short.
    name = re.sub(r"\.(?=py$)", "-", name).strip(".") or "project"
    source = [project.path, project.git_url, project.ref]
    try:
        taken = client.read_deployment_by_name(f"{flow.name}/{name}").parameters
    except ObjectNotFound:
        return name
    same = [taken.get(key, "") for key in ("path", "git_url", "ref")] == source
    return name if same else f"{name}-{digest_of(source)[:6]}"


def _end_abandoned_runs(client: SyncPrefectClient, deployment: UUID) -> None:
    """On our own server, a run that is under way before our runner starts has lost its process."""
    if OWN_SERVER in os.environ:
        wanted = {"deployment_id": {"any_": [deployment]}, "state": {"type": {"any_": UNFINISHED}}}
        for run in client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(wanted)):
            mark_crashed(client, run)


def _urls() -> dict[str, str]:
    api = os.environ["PREFECT_API_URL"]
    ui = get_current_settings().ui_url or api.removesuffix("/api")
    return {"api": without_credentials(api), "ui": without_credentials(ui)}


def _keep_ending_killed_runs() -> NoReturn:
    while True:
        time.sleep(POLL_SECONDS)
        try:
            end_killed_runs()
        except Exception:
            logging.getLogger(__name__).exception("Cannot end killed runs yet")


def _stop_runner() -> None:
    """The runner cancels its runs and returns, and the job then ends."""
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(STOP_SECONDS)
