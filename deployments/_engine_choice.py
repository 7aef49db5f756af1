"""Chooses how a command's phases run: inline, or as a Prefect flow."""

import os
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import TypeVar

import msgspec

from .._system.processes import HAS_PROCESS_GROUPS
from ..flows._order import build_phases, domain_phases, wiki_phases
from ..phases._remote.address import chosen_store
from ..phases._run import Progress, Run, open_run
from ..schemas.build import BuildOptions, BuildReport
from ._addresses import known_server

Report = TypeVar("Report")

BUILD_FLOW = "build:build_graph"


def run_build(path: Path, options: BuildOptions, progress: Progress) -> BuildReport:
    return run_on_engine(BUILD_FLOW, build_phases, BuildReport, path, options, progress)


def run_domain(path: Path, options: BuildOptions, progress: Progress) -> BuildReport:
    return run_on_engine("domain:domain_graph", domain_phases, BuildReport, path, options, progress)


def run_wiki(path: Path, options: BuildOptions, progress: Progress) -> BuildReport:
    return run_on_engine("wiki:wiki_graph", wiki_phases, BuildReport, path, options, progress)


def run_on_engine(
    flow: str,
    inline: Callable[[Run], Report],
    report_type: type[Report],
    path: Path,
    options: BuildOptions,
    progress: Progress,
    /,
    **parameters: object,
) -> Report:
    """Call `inline` with an open run, or else run the flow `module:function` of `flows`.

    The flow gets `path`, the options that it has parameters for, and `parameters`. They and its
    report cross between processes as JSON.
    """
    if not _uses_prefect(options):
        with open_run(path, options, "inline", progress) as run:
            return inline(run)

    from ..analysis._inventory import locate
    from ._launch import launched

    # A job works in another folder, and a bad URL should not wait for a server to start.
    options = replace(options, store=chosen_store(options.store) or "")
    root = os.fspath(locate(path).root)
    with launched(known_server()) as launch:
        report = launch.call(
            "_flow_job:run_flow",
            progress,
            flow=flow,
            path=root,
            options=asdict(options),
            parameters=parameters,
            server_is_temporary=launch.owns_server,
        )
    return msgspec.convert(report, report_type)


def _uses_prefect(options: BuildOptions) -> bool:
    if options.dry_run or options.engine == "inline":
        return False
    if options.engine == "prefect":
        return True
    return HAS_PROCESS_GROUPS and (options.llm or known_server() is not None)
