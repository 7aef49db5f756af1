"""`insight serve`."""

import json as json_text
import sys
from contextlib import ExitStack
from typing import Annotated

import msgspec
from cyclopts import Parameter, validators

from ...._system.processes import interrupt_on_termination
from ....deployments import _serving
from ....deployments._addresses import kept_password
from ....deployments._launch import require_prefect
from ....deployments._serving import Service, Serving, find_projects
from ....schemas._errors import InsightError
from ....schemas.build import Depth
from ...web._projects import serving_projects
from .._dashboard import Port
from .._output import JsonFlag, say
from .._serve_report import serve_report

TokenCap = Annotated[int | None, Parameter(validator=validators.Number(gt=0))]


def serve(
    paths: Annotated[list[str], Parameter(name="PATH")],
    /,
    *,
    port: Port = None,
    dashboard_port: Port = None,
    cron: str | None = None,
    timezone: str | None = None,
    llm: Annotated[bool | None, Parameter(negative="--no-llm")] = None,
    model: str | None = None,
    depth: Depth | None = None,
    max_tokens: TokenCap = None,
    batch: Annotated[bool | None, Parameter(negative="--no-batch")] = None,
    ref: str = "",
    pool: str | None = None,
    store: str | None = None,
    json: JsonFlag = False,
) -> None:
    """Start Prefect's server and UI, and serve builds of projects on demand and every night.

    Schedules and defaults are kept from one start to the next, and a flag changes only what it
    names. With PREFECT_API_URL set, that server is used instead. Ctrl-C stops everything.

    Parameters
    ----------
    paths
        The projects' folders, or git URLs to keep clones of.
    port
        The server's port on 127.0.0.1. The default is 4200, and 0 takes any free one.
    dashboard_port
        The port of the projects' dashboards. The default is the last one, and 4201 at first.
    cron
        When to rebuild in full. A new project gets "0 2 * * *", every night at two.
    timezone
        The schedule's time zone, such as Europe/Paris. A new project gets this machine's.
    llm
        Use a model in the nightly runs, and by default in the others. It is sent source.
    model
        The runs' model.
    depth
        How much source the model sees. A new project gets standard.
    max_tokens
        The most tokens that each run may spend.
    batch
        Send the builds' requests as Message Batches, which cost half and may take a day.
    ref
        The branch, tag or full commit id to build of each git URL.
    pool
        Leave the runs to the Prefect workers of this work pool, which is made if missing. An
        empty name takes them back.
    store
        A folder or fsspec URL that receives each graph and the model's replies.
    """
    require_prefect()
    flags = {"llm": llm, "model": model, "depth": depth, "max_tokens": max_tokens, "batch": batch}
    defaults = {name: value for name, value in flags.items() if value is not None}
    service = Service(find_projects(paths, ref), defaults, cron, timezone, pool, store)
    folders = {each.path or each.git_url: each.folder for each in service.projects}
    dashboards = ExitStack()

    def announce(serving: Serving) -> None:
        if serving.stays:
            token = kept_password()
            try:
                shown = serving_projects(folders, dashboard_port, token)
                serving.dashboards, serving.dashboard_token = dashboards.enter_context(shown), token
            except InsightError as error:
                if dashboard_port is not None:
                    raise
                say(f"No dashboard is served. {error}", sys.stderr)
        say(json_text.dumps(msgspec.to_builtins(serving)) if json else serve_report(serving))

    interrupt_on_termination()
    say("starting Prefect", sys.stderr)
    try:
        with dashboards:
            _serving.serve(service, port, announce)
    except KeyboardInterrupt:
        say("stopped", sys.stderr)
