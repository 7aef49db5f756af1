"""What `insight serve` prints once it is ready."""

import json
import shlex
from collections.abc import Iterator
from typing import Any

from ...deployments._serving import DeploymentSummary, Serving


def serve_report(serving: Serving) -> str:
    return "\n".join(_lines(serving))


def _lines(serving: Serving) -> Iterator[str]:
    yield f"Prefect UI: {serving.ui}"
    for project, address in serving.dashboards.items():
        yield f"Dashboard of {project}: {address}"
    if serving.auth:
        yield f"Sign in with: {serving.auth}"
    elif serving.dashboard_token:
        yield f"Sign in to a dashboard with: {serving.dashboard_token}"
    for name, deployment in serving.details.items():
        yield f"  {name}{' (paused in the UI)' if deployment.paused else ''}"
        yield from (f"    {line}" for line in _settings(deployment))
    if serving.no_longer_served:
        yield f"Paused, as no longer served: {', '.join(serving.no_longer_served)}"
    if pools := sorted({each.pool for each in serving.details.values() if each.pool}):
        yield f"Start workers with PREFECT_API_URL={serving.api} and PREFECT_API_AUTH_STRING set:"
        yield from (f"  prefect worker start --pool {shlex.quote(pool)}" for pool in pools)
    if serving.stays:
        yield "Ctrl-C stops everything."


def _settings(deployment: DeploymentSummary) -> Iterator[str]:
    for each in deployment.schedules:
        notes = [each.when, *_assignments(each.parameters), *([] if each.active else ["off"])]
        yield f"{each.name or 'schedule'}: {', '.join(notes)}"
    if defaults := _assignments({k: v for k, v in deployment.defaults.items() if k != "project"}):
        yield f"defaults: {', '.join(defaults)}"


def _assignments(parameters: dict[str, Any]) -> list[str]:
    return [f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in parameters.items()]
