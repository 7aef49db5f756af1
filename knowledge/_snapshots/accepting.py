"""Checks and accepts one batch from a reader outside Insight."""

from collections.abc import Sequence

import msgspec
from msgspec import field
from msgspec.structs import replace

from ...analysis._secrets import redact
from ...analysis._text import decode_text
from ...schemas._json import Json
from .advancing import CheckedBatch
from .checking import check_records, refusal
from .claims import CamelStruct, Claim
from .errors import SnapshotError
from .findings import Finding
from .judgements import ClaimMaker, Judgement
from .plans import Batch, Plan
from .records import FileRecord
from .session import Receipt, SnapshotSession, Validation, require_unblocked

_FINDING_KEYS = ("findingId", "priority", "title", "statement", "theme", "path", "claimId")


class Submission(CamelStruct, kw_only=True):
    plan: Plan
    batch_id: str
    candidate_records: list[FileRecord] = []
    sample_records: list[FileRecord] = []
    validation_result: Validation = field(default_factory=Validation)
    findings: list[Json] = []
    judgements: list[Judgement] = []


def read_submission(data: bytes) -> Submission:
    try:
        return msgspec.json.decode(decode_text(data), type=Submission)
    except (ValueError, RecursionError) as error:
        raise _unusable(error) from None


def accept(session: SnapshotSession, given: Submission) -> Receipt:
    if duplicate := _duplicate(session, given.plan.plan_id, given.batch_id):
        return duplicate
    plan, batch = _next_batch(session, session.plan(given.plan.request), given)
    check_records(session.scan, batch, plan.lens, given.candidate_records)
    claims, findings = judge(session, plan, batch, given.judgements)
    records = [replace(each) for each in given.candidate_records]
    for record in records:
        if own := [each for each in claims if each.path == record.path]:
            record.set_judgements([*record.judgements, *own], plan.request.depth)
    findings += [_finding(each, batch, records) for each in given.findings]
    checked = CheckedBatch(batch, records, findings)
    return _conclude(session, plan, checked, given.validation_result, given.sample_records)


def accept_judgements(
    session: SnapshotSession,
    plan: Plan,
    ids: tuple[str, str],
    judgements: Sequence[Judgement],
    validation: Validation,
) -> Receipt:
    """Accept a batch from a reader's statements alone. `ids` are of its plan and its batch."""
    if duplicate := _duplicate(session, *ids):
        return duplicate
    batch = _batch_of(plan, *ids)
    checked = session.checked_batch(plan, batch, judge(session, plan, batch, judgements))
    return _conclude(session, plan, checked, validation)


def judge(
    session: SnapshotSession, plan: Plan, batch: Batch, judgements: Sequence[Judgement]
) -> tuple[list[Claim], list[Finding]]:
    for each in judgements:
        if each.path not in batch.paths:
            raise refusal("invalid-path", each.path, f"it is not in {batch.batch_id}")
    renamed = {each.old: each.new for each in plan.delta.renames}
    return ClaimMaker(session.scan, session.snapshot, plan.lens).judge(judgements, renamed)


def _conclude(
    session: SnapshotSession,
    plan: Plan,
    checked: CheckedBatch,
    validation: Validation,
    *samples: list[FileRecord],
) -> Receipt:
    spot_check = session.check_sample(plan, *samples)
    if spot_check.status == validation.status == "pass":
        return session.commit(plan, [checked], spot_check, validation)
    status = "provisional" if spot_check.status == "pass" else "invalid"
    return replace(session.receipt(plan, status, [checked], spot_check), validation=validation)


def _duplicate(session: SnapshotSession, plan_id: str, batch_id: str) -> Receipt | None:
    snapshot = session.snapshot
    if not snapshot or snapshot.plan_progress.plan_id != plan_id:
        return None
    progress = snapshot.plan_progress
    if batch_id not in progress.accepted_batch_ids:
        return None
    left = snapshot.pending_plan and snapshot.pending_plan.after(*progress.accepted_batch_ids)
    return Receipt(
        plan_id=plan_id,
        batch_id=batch_id,
        status="duplicate-accepted",
        next_batch_id=left.batches[0].batch_id if left and left.batches else None,
        batches_accepted=len(progress.accepted_batch_ids),
        batch_total=progress.batch_total,
    )


def _next_batch(session: SnapshotSession, plan: Plan, given: Submission) -> tuple[Plan, Batch]:
    batch = _batch_of(plan, given.plan.plan_id, given.batch_id)
    whole = session.snapshot.pending_plan if session.snapshot and plan.resumed else plan
    if not whole or given.plan != whole.after(*given.plan.accepted_batch_ids):
        raise SnapshotError(
            "plan-out-of-date",
            f"The plan that came with {given.batch_id} has been altered.",
            "Send it as `insight snapshot plan --json` prints it.",
        )
    return plan, batch


def _batch_of(plan: Plan, plan_id: str, batch_id: str) -> Batch:
    if require_unblocked(plan).plan_id != plan_id:
        raise SnapshotError(
            "plan-out-of-date",
            f"The plan of {batch_id} is out of date: the files, the lens or the snapshot differ.",
            "Plan again. Accepted batches are kept.",
        )
    batch = batch_named(plan, batch_id)
    if batch is not plan.batches[0]:
        raise SnapshotError(
            "batch-out-of-order",
            f"{batch_id} is not the next batch.",
            f"Accept {plan.batches[0].batch_id} first.",
        )
    return batch


def batch_named(plan: Plan, batch_id: str) -> Batch:
    if batch := next((each for each in plan.batches if each.batch_id == batch_id), None):
        return batch
    advice = (
        f"The next is {plan.batches[0].batch_id}." if plan.batches else "Nothing is left to do."
    )
    raise SnapshotError("unknown-batch", f"The plan has no batch {batch_id!r} to accept.", advice)


def _finding(given: Json, batch: Batch, records: list[FileRecord]) -> Finding:
    said = {k: redact(v)[0] if isinstance(v, str) else v for k, v in given.items()}
    try:
        finding = msgspec.convert({key: said[key] for key in _FINDING_KEYS if key in said}, Finding)
    except msgspec.ValidationError as error:
        raise _unusable(f"in a finding, {error}") from None
    finding.details = {
        key: value if isinstance(value, str) else redact(msgspec.json.encode(value).decode())[0]
        for key, value in said.items()
        if key not in _FINDING_KEYS
    }
    name = f"the finding {finding.finding_id!r}"
    if finding.claim_id:
        claims = {each.claim_id: each for record in records for each in record.claims}
        if not (claim := claims.get(finding.claim_id)):
            raise refusal("missing-claims", batch.batch_id, f"{name} names no claim of the batch")
        if finding.path not in ("", claim.path):
            raise refusal("invalid-path", finding.path, f"{name} has its claim in {claim.path}")
        finding.path, finding.statement = (
            claim.path,
            finding.statement or redact(claim.statement)[0],
        )
        finding.line_range = (claim.source_range.start_line, claim.source_range.end_line)
    elif not finding.path:
        finding.rests_on = batch.paths
    elif finding.path not in batch.paths:
        raise refusal("invalid-path", finding.path, f"{name} is not in {batch.batch_id}")
    return finding


def _unusable(problem: object) -> SnapshotError:
    return SnapshotError(
        "invalid-input",
        f"The input is not a batch: {problem}.",
        "Give {plan, batchId, candidateRecords, sampleRecords, validationResult, findings}.",
    )
