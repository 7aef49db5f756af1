"""Decides what must be read again, or why everything must."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from ..._system.git import run_git
from ...analysis._describe.purpose import Purpose, purpose_of
from ...analysis._inventory import Checkout
from ...schemas.build import Note
from .identity import identity_of
from .impact import BUILDER_VERSION, reach
from .plans import Batch, Binding, Budget, Delta, Plan, Rename, Request, ValidationPlan
from .questions import files_in_scope
from .scan import ProjectScan
from .snapshot import Snapshot
from .spot_check import sample_of
from .store import OTHER_SCHEMA, V1

MIN_GRAPH_COVERAGE = 0.8
MAX_REREAD_SHARE = 0.6
FULL_ROUTE, SELECTIVE_ROUTE = "full-project-analysis", "selective-analysis"
BLOCKED, SPOT_CHECK_FAILED, REUSE_OFF = "blocked", "oracle-failed", "reuse-disabled"

_OTHER_BUILDER = "graph-builder-mismatch"
_BOUND = {
    "repo_id": "repo",
    "root": "root",
    "config_identity": "config",
    "parser_identity": "parser",
    "test_route_identity": "test-route",
    "profile_identity": "profile",
    "policy_version": "policy",
}


def make_plan(
    scan: ProjectScan, snapshot: Snapshot | None, request: Request, reasons: list[str]
) -> Plan:
    """Plan what to read, or resume the pending plan. Any of `reasons` makes the plan full."""
    blocked = _over_limit(scan, request)
    plan = Plan(
        state=BLOCKED,
        route=BLOCKED,
        request=request,
        lens=request.lens,
        binding=scan.binding(request),
        snapshot_digest=snapshot.digest if snapshot else "",
        graph_identity="" if blocked else scan.graph.identity,
        graph_coverage=0.0 if blocked else scan.graph.coverage,
        file_total=len(scan.files),
        skipped=[Note(s.path, s.reason) for s in scan.inventory.skipped if s.reason != "binary"],
        blocked_because=blocked,
    )
    if not blocked:
        reasons = [*reasons, *(["high-risk-change"] if request.high_risk else [])]
        if snapshot and (pending := snapshot.pending_plan):
            if pending.plan_id != pending.identity():
                reasons.append("pending-plan-digest-mismatch")
            elif _can_resume(pending, plan, reasons):
                return pending.after(*snapshot.plan_progress.accepted_batch_ids)
        _choose_files(plan, scan, snapshot, reasons)
    plan.plan_id = plan.identity()
    return plan


def _can_resume(pending: Plan, new: Plan, reasons: list[str]) -> bool:
    is_same = (pending.binding, pending.graph_identity) == (new.binding, new.graph_identity)
    return is_same and (pending.full_required or not reasons)


def _choose_files(
    plan: Plan, scan: ProjectScan, snapshot: Snapshot | None, reasons: list[str]
) -> None:
    everything, graph = scan.digests.keys(), scan.graph
    plan.delta = _delta(snapshot.digests() if snapshot else {}, scan.digests)
    plan.changed = plan.delta.present
    wanted, stale = files_in_scope(plan.lens, everything), set(plan.changed)
    if snapshot:
        reasons += _mismatches(snapshot, plan.binding, scan.checkout)
        if touched := {*plan.changed, *plan.delta.lost}:
            stale = _with_affected(touched, scan, snapshot)
            reasons += _too_uncertain(touched, stale, scan, snapshot)
        unfinished = everything & {each.path for each in snapshot.awaited}
        wanted = wanted - snapshot.covered(plan.lens) | unfinished
    plan.affected = sorted(stale.difference(plan.changed))
    plan.lens_gap = sorted(wanted - stale)
    plan.full_required, plan.full_reasons = bool(reasons), reasons
    read = set(everything) if reasons else stale | wanted
    plan.read_paths, plan.reused_paths = sorted(read), sorted(everything - read)
    plan.sample_paths = sample_of({path: scan.digests[path] for path in plan.reused_paths})
    plan.route = FULL_ROUTE if reasons else SELECTIVE_ROUTE
    is_stale = bool(stale or plan.delta.lost) or _has_orphans(snapshot, plan, scan)
    if reasons:
        is_foreign = not {V1, OTHER_SCHEMA, _OTHER_BUILDER}.isdisjoint(reasons)
        plan.state = "incompatible" if is_foreign else "full-required"
    else:
        plan.state = "stale" if is_stale else "coverage-gap" if read else "fresh"
    plan.validation_plan = ValidationPlan(
        risks=[*reasons, *(f"unresolved: {at}" for at in graph.stats.unresolved_references)],
        consumers=graph.stats.unknown_consumer_paths,
    )
    # With nothing to read there may still be tombstones to record, which takes an empty batch.
    groups = list(_groups(plan.read_paths, plan.request))
    plan.batches = [
        Batch(
            batch_id=f"batch-{number:03}",
            paths=paths,
            budget=Budget(files=len(paths), bytes=sum(scan.files[p].size for p in paths)),
            checkpoint=identity_of([(path, scan.digests[path]) for path in paths]),
        )
        for number, paths in enumerate(groups or ([] if plan.state == "fresh" else [[]]), 1)
    ]


def _over_limit(scan: ProjectScan, request: Request) -> str:
    sizes = (
        ("files", len(scan.files), request.max_files),
        ("bytes", sum(file.size for file in scan.files.values()), request.max_bytes),
    )
    over = (
        f"The inventory has {size:,} {unit}, and the limit is {limit:,}."
        for unit, size, limit in sizes
        if limit is not None and size > limit
    )
    return next(over, "")


def _delta(before: Mapping[str, str], now: Mapping[str, str]) -> Delta:
    lost: dict[str, list[str]] = defaultdict(list)
    new: dict[str, list[str]] = defaultdict(list)
    for path in before.keys() - now.keys():
        lost[before[path]].append(path)
    for path in now.keys() - before.keys():
        new[now[path]].append(path)
    moved = {
        paths[0]: new[digest][0]
        for digest, paths in lost.items()
        if len(paths) == len(new.get(digest, ())) == 1
    }
    return Delta(
        added=sorted(now.keys() - before.keys() - set(moved.values())),
        modified=[path for path in now if before.get(path, now[path]) != now[path]],
        deleted=sorted(before.keys() - now.keys() - moved.keys()),
        renames=[Rename(old=old, new=moved[old]) for old in sorted(moved)],
    )


def _with_affected(touched: set[str], scan: ProjectScan, snapshot: Snapshot) -> set[str]:
    found = reach(touched, scan.graph, snapshot.impact_graph, scan.digests.keys())
    found.update(scan.graph.stats.unknown_consumer_paths)
    found.update(
        record.path
        for record in snapshot.records
        if record.path in scan.digests
        and any(not touched.isdisjoint(claim.depends_on) for claim in record.claims)
    )
    return found


def _mismatches(snapshot: Snapshot, binding: Binding, checkout: Checkout) -> Iterator[str]:
    old = snapshot.binding
    for key, name in _BOUND.items():
        if getattr(old, key) != getattr(binding, key):
            yield f"{name}-mismatch"
    if old.base not in (old.inventory_identity, binding.base) and not _is_reachable(
        checkout, old.base
    ):
        yield "base-unreachable"
    if snapshot.impact_graph.builder_version != BUILDER_VERSION:
        yield _OTHER_BUILDER


def _is_reachable(checkout: Checkout, commit: str) -> bool:
    if not (checkout.in_git and re.fullmatch("[0-9a-f]{40,64}", commit)):
        return False
    root = checkout.root
    return run_git(root, "merge-base", "--is-ancestor", commit, "HEAD").returncode == 0 or bool(
        run_git(root, "for-each-ref", "--count=1", "--contains", commit).stdout
    )


def _too_uncertain(
    touched: set[str], stale: set[str], scan: ProjectScan, snapshot: Snapshot
) -> Iterator[str]:
    graphs = (scan.graph, snapshot.impact_graph)
    if any(not touched.isdisjoint(each.stats.unknown_consumer_paths) for each in graphs):
        yield "unknown-consumer-changed"
    if scan.graph.coverage < MIN_GRAPH_COVERAGE:
        yield "graph-coverage-low"
    # A lens's gap is not reread: it has never been read for that lens.
    if len(stale) > MAX_REREAD_SHARE * len(scan.files):
        yield "reread-share-high"


def _has_orphans(snapshot: Snapshot | None, plan: Plan, scan: ProjectScan) -> bool:
    """Whether this lens has findings in files whose deletion another lens's run has recorded."""
    known = snapshot and snapshot.lens(plan.lens.lens_id)
    return any(
        each.state != "gone" and each.paths and scan.digests.keys().isdisjoint(each.paths)
        for each in (known.finding_anchors if known else ())
    )


def _groups(paths: list[str], request: Request) -> Iterator[list[str]]:
    by_folder: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        by_folder[path.partition("/")[0] if "/" in path else ""].append(path)
    groups, size = [group for _, group in sorted(by_folder.items())], request.batch_size
    if request.source_first:
        groups.sort(key=lambda group: -sum(purpose_of(p) is Purpose.SOURCE for p in group))
    for group in groups:
        yield from (group[start : start + size] for start in range(0, len(group), size))
