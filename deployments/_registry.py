"""Registers deployments, and pauses those that nobody serves. What was set in the UI stays set.

Prefect's own `serve` and `apply` replace a deployment's schedules, defaults and pool, so this
talks to the server directly, and changes only what the code or a flag decides.
"""

import re
import socket
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, suppress
from itertools import count
from pathlib import Path
from typing import Any
from uuid import UUID

from prefect import Flow
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.actions import DeploymentUpdate
from prefect.client.schemas.responses import DeploymentResponse
from prefect.exceptions import ObjectNotFound

from ..flows._parameters import REQUIRED
from ..flows._source import Source, source_in
from ..flows._state import ensure_state_folder
from ..schemas._errors import InsightError
from ..storage._digests import digest_of
from ..storage._home import insight_home
from ..storage._locks import holding, is_held
from ._schedules import set_nightly
from ._serving import Service
from ._work_pool import job_variables

NOT_SERVED = "not-served"
"""The tag of a deployment that Insight paused. One that a person paused stays paused."""

_PAGE = 200
# A deployment's version says which project it is for and who serves it, since the UI can edit its
# parameters and tags. The first release left Prefect's own version there.
_VERSION = re.compile(r"(?P<project>\w{12})-(?P<owner>\w{8})")


class Registry:
    def __init__(self, client: SyncPrefectClient, service: Service) -> None:
        self._client, self._service = client, service
        self._owner = digest_of(socket.gethostname(), str(insight_home()))[:8]

    def name_for(self, flow: Flow[..., Any], source: Source) -> str:
        """The project's own name, with a suffix if another project has had it first."""
        name = re.sub(r"[^\w.@-]+", "-", "@".join(filter(None, (source.name, source.ref))))
        # Prefect cuts a name that ends in .py short.
        name = re.sub(r"\.(?=py$)", "-", name).strip(".") or "project"
        suffixed = f"{name}-{source.digest[:6]}"
        taken = self._find(flow, name)
        if self._find(flow, suffixed) or (taken and not _is_for(taken, source)):
            return suffixed
        return name

    def register(
        self, flow: Flow[..., Any], name: str, source: Source, *, nightly: bool
    ) -> DeploymentResponse:
        """Make the deployment or bring it up to date, and give it as the server then has it."""
        client, service = self._client, self._service
        deployment = self._find(flow, name)
        # One with no entry point is from a start that was stopped halfway.
        is_new = deployment is None or not deployment.entrypoint
        if deployment is None:
            description = (flow.description or "").partition("\n")[0]
            id = client.create_deployment(client.create_flow(flow), name, description=description)
            deployment = client.read_deployment(id)
        pool = deployment.work_pool_name if service.pool is None else service.pool
        if not pool and is_held(_lock_of(deployment.id)):
            raise InsightError(f"Another `insight serve` is serving {name}. Stop it first.")
        update = self._update(deployment, flow, source)
        if nightly and (is_new or service.cron or service.timezone):
            set_nightly(client, deployment, service.cron, service.timezone)
        client.update_deployment(deployment.id, update)
        return client.read_deployment(deployment.id)

    def pause(self, id: UUID) -> bool:
        """Pause a deployment until it is served again. False if it is paused or gone already."""
        with suppress(ObjectNotFound):
            deployment = self._client.read_deployment(id)
            if not deployment.paused:
                tagged = DeploymentUpdate(tags=[*deployment.tags, NOT_SERVED])
                self._client.update_deployment(id, tagged)
                self._client.pause_deployment(id)
                return True
        return False

    def pause_others(self, served: Collection[UUID], *, server_is_ours: bool) -> Iterator[str]:
        """Pause what was served from here before and is not now, and give the names.

        On another's server, a start speaks only for its own work pool, or for no pool.
        """
        for deployment in list(self._all()):
            version = _VERSION.fullmatch(deployment.version or "")
            is_ours = version["owner"] == self._owner if version else server_is_ours
            in_scope = server_is_ours or deployment.work_pool_name == (self._service.pool or None)
            is_served = deployment.id in served or is_held(_lock_of(deployment.id))
            if is_ours and in_scope and not is_served and self.pause(deployment.id):
                yield f"{self._client.read_flow(deployment.flow_id).name}/{deployment.name}"

    def _update(
        self, deployment: DeploymentResponse, flow: Flow[..., Any], source: Source
    ) -> DeploymentUpdate:
        service, form = self._service, _form_of(flow)
        saved = {k: v for k, v in deployment.parameters.items() if k not in Source.model_fields}
        given = {k: v for k, v in service.defaults.items() if k in form["properties"]}
        project = {"project": source.model_dump(exclude_defaults=True)}
        fields: dict[str, Any] = {
            "version": f"{source.digest[:12]}-{self._owner}",
            "entrypoint": f"{flow.fn.__module__}.{flow.fn.__name__}",
            "parameter_openapi_schema": form,
            "enforce_parameter_schema": True,
            "parameters": project | saved | given,
        }
        if NOT_SERVED in deployment.tags or not _VERSION.fullmatch(deployment.version or ""):
            fields |= {"paused": False, "tags": [t for t in deployment.tags if t != NOT_SERVED]}
        if service.pool not in (None, deployment.work_pool_name or ""):
            fields |= {"work_pool_name": service.pool or None, "work_queue_name": None}
        if fields.get("work_pool_name", deployment.work_pool_name):
            fields["job_variables"] = job_variables(deployment.job_variables, service.store)
        return DeploymentUpdate(**fields)

    def _find(self, flow: Flow[..., Any], name: str) -> DeploymentResponse | None:
        try:
            return self._client.read_deployment_by_name(f"{flow.name}/{name}")
        except ObjectNotFound:
            return None

    def _all(self) -> Iterator[DeploymentResponse]:
        """The server's deployments of Insight's flows."""
        for offset in count(step=_PAGE):
            page = self._client.read_deployments(limit=_PAGE, offset=offset)
            yield from (d for d in page if (d.entrypoint or "").startswith("insight.flows."))
            if len(page) < _PAGE:
                return


def being_served(deployment: UUID) -> AbstractContextManager[None]:
    """Lock a deployment, so that another `insight serve` of this home does not pause it."""
    return holding(_lock_of(deployment))


def _lock_of(deployment: UUID) -> Path:
    return ensure_state_folder("served") / f"{deployment}.lock"


def _is_for(deployment: DeploymentResponse, source: Source) -> bool:
    if version := _VERSION.fullmatch(deployment.version or ""):
        return source.digest.startswith(version["project"])
    return not deployment.entrypoint or source_in(deployment.parameters) == source


def _form_of(flow: Flow[..., Any]) -> dict[str, Any]:
    """The flow's parameters as its form shows them, with the project as one field."""
    schema = flow.parameters.model_dump_for_openapi()
    shown = {k: v for k, v in schema["properties"].items() if k not in Source.model_fields}
    required = [name for name, field in shown.items() if field.get(REQUIRED)]
    for name, field in shown.items():
        # The UI would save a default of None into a schedule, where it lifts the token cap.
        if name in required or field.get("default") is None:
            shown[name] = {key: value for key, value in field.items() if key != "default"}
    return schema | {"properties": shown, "required": required}
