"""Checks a batch's records against the files. One fault rejects the whole batch."""

from collections.abc import Sequence

from msgspec.structs import replace

from .claims import AUTHORITIES, MAY_CLAIM, POLICY_VERSION, Claim, Lens, Source
from .errors import SnapshotError
from .identity import range_identity
from .plans import Batch
from .records import COVERAGE_LEVELS, FileRecord
from .scan import ProjectScan

MAX_JUDGEMENT = 4000

_OBSERVE = "Observe the batch again, and send it unaltered with your own claims added."
_NEXT_STEPS = {
    "invalid-path": "Give paths as the plan spells them.",
    "invalid-range": "Count lines from 1, with both ends included.",
    "empty-claim": "Give each claim a statement.",
    "claim-too-long": f"Keep a statement to {MAX_JUDGEMENT:,} characters.",
    "claim-lens-mismatch": "Make the claim under the plan's lens and policy.",
    "claim-authority-mismatch": "Claim judgements as agent-semantic.",
    "invalid-coverage-level": f"Give one of {', '.join(COVERAGE_LEVELS)}.",
}


def refusal(code: str, path: str, problem: str) -> SnapshotError:
    message = f"The batch was rejected. {path}: {problem}."
    return SnapshotError(code, message, _NEXT_STEPS.get(code, _OBSERVE))


def check_records(scan: ProjectScan, batch: Batch, lens: Lens, given: Sequence[FileRecord]) -> None:
    unseen = set(batch.paths)
    for record in given:
        if record.path not in unseen:
            problem = "has two records" if record.path in batch.paths else "is not in"
            where = "" if record.path in batch.paths else f" {batch.batch_id}"
            raise refusal("invalid-path", record.path, f"it {problem}{where}")
        unseen.remove(record.path)
        _check_record(scan, record, lens)
    if unseen:
        raise refusal("missing-records", min(unseen), "it has no record")


def _check_record(scan: ProjectScan, record: FileRecord, lens: Lens) -> None:
    path, source = record.path, scan.source(record.path)
    if record.content_identity != source.digest:
        raise refusal("candidate-content-mismatch", path, "the record is of other content")
    if record.coverage_level not in COVERAGE_LEVELS:
        raise refusal("invalid-coverage-level", path, f"{record.coverage_level!r} is no level")
    if not record.claims:
        raise refusal("missing-claims", path, "the record has no claim")
    for claim in record.claims:
        check_claim(scan, source, claim, lens)
    observed = scan.observe(path, lens)
    if record.evidence_strength not in {each.authority for each in record.claims}:
        problem = f"no claim has the record's strength, {record.evidence_strength!r}"
        raise refusal("claim-authority-mismatch", path, problem)
    parsed = {each.claim_id for each in observed.claims}
    if unparsed := [each for each in record.structure if each.claim_id not in parsed]:
        problem = f"no parser says {unparsed[0].statement!r}"
        raise refusal("claim-authority-mismatch", path, problem)
    if [each.claim_id for each in record.structure] != [each.claim_id for each in observed.claims]:
        raise refusal("missing-claims", path, "the record's structural claims are not all there")
    free = {"claims": [], "coverage_level": "", "evidence_strength": ""}
    if replace(record, **free) != replace(observed, **free):
        raise refusal("candidate-content-mismatch", path, "the record is not what is observed")


def check_claim(scan: ProjectScan, source: Source, claim: Claim, lens: Lens) -> None:
    path = source.path
    first, last = claim.source_range.start_line, claim.source_range.end_line
    about = f"the claim on lines {first}-{last}"
    if claim.path != path:
        raise refusal("invalid-path", path, f"{about} names {claim.path!r}")
    if unknown := [each for each in claim.depends_on if each not in scan.files]:
        raise refusal("invalid-path", path, f"{about} depends on the unknown file {unknown[0]!r}")
    if not claim.statement.strip():
        raise refusal("empty-claim", path, f"{about} says nothing")
    if len(claim.statement) > MAX_JUDGEMENT:
        raise refusal("claim-too-long", path, f"{about} is too long")
    if not 1 <= first <= last <= len(source.lines):
        raise refusal("invalid-range", path, f"{about} is not within lines 1-{len(source.lines)}")
    if claim.source_content_digest != source.digest:
        raise refusal("candidate-content-mismatch", path, f"{about} is about other content")
    if claim.range_identity != range_identity(source.lines, first, last):
        raise refusal("claim-identity-mismatch", path, f"{about} has another range's digest")
    made_under = (claim.lens_id, claim.lens_version, claim.policy_version)
    if made_under != (lens.lens_id, lens.version, POLICY_VERSION):
        raise refusal("claim-lens-mismatch", path, f"{about} was made under another lens or policy")
    if claim.authority not in AUTHORITIES or claim.type not in MAY_CLAIM[claim.authority]:
        problem = f"the authority {claim.authority!r} cannot claim a {claim.type!r}"
        raise refusal("claim-authority-mismatch", path, problem)
    if claim.identity() != (claim.claim_digest, claim.claim_id):
        raise refusal("claim-identity-mismatch", path, f"{about} does not match its digest")
    if claim.status not in ("candidate", "accepted"):
        raise refusal("claim-identity-mismatch", path, f"{about} is {claim.status!r}")
