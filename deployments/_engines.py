"""Chooses how a build runs: inline, or as a Prefect flow."""

import os
from dataclasses import asdict
from pathlib import Path

import msgspec

from ..flows._order import call_directly, run_phases
from ..phases._run import Progress, open_run
from ..schemas.build import BuildOptions, BuildReport
from ._addresses import known_server


def run_build(path: Path, options: BuildOptions, progress: Progress) -> BuildReport:
    if uses_prefect(options):
        report = run_flow("build:build_graph", path, options, progress)
        return msgspec.convert(report, BuildReport)
    with open_run(path, options, "inline", progress) as run:
        return run_phases(run, call_directly)


def uses_prefect(options: BuildOptions) -> bool:
    if options.dry_run or options.engine == "inline":
        return False
    return options.engine == "prefect" or options.llm or known_server() is not None


def run_flow(
    flow: str, path: Path, options: BuildOptions, progress: Progress, **parameters: object
) -> object:
    """Run `module:function` of `flows` on a project, and give its result as JSON values.

    The flow gets `path`, the options that it has parameters for, and `parameters`.
    """
    from ..analysis._inventory import locate
    from ._launch import launched

    root = os.fspath(locate(path).root)
    with launched(known_server()) as launch:
        return launch.call(
            "_flow_job:run_flow",
            progress,
            flow=flow,
            path=root,
            options=asdict(options),
            parameters=parameters,
            server_is_temporary=launch.owns_server,
        )
