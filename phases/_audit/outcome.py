"""What an audit is asked, and what it reports."""

from dataclasses import dataclass

from ...knowledge._snapshots.claims import CamelStruct
from ...knowledge._snapshots.findings import Backlog, Finding
from ...schemas.build import Estimate, Note, Usage


@dataclass(frozen=True)
class Brief:
    question: str
    only: list[str]
    matrix: bool


class AuditReport(CamelStruct, kw_only=True):
    question: str
    lens_id: str
    engine: str
    model: str
    plan_id: str
    full_reasons: list[str]
    resumed: bool
    files: int
    """Those that the question is about."""
    read_paths: list[str]
    """What the plan had left to read of them."""
    sent_paths: list[str]
    """Those that went to the model."""
    recalled: int
    """How many others were answered by earlier replies."""
    batches_accepted: int
    batch_total: int
    backlog: Backlog
    provisional: list[Finding]
    """From batches that are not complete. They are not stored."""
    rejected: list[Note]
    """Findings that failed their check."""
    missing: list[Note]
    not_asked: list[Note]
    withheld: list[Note]
    skipped: list[Note]
    model_calls: int
    usage: Usage | None
    estimate: Estimate | None
    described: int = 0
    """How many files got a reply that this run paid for."""
    stopped: str | None = None
    """Why the audit ended before it had read everything: its cap, or the model's failure."""
    reports: list[str] = []
