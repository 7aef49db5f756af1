"""One look at a project and its snapshot, and the steps that every way of using them shares."""

from collections.abc import Container, Iterable

from ...analysis._incremental import Progress
from ...analysis._inventory import Checkout
from .advancing import Reading, advance, begun
from .claims import Claim, Lens, Shape
from .errors import SnapshotError
from .findings import Backlog, Finding, backlog_of
from .lenses import check_scope, paths_of
from .oracle import Verdict, verdict_on
from .planning import BLOCKED, ORACLE_FAILED, REUSE_OFF, make_plan
from .plans import Batch, Plan, Request
from .records import FileRecord
from .store import Store
from .survey import Survey
from .switch import read_switch


class Validation(Shape, kw_only=True):
    schema_version: str = "BatchValidationResultV1"
    status: str = "inconclusive"
    """pass, fail or inconclusive."""
    notes: list[str] = []


PASSED = Validation(status="pass")


class Receipt(Shape, kw_only=True):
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
    oracle: Verdict | None = None
    validation: Validation | None = None
    findings: list[Finding] = []
    backlog: Backlog | None = None
    """Once the last batch is accepted."""
    evidence: str = ""
    reports: list[str] = []


class Keeper:
    """To call `commit` or `check_sample`, take the output folder's lock before making one."""

    def __init__(self, checkout: Checkout, store: Store, progress: Progress) -> None:
        self.store = store
        self.switch = read_switch(store.output)
        self.snapshot, self.fault = store.load()
        self.has_failed_oracle = bool(self.snapshot and store.has_failed_oracle(self.snapshot))
        self.survey = Survey(checkout, progress, trusts_cache=not self.has_failed_oracle)

    def plan(self, request: Request) -> Plan:
        check_scope(request.lens, self.survey.files)
        return self.plan_unchecked(request)

    def plan_unchecked(self, request: Request) -> Plan:
        """Even if a path that the lens names has gone."""
        known = {
            self.fault: bool(self.fault),
            REUSE_OFF: not self.switch.allows_reuse,
            ORACLE_FAILED: self.has_failed_oracle,
        }
        reasons = [reason for reason, holds in known.items() if holds]
        return make_plan(self.survey, self.snapshot, request, reasons)

    def observe(self, paths: Iterable[str], lens: Lens) -> list[FileRecord]:
        return [self.survey.observe(path, lens) for path in paths]

    def sample(self, plan: Plan) -> list[FileRecord]:
        return [self.survey.observe_afresh(path, plan.lens) for path in plan.sample_paths]

    def check_sample(self, plan: Plan, *submitted: list[FileRecord]) -> Verdict:
        """A failure is remembered, and makes the next plan full."""
        verdict = self.verdict(plan, self.sample(plan), *submitted)
        if verdict.status == "fail" and self.snapshot:
            self.store.fail_oracle(self.snapshot)
        return verdict

    def verdict(self, plan: Plan, *samples: list[FileRecord]) -> Verdict:
        cached = self.observe(plan.sample_paths, plan.lens)
        return verdict_on(plan.sample_paths, self.snapshot, cached, *samples)

    def reading(
        self,
        plan: Plan,
        batch: Batch,
        judged: tuple[list[Claim], list[Finding]],
        unread: Iterable[str] = (),
        passed_over: Container[str] = (),
    ) -> Reading:
        """A batch of Insight's own observations, with a reader's claims added."""
        claims, findings = judged
        records = self.observe(batch.paths, plan.lens)
        for record in records:
            own = [each for each in claims if each.path == record.path]
            record.set_judgements(own, "" if record.path in passed_over else plan.request.depth)
        return Reading(batch, records, findings, unread=set(unread))

    def commit(
        self, plan: Plan, readings: list[Reading], oracle: Verdict, validation: Validation = PASSED
    ) -> Receipt:
        """Accept the plan's next batches, in one write."""
        self.snapshot = advance(self.snapshot, plan, readings, self.survey)
        receipt = self.receipt(plan, "accepted", readings, oracle)
        receipt.validation = validation
        self.survey.keep_facts()  # Before the mark of a failed oracle goes.
        self.store.save(self.snapshot, plan, receipt)
        return receipt

    def receipt(self, plan: Plan, status: str, readings: list[Reading], oracle: Verdict) -> Receipt:
        """`plan` is as it was before the readings, which have been taken if they are `accepted`."""
        is_taken = status == "accepted"
        taken = [each.batch.batch_id for each in readings if is_taken]
        rest = plan.after([*plan.accepted_batch_ids, *taken])
        left, done = rest.batches, len(rest.accepted_batch_ids)
        known = self.snapshot.lens(plan.lens.lens_id) if self.snapshot and is_taken else None
        findings = [each for reading in readings for each in reading.findings]
        stored = {each.finding_id: each for each in (known.finding_anchors if known else ())}
        return Receipt(
            plan_id=plan.plan_id,
            batch_id=readings[-1].batch.batch_id if readings else None,
            status=status,
            accepted_pointer_advanced=is_taken,
            next_batch_id=left[0].batch_id if left else None,
            batches_accepted=done,
            batch_total=done + len(left),
            checkpoint=readings[-1].batch.checkpoint if readings else "",
            files_read=[path for each in readings for path in each.batch.paths],
            files_reused=len(plan.reused_paths),
            files_invalidated=len(plan.changed) + len(plan.affected) + len(plan.delta.lost),
            claims=sum(len(record.claims) for each in readings for record in each.records),
            oracle=oracle,
            findings=[stored.get(each.finding_id, each) for each in findings],
            backlog=self.backlog(rest) if is_taken and not left else None,
            evidence=str(self.store.evidence_folder(plan.plan_id)) if is_taken else "",
        )

    def backlog(self, plan: Plan) -> Backlog:
        """`plan` is what is left of it. Findings that it makes stale are so before it starts."""
        snapshot, files = begun(self.snapshot, plan, self.survey), self.survey.digests
        known = snapshot.lens(plan.lens.lens_id)
        assert known
        findings, wanted = known.finding_anchors, paths_of(plan.lens, files)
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
    advice = "Raise the limit, or leave files out with .agentteam-insightignore."
    is_blocked = plan.state == BLOCKED
    return (
        SnapshotError("inventory-over-limit", plan.blocked_because, advice) if is_blocked else None
    )


def require_unblocked(plan: Plan) -> Plan:
    if refusal := refusal_if_blocked(plan):
        raise refusal
    return plan
