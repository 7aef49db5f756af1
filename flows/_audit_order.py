"""The order of an audit's phases. It exists once, and each engine supplies a way to run one."""

from collections.abc import Callable

from ..phases._audit.audit import Audit
from ..phases._run import Run
from ._order import RunPhase


def run_audit_phases(
    run: Run, audit: Audit, engine: Callable[[RunPhase], RunPhase] = lambda call: call
) -> None:
    phase = engine(lambda name, *_: getattr(audit, name)())
    run.progress("plan", 0, 0)
    last = phase("plan", run)
    while audit.has_more:
        last = phase("accept", run, phase("read", run, last))
    phase("report", run, last)
