"""A session: the stored snapshot beside the files as they are now.

The CLI, the MCP tools and the audit all plan, check and accept batches through one.
"""

from collections.abc import Container, Iterable

from msgspec import field

from ...analysis._incremental import Progress
from ...analysis._inventory import Checkout
from .advancing import CheckedBatch, advance, start_plan
from .claims import CamelStruct, Claim, Lens
from .errors import SnapshotError
from .findings import Backlog, Finding, backlog_of
from .planning import BLOCKED, REUSE_OFF, SPOT_CHECK_FAILED, make_plan
from .plans import Batch, Plan, Request
from .questions import check_scope, files_in_scope
from .records import FileRecord
from .reuse_setting import read_reuse_setting
from .scan import ProjectScan
from .spot_check import SpotCheck, compare_samples
from .store import Store


class Validation(CamelStruct, kw_only=True):
    schema_version: str = "BatchValidationResultV1"
    status: str = "inconclusive"
    """pass, fail or inconclusive."""
    notes: list[str] = []


PASSED = Validation(status="pass")


class Receipt(CamelStruct, kw_only=True):
    schema_version: str = "IncrementalAnalysisReceiptV2"
    plan_id: str
    batch_id: str | None
    status: str
    """accepted, duplicate-accepted, unchanged, provisional or invalid."""
    accepted_pointer_advanced: bool = False
    next_batch_id: str | None = None
    batches_accepted: int = 0
    batch_total: int = 0
    checkpoint: str = ""
    files_read: list[str] = []
    files_reused: int = 0
    files_invalidated: int = 0
    claims: int = 0
    spot_check: SpotCheck | None = field(default=None, name="oracle")
    validation: Validation | None = None
    findings: list[Finding] = []
    backlog: Backlog | None = None
    """Once the last batch is accepted."""
    evidence: str = ""
    reports: list[str] = []


class SnapshotSession:
    """To call `commit` or `check_sample`, take the output folder's lock before making one."""

    def __init__(self, checkout: Checkout, store: Store, progress: Progress) -> None:
        self.store = store
        self.reuse = read_reuse_setting(store.output)
        self.snapshot, self.fault = store.load()
        self.has_failed_check = bool(self.snapshot and store.has_failed_check(self.snapshot))
        self.scan = ProjectScan(checkout, progress, trusts_cache=not self.has_failed_check)

    def plan(self, request: Request) -> Plan:
        check_scope(request.lens, self.scan.files)
        return self.plan_unchecked(request)

    def plan_unchecked(self, request: Request) -> Plan:
        """Make a plan, even if a path that the lens names is gone."""
        known = {
            self.fault: bool(self.fault),
            REUSE_OFF: not self.reuse.allows_reuse,
            SPOT_CHECK_FAILED: self.has_failed_check,
        }
        reasons = [reason for reason, holds in known.items() if holds]
        return make_plan(self.scan, self.snapshot, request, reasons)

    def observe(self, paths: Iterable[str], lens: Lens) -> list[FileRecord]:
        return [self.scan.observe(path, lens) for path in paths]

    def sample(self, plan: Plan) -> list[FileRecord]:
        return [self.scan.observe_afresh(path, plan.lens) for path in plan.sample_paths]

    def check_sample(self, plan: Plan, *submitted: list[FileRecord]) -> SpotCheck:
        """Run the spot check. A failure is saved, and makes the next plan full."""
        check = self.compare_sample(plan, self.sample(plan), *submitted)
        if check.status == "fail" and self.snapshot:
            self.store.mark_failed_check(self.snapshot)
        return check

    def compare_sample(self, plan: Plan, *samples: list[FileRecord]) -> SpotCheck:
        cached = self.observe(plan.sample_paths, plan.lens)
        return compare_samples(plan.sample_paths, self.snapshot, cached, *samples)

    def checked_batch(
        self,
        plan: Plan,
        batch: Batch,
        judged: tuple[list[Claim], list[Finding]],
        unread: Iterable[str] = (),
        passed_over: Container[str] = (),
    ) -> CheckedBatch:
        """Make a batch's records from the files, and add a reader's claims and findings."""
        claims, findings = judged
        records = self.observe(batch.paths, plan.lens)
        for record in records:
            own = [each for each in claims if each.path == record.path]
            record.set_judgements(own, "" if record.path in passed_over else plan.request.depth)
        return CheckedBatch(batch, records, findings, unread=set(unread))

    def commit(
        self,
        plan: Plan,
        batches: list[CheckedBatch],
        spot_check: SpotCheck,
        validation: Validation = PASSED,
    ) -> Receipt:
        """Accept the plan's next batches, in one write."""
        self.snapshot = advance(self.snapshot, plan, batches, self.scan)
        receipt = self.receipt(plan, "accepted", batches, spot_check)
        receipt.validation = validation
        self.scan.keep_facts()  # Before the mark of a failed spot check goes.
        self.store.save(self.snapshot, plan, receipt)
        return receipt

    def receipt(
        self, plan: Plan, status: str, batches: list[CheckedBatch], spot_check: SpotCheck
    ) -> Receipt:
        """Describe what came of some batches. `plan` is as it was before them."""
        is_taken = status == "accepted"
        rest = plan.after(*(each.batch.batch_id for each in batches if is_taken))
        left, done = rest.batches, len(rest.accepted_batch_ids)
        known = self.snapshot.lens(plan.lens.lens_id) if self.snapshot and is_taken else None
        findings = [each for checked in batches for each in checked.findings]
        stored = {each.finding_id: each for each in (known.finding_anchors if known else ())}
        return Receipt(
            plan_id=plan.plan_id,
            batch_id=batches[-1].batch.batch_id if batches else None,
            status=status,
            accepted_pointer_advanced=is_taken,
            next_batch_id=left[0].batch_id if left else None,
            batches_accepted=done,
            batch_total=done + len(left),
            checkpoint=batches[-1].batch.checkpoint if batches else "",
            files_read=[path for each in batches for path in each.batch.paths],
            files_reused=len(plan.reused_paths),
            files_invalidated=len(plan.changed) + len(plan.affected) + len(plan.delta.lost),
            claims=sum(len(record.claims) for each in batches for record in each.records),
            spot_check=spot_check,
            findings=[stored.get(each.finding_id, each) for each in findings],
            backlog=self.backlog(rest) if is_taken and not left else None,
            evidence=str(self.store.evidence_folder(plan.plan_id)) if is_taken else "",
        )

    def backlog(self, plan: Plan) -> Backlog:
        """List the findings so far, counting as stale those that the remaining `plan` retires."""
        snapshot, files = start_plan(self.snapshot, plan, self.scan), self.scan.digests
        known = snapshot.lens(plan.lens.lens_id)
        assert known
        findings, wanted = known.finding_anchors, files_in_scope(plan.lens, files)
        recorded = {each.path: each.content_identity for each in snapshot.records}
        stale = [f for f in findings if f.state == "stale" and not wanted.isdisjoint(f.paths)]
        counts = {
            "Batches not yet accepted": len(plan.batches),
            "Files not yet read for this question": len(wanted.difference(known.coverage_paths)),
            "Files with no current record": len(files.items() - recorded.items()),
            "Findings that are stale": len(stale),
        }
        return backlog_of(findings, [f"{what}: {n:,}" for what, n in counts.items() if n])


def refusal_if_blocked(plan: Plan) -> SnapshotError | None:
    if plan.state != BLOCKED:
        return None
    advice = "Raise the limit, or leave files out with .agentteam-insightignore."
    return SnapshotError("inventory-over-limit", plan.blocked_because, advice)


def require_unblocked(plan: Plan) -> Plan:
    if refusal := refusal_if_blocked(plan):
        raise refusal
    return plan
