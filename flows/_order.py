"""The order of each flow's phases, and what each phase is given. Both engines follow it.

Phases are imported when their flow gets to them, as most runs stop after preflight.
"""

from functools import partial
from typing import TYPE_CHECKING

from ..phases._build.preflight import preflight
from ..phases._run import Run
from ..phases._runner import PhaseRunner
from ..schemas.build import BuildReport
from ..storage._store import DamagedStoreError

if TYPE_CHECKING:
    from ..phases._audit.outcome import Brief
    from ..phases._audit.report import Reported


def build_phases(run: Run, *, with_domains: bool = True) -> BuildReport:
    """`with_domains`, a domain graph that is there is kept current too."""
    try:
        return _build_phases(run, with_domains)
    except DamagedStoreError:
        if run.options.dry_run:
            raise
        run.start_again()
        run.report.notices.append("The cache was damaged, so the build started again without it.")
        return _build_phases(run, with_domains)


def _build_phases(run: Run, with_domains: bool) -> BuildReport:
    phase = PhaseRunner(run)
    if plan := phase(preflight):
        from ..phases._build.analyze import analyze
        from ..phases._build.architecture import architecture
        from ..phases._build.assemble import assemble
        from ..phases._build.batch import batch
        from ..phases._build.review import review
        from ..phases._build.save import save
        from ..phases._build.scan import scan
        from ..phases._build.tour import tour

        scanned = phase(scan, plan)
        batches = phase(batch, scanned)
        analysed = phase(analyze, scanned, batches)
        if plan.defers_files and run.memory.preview:
            run.memory.preview(run.checkout, scanned.files.analysis.draft)
        assembled = phase(assemble, scanned, analysed)
        layers = phase(architecture, scanned, assembled)
        steps = phase(tour, scanned, assembled, layers)
        reviewed = phase(review, scanned, assembled, layers, steps)
        saved = phase(save, plan, scanned, reviewed)
        has_saved = not (plan.defers_files or run.options.dry_run)
        if with_domains and has_saved and run.output.domain_graph.exists():
            from ..phases._domain.phases import refresh

            phase(refresh, saved)
    return run.report


def domain_phases(run: Run) -> BuildReport:
    from ..phases._domain.phases import assemble, build, describe, save, trace
    from ..phases._other_graphs import review

    phase = PhaseRunner(run)
    built = phase(build, partial(build_phases, with_domains=False))
    traced = phase(trace, built)
    names = phase(describe, built.paid, traced)
    assembled = phase(assemble, traced, names)
    reviewed = phase(review, assembled)
    phase(save, built.paid, assembled, reviewed)
    return run.report


def wiki_phases(run: Run) -> BuildReport:
    from ..phases._other_graphs import review
    from ..phases._wiki.phases import assemble, link, read, save, scan

    phase = PhaseRunner(run)
    scanned = phase(scan)
    linked = phase(link, scanned)
    readings = phase(read, scanned, linked)
    assembled = phase(assemble, linked, readings)
    reviewed = phase(review, assembled)
    phase(save, scanned, assembled, reviewed)
    return run.report


def audit_phases(run: Run, brief: "Brief") -> "Reported":
    from ..phases._audit.phases import accept, plan, read
    from ..phases._audit.report import report

    phase = PhaseRunner(run)
    audit = phase(plan, brief)
    while audit.has_more:
        audit = phase(accept, audit, phase(read, audit))
    return phase(report, audit)
