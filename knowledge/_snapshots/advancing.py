"""Moves a snapshot forward by checked batches, in memory.

A plan's first batch also retires all that the plan invalidates, under every lens. From then on the
snapshot describes today's inventory, so voiding the plan loses nothing and trusts nothing stale.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from msgspec.structs import asdict, replace

from .claims import Claim
from .findings import Finding
from .plans import Batch, Plan
from .questions import files_in_scope
from .records import FileRecord
from .scan import ProjectScan
from .snapshot import LensRecord, PendingFile, PlanProgress, RepoIdentity, Snapshot, Tombstone


@dataclass(frozen=True)
class CheckedBatch:
    """A batch that has passed its checks."""

    batch: Batch
    records: Sequence[FileRecord]
    findings: Sequence[Finding] = ()
    is_judged: bool = True
    """False for a structural pass, which neither confirms nor withdraws a judgement."""
    unread: Collection[str] = ()
    """Files that the reader could not read. They stay in the lens's gap."""


def advance(
    before: Snapshot | None, plan: Plan, batches: Sequence[CheckedBatch], scan: ProjectScan
) -> Snapshot:
    """Return a copy of the snapshot with `batches`, the next batches of `plan`, accepted."""
    snapshot = start_plan(before, plan, scan)
    wanted = files_in_scope(plan.lens, scan.files)
    read: set[str] = set()
    judged: set[str] = set()
    for checked in batches:
        paths = wanted.intersection(checked.batch.paths)
        paths.update(each.path for each in checked.records if each.judgements)
        paths.update(each.path for each in checked.findings if each.path)
        paths.difference_update(checked.unread)
        read |= paths
        judged |= paths if checked.is_judged else set()
    _take_records(snapshot, plan, [r for each in batches for r in each.records], judged)
    findings = [finding for each in batches for finding in each.findings]

    known = snapshot.lens(plan.lens.lens_id)
    assert known
    covered = read.union(known.coverage_paths)
    lens = replace(
        known,
        coverage_paths=sorted(covered),
        finding_anchors=_merged(known.finding_anchors, findings, judged),
        status="accepted" if wanted <= covered else "partial",
    )
    snapshot.lenses = [lens if each is known else each for each in snapshot.lenses]
    accepted = [*plan.accepted_batch_ids, *(each.batch.batch_id for each in batches)]
    snapshot.plan_progress = replace(snapshot.plan_progress, accepted_batch_ids=accepted)
    if len(plan.batches) == len(batches):
        snapshot.status, snapshot.pending_plan = "accepted", None
    return snapshot


def start_plan(before: Snapshot | None, plan: Plan, scan: ProjectScan) -> Snapshot:
    """Return a copy of the snapshot without what the plan invalidates."""
    if before and plan.resumed:
        return replace(before)
    lens, binding = plan.lens, plan.binding
    renamed = {each.old: each.new for each in plan.delta.renames}
    rewritten = {*(scan.files if plan.full_required else plan.changed), *plan.delta.lost}
    invalid = rewritten.union(plan.affected)
    known = before.lens(lens.lens_id) if before else None
    outdated = lens.lens_id if known and not known.asks_as(lens) else None

    records, stale = [], list(before.stale_claims) if before else []
    for record in before.records if before else ():
        kept = [
            c for c in record.judgements if record.path not in invalid and c.lens_id != outdated
        ]
        if len(kept) < len(record.judgements):
            stale += [each for each in record.judgements if each not in kept]
            record = replace(record)
            record.set_judgements(kept, record.coverage_level if kept else "")
        if record.path not in rewritten:
            records.append(record)

    lenses = [
        _retired(each, scan.files if each.lens_id == outdated else (), invalid, renamed)
        for each in (before.lenses if before else ())
    ]
    own = next((each for each in lenses if each.lens_id == lens.lens_id), LensRecord())
    own = replace(own, **asdict(lens))
    own.finding_anchors = list(_carried_over(own.finding_anchors, scan.files))
    lenses = [*(each for each in lenses if each.lens_id != lens.lens_id), own]
    # A finding in a renamed file is recognised by its old claim.
    needed = {f.claim_id for each in lenses for f in each.finding_anchors if f.state == "stale"}
    recorded = {record.path for record in records}
    return Snapshot(
        repo_identity=RepoIdentity(repo_id=binding.repo_id, root=binding.root, base=binding.base),
        exclusion_rules=scan.exclusion_rules,
        inventory_identity=binding.inventory_identity,
        merkle_root=binding.merkle_root,
        binding=binding,
        plan_progress=PlanProgress(
            plan_id=plan.plan_id,
            request=plan.request,
            accepted_batch_ids=[],
            batch_total=len(plan.batches),
        ),
        pending_plan=plan,
        lenses=sorted(lenses, key=lambda each: each.lens_id),
        impact_graph=scan.graph,
        tombstones=_tombstones(before, plan, renamed, scan.files) if before else [],
        awaited=[
            PendingFile(path=path, content_identity=digest)
            for path, digest in scan.digests.items()
            if path not in recorded
        ],
        records=records,
        stale_claims=[c for c in stale if c.path in scan.files or c.claim_id in needed],
    )


def _retired(
    lens: LensRecord, outdated: Collection[str], invalid: set[str], renamed: dict[str, str]
) -> LensRecord:
    invalid = invalid.union(outdated)
    findings = [
        each
        if each.state == "gone" or invalid.isdisjoint(each.paths)
        else replace(each, state="stale", path=renamed.get(each.path, each.path))
        for each in lens.finding_anchors
    ]
    covered = [path for path in lens.coverage_paths if path not in invalid]
    status = lens.status if len(covered) == len(lens.coverage_paths) else "stale"
    return replace(lens, coverage_paths=covered, finding_anchors=findings, status=status)


def _carried_over(findings: list[Finding], files: Collection[str]) -> Iterable[Finding]:
    """Start a lens's next run: drop the findings that were gone, and mark new ones as kept."""
    for each in findings:
        if each.state == "stale":
            exists = not each.paths or any(path in files for path in each.paths)
            yield each if exists else replace(each, state="gone")
        elif each.state != "gone":
            yield replace(each, state="kept")


def _tombstones(
    before: Snapshot, plan: Plan, renamed: dict[str, str], files: Collection[str]
) -> list[Tombstone]:
    digests = before.digests()
    new = [
        Tombstone(
            path=path,
            last_content_identity=digests[path],
            renamed_to=renamed.get(path),
            plan_id=plan.plan_id,
        )
        for path in plan.delta.lost
    ]
    old = [each for each in before.tombstones if each.path not in files]
    return sorted([*old, *new], key=lambda each: each.path)


def _take_records(
    snapshot: Snapshot, plan: Plan, given: Sequence[FileRecord], judged: set[str]
) -> None:
    def is_superseded(claim: Claim) -> bool:
        return claim.lens_id == plan.lens.lens_id and claim.path in judged

    records = {each.path: each for each in snapshot.records}
    for record in given:
        old = records.get(record.path)
        kept = [each for each in old.judgements if not is_superseded(each)] if old else []
        claims = {each.claim_id: replace(each, status="accepted") for each in record.claims}
        new = records[record.path] = replace(record, claims=list(claims.values()))
        is_judged = record.path in judged
        level = record.coverage_level if is_judged else old.coverage_level if old and kept else ""
        new.set_judgements([*kept, *new.judgements], level)
    snapshot.records = [records[path] for path in sorted(records)]
    snapshot.awaited = [each for each in snapshot.awaited if each.path not in records]
    snapshot.stale_claims = [each for each in snapshot.stale_claims if not is_superseded(each)]


def _merged(known: list[Finding], given: Sequence[Finding], judged: set[str]) -> list[Finding]:
    merged = {
        each.finding_id: replace(each, state="gone")
        if each.state == "stale" and not judged.isdisjoint(each.paths)
        else each
        for each in known
    }
    earlier = {each.finding_id for each in known if each.state != "new"}
    for each in given:
        merged[each.finding_id] = replace(
            each, state="kept" if each.finding_id in earlier else "new"
        )
    return list(merged.values())
