"""`insight serve`."""

import json as json_text
import shlex
import sys
from collections.abc import Iterator
from typing import Annotated

import msgspec
from cyclopts import Parameter, validators

from ...._system.processes import interrupt_on_termination
from ....deployments import _serving
from ....deployments._serving import NIGHTLY, Service, Serving, find_projects
from ....schemas.build import BuildOptions, Depth
from .._output import JsonFlag, say

Port = Annotated[int | None, Parameter(validator=validators.Number(gte=0, lte=65535))]
TokenCap = Annotated[int | None, Parameter(validator=validators.Number(gt=0))]


def serve(
    paths: Annotated[list[str], Parameter(name="PATH")],
    /,
    *,
    port: Port = None,
    cron: str = NIGHTLY,
    timezone: str | None = None,
    llm: bool = False,
    model: str | None = None,
    depth: Depth = "standard",
    max_tokens: TokenCap = None,
    ref: str = "",
    pool: str | None = None,
    json: JsonFlag = False,
) -> None:
    """Start Prefect's server and UI, and serve builds of projects on demand and every night.

    With PREFECT_API_URL set, that server is used instead. Ctrl-C stops everything.

    Parameters
    ----------
    paths
        The projects' folders, or git URLs to keep clones of.
    port
        The server's port on 127.0.0.1. The default is 4200, and 0 takes any free one.
    cron
        When to rebuild in full. The default is "0 2 * * *", every night at two.
    timezone
        The schedule's time zone, such as Europe/Paris. The default is this machine's.
    llm
        Use a model in the nightly runs, and by default in the others. It is sent source.
    model
        The runs' model.
    depth
        How much source the model sees. The default is standard.
    max_tokens
        The most tokens that each run may spend.
    ref
        The branch, tag or full commit id to build of each git URL.
    pool
        Leave the runs to the Prefect workers of this work pool, which is made if missing.
    """
    defaults = BuildOptions(llm=llm, model=model, depth=depth, max_tokens=max_tokens)
    service = Service(find_projects(paths, ref), defaults, cron, timezone, pool)

    def announce(serving: Serving) -> None:
        as_json = json_text.dumps(msgspec.to_builtins(serving))
        say(as_json if json else "\n".join(_lines(serving, pool)))

    interrupt_on_termination()
    say("starting Prefect", sys.stderr)
    try:
        _serving.serve(service, port, announce)
    except KeyboardInterrupt:
        say("stopped", sys.stderr)


def _lines(serving: Serving, pool: str | None) -> Iterator[str]:
    yield f"Prefect UI: {serving.ui}"
    if serving.auth:
        yield f"Sign in with: {serving.auth}"
    yield from (f"  {name}" for name in serving.deployments)
    yield f"Full rebuilds: {serving.schedule}"
    if pool:
        yield f"Start workers with PREFECT_API_URL={serving.api} and PREFECT_API_AUTH_STRING set:"
        yield f"  prefect worker start --pool {shlex.quote(pool)}"
    if serving.auth or not pool:
        yield "Ctrl-C stops everything."
