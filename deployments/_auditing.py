"""`insight audit`, on whichever engine its options choose."""

from dataclasses import asdict
from pathlib import Path

from ..flows._order import audit_phases
from ..knowledge._snapshots.questions import lens_for
from ..llm._model import Model
from ..llm._settings import credentials
from ..phases._audit.outcome import AuditReport, Brief
from ..phases._run import Progress, Run
from ..schemas.build import BuildOptions
from ._engine_choice import run_on_engine


def run_audit(path: Path, brief: Brief, options: BuildOptions, progress: Progress) -> AuditReport:
    # Refuse what can be refused before a server is started or a folder is made.
    lens_for("audit", brief.question, "1", brief.only)
    model = Model(consent=options.llm, name=options.model, dry_run=options.dry_run)
    if not options.dry_run:
        credentials(model.settings)

    def inline(run: Run) -> AuditReport:
        return audit_phases(run, brief).result()

    flow = "_audit:audit_project"
    return run_on_engine(flow, inline, AuditReport, path, options, progress, **asdict(brief))
