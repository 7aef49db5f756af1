"""What `insight snapshot status` reports."""

from msgspec.structs import replace

from .claims import CamelStruct
from .plans import Delta, Request
from .reuse_setting import FEATURE
from .session import SnapshotSession
from .store import V1


class PendingPlan(CamelStruct):
    plan_id: str
    accepted_batch_ids: list[str]
    batch_total: int
    can_resume: bool


class LensStatus(CamelStruct):
    lens_id: str
    question: str
    status: str
    covered_files: int
    findings: int


class GraphStatus(CamelStruct):
    edges: int
    coverage: float
    identity: str


class Status(CamelStruct, kw_only=True):
    schema_version: str = "ProjectKnowledgeStatusV2"
    state: str
    full_reasons: list[str]
    changed: list[str] = []
    repo_id: str
    snapshot_path: str
    snapshot_status: str
    record_count: int = 0
    tombstone_count: int = 0
    pending_plan: PendingPlan | None = None
    lenses: list[LensStatus] = []
    graph: GraphStatus
    merkle_root: str
    migration_required: bool
    execution_optimization_mode: str
    feature_decision: dict[str, str]
    reuse_allowed: bool


def status_of(session: SnapshotSession) -> Status:
    """Describe the snapshot, and how fresh it is for the lens that was used last."""
    snapshot, reuse, request = session.snapshot, session.reuse, Request()
    if snapshot:
        last = snapshot.plan_progress.request
        request = Request(lens=last.lens, test_route=last.test_route, profile=last.profile)
    plan = session.plan_unchecked(request)
    if plan.resumed:  # Its reasons and changes are in the snapshot already.
        plan = replace(plan, state="coverage-gap", full_reasons=[], changed=[], delta=Delta())
    graph = snapshot.impact_graph if snapshot else session.scan.graph
    status = Status(
        state=V1 if session.fault == V1 else "stale" if session.has_failed_check else plan.state,
        full_reasons=plan.full_reasons,
        repo_id=plan.binding.repo_id,
        snapshot_path=str(session.store.path),
        snapshot_status=snapshot.status if snapshot else session.fault.removeprefix("snapshot-"),
        graph=GraphStatus(len(graph.edges), graph.coverage, graph.identity),
        merkle_root=(snapshot or plan.binding).merkle_root,
        migration_required=session.fault == V1,
        execution_optimization_mode=reuse.mode,
        feature_decision={"feature": FEATURE, "state": reuse.feature},
        reuse_allowed=reuse.allows_reuse,
    )
    if not snapshot:
        return status
    status.changed = sorted([*plan.changed, *plan.delta.lost])
    status.record_count, status.tombstone_count = len(snapshot.records), len(snapshot.tombstones)
    if snapshot.pending_plan:
        done = snapshot.plan_progress
        status.pending_plan = PendingPlan(
            done.plan_id, done.accepted_batch_ids, done.batch_total, plan.resumed
        )
    for lens in snapshot.lenses:
        findings = sum(each.state != "gone" for each in lens.finding_anchors)
        status.lenses.append(
            LensStatus(lens.lens_id, lens.question, lens.status, len(lens.coverage_paths), findings)
        )
    return status
