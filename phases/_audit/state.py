"""What an audit's phases hand to each other."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...knowledge._snapshots.findings import Finding
from ...knowledge._snapshots.plans import Plan
from ...knowledge._snapshots.session import SnapshotSession
from ...knowledge._snapshots.spot_check import SpotCheck
from ...storage._artifacts import Artifact
from .outcome import Brief
from .reader import Reader


@dataclass(frozen=True, kw_only=True)
class Audit:
    """An audit's plan, and how far it has got."""

    artifact: Artifact
    brief: Brief
    session: SnapshotSession
    spot_check: SpotCheck | None
    """None in a dry run, which stores nothing."""
    reader: Reader
    wanted: set[str]
    """The files that the question is about."""
    passed_over: dict[str, str]
    """Those that are not worth a request, each with the reason."""
    plan: Plan
    left: Plan
    is_stopped: bool = False
    """Whether the cap or the endpoint has cut a batch short."""
    provisional: Sequence[Finding] = ()
    with_gaps: int = 0
    """How many of the accepted batches have a file that got no reply."""

    @property
    def has_more(self) -> bool:
        return bool(self.left.batches) and not self.is_stopped
