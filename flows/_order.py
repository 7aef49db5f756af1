"""The order of each flow's phases. It exists once, and each engine supplies a way to run one."""

import time
from collections.abc import Callable
from importlib import import_module
from typing import Any

from ..phases._run import Run
from ..schemas.build import BuildReport
from ..storage._artifacts import Artifact

RunPhase = Callable[..., Any]
"""Given a phase's name, the run and the artifacts it follows from, gives the phase's artifact."""


def timed(run: Run, run_phase: RunPhase) -> Callable[..., Artifact]:
    """`run_phase` for this run, with each phase announced, and its time put in the report."""

    def phase(name: str, *after: Artifact) -> Artifact:
        run.progress(name, 0, 0)
        started = time.perf_counter()
        artifact = run_phase(name, run, *after)
        run.report.seconds[name] = round(time.perf_counter() - started, 3)
        if artifact and artifact.cached:
            run.report.cached.append(name)
        return artifact

    return phase


def run_phases(run: Run, run_phase: RunPhase) -> BuildReport:
    phase = timed(run, run_phase)
    if plan := phase("preflight"):
        scanned = phase("scan", plan)
        batches = phase("batch", scanned)
        analysed = phase("analyze", batches)
        assembled = phase("assemble", scanned, analysed)
        layers = phase("architecture", assembled)
        tour = phase("tour", scanned, assembled, layers)
        reviewed = phase("review", scanned, assembled, layers, tour)
        phase("save", reviewed, scanned, assembled, layers, tour)
    return run.report


def call_directly(name: str, run: Run, *after: Artifact) -> Artifact | None:
    """The inline engine. A phase is imported when reached, as most runs stop after preflight."""
    artifact = getattr(import_module(f"..phases._{name}", __package__), name)(run, *after)
    return run.prose.account_for(artifact) if artifact and run.prose else artifact


Wrapper = Callable[[RunPhase], RunPhase]
"""Given the way to call a flow's phases directly, gives the way that an engine runs them."""


def domain_phases(run: Run, engine: Wrapper = lambda call: call) -> BuildReport:
    from ..phases._domain import DomainPhases

    phase = timed(run, engine(DomainPhases(run, lambda plain: run_phases(plain, call_directly))))
    traced = phase("trace", phase("build"))
    assembled = phase("assemble", traced, phase("describe", traced))
    phase("save", assembled, phase("review", assembled))
    return run.report


def wiki_phases(run: Run, engine: Wrapper = lambda call: call) -> BuildReport:
    from ..phases._wiki import WikiPhases

    phase = timed(run, engine(WikiPhases(run)))
    linked = phase("link", phase("scan"))
    assembled = phase("assemble", linked, phase("read", linked))
    phase("save", assembled, phase("review", assembled))
    return run.report
