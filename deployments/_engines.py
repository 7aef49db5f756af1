"""Chooses how a build runs: inline, or as a Prefect flow."""

from pathlib import Path

from ..flows._order import call_directly, run_phases
from ..phases._run import Progress, open_run
from ..schemas.build import BuildOptions, BuildReport


def run_build(path: Path, options: BuildOptions, progress: Progress) -> BuildReport:
    with open_run(path, options, "inline", progress) as run:
        return run_phases(run, call_directly)
