"""What `insight snapshot` and its tools do, apart from accepting a batch."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from ...analysis._incremental import Progress
from ...analysis._inventory import Checkout
from ...schemas._json import Json
from .accepting import batch_named
from .advancing import Reading
from .claims import Shape
from .errors import SnapshotError
from .keeper import Keeper, Receipt, require_unblocked
from .oracle import Verdict
from .plans import Delta, Plan, Request
from .records import FileRecord
from .store import V1, Store
from .switch import FEATURE


class Observation(Shape, kw_only=True):
    """With a validation result added, one of a single batch is what `accept` takes."""

    plan: Plan
    batch_id: str | None
    candidate_records: list[FileRecord]
    sample_records: list[FileRecord]
    oracle: Verdict


def look_at(checkout: Checkout, progress: Progress) -> Keeper:
    """For reading only."""
    return Keeper(checkout, Store(checkout), progress)


@contextmanager
def writing_to(
    checkout: Checkout, progress: Progress, task_root: Path | None = None, run_id: str = ""
) -> Iterator[Keeper]:
    store = Store(checkout, task_root, run_id)
    store.output.prepare()
    with store.output.locked(lambda: progress("waiting for another run", 0, 0)):
        yield Keeper(checkout, store, progress)


def status(keeper: Keeper) -> Json:
    """The state is for the lens that was used last."""
    snapshot, switch = keeper.snapshot, keeper.switch
    request = Request()
    if snapshot:
        last = snapshot.plan_progress.request
        request = Request(lens=last.lens, test_route=last.test_route, profile=last.profile)
    plan = keeper.plan_unchecked(request)
    if plan.resumed:  # Its reasons and changes are in the snapshot already.
        plan = replace(plan, state="coverage-gap", full_reasons=[], changed=[], delta=Delta())
    state = V1 if keeper.fault == V1 else "stale" if keeper.has_failed_oracle else plan.state
    graph = snapshot.impact_graph if snapshot else keeper.survey.graph
    pending = None
    if snapshot and snapshot.pending_plan:
        progress = snapshot.plan_progress
        pending = {
            "planId": progress.plan_id,
            "acceptedBatchIds": progress.accepted_batch_ids,
            "batchTotal": progress.batch_total,
            "canResume": plan.resumed,
        }
    return {
        "schemaVersion": "ProjectKnowledgeStatusV2",
        "state": state,
        "fullReasons": plan.full_reasons,
        "changed": sorted([*plan.changed, *plan.delta.lost]) if snapshot else [],
        "repoId": plan.binding.repo_id,
        "snapshotPath": str(keeper.store.path),
        "snapshotStatus": snapshot.status if snapshot else keeper.fault.removeprefix("snapshot-"),
        "recordCount": len(snapshot.records) if snapshot else 0,
        "tombstoneCount": len(snapshot.tombstones) if snapshot else 0,
        "pendingPlan": pending,
        "lenses": [
            {
                "lensId": each.lens_id,
                "question": each.question,
                "status": each.status,
                "coveredFiles": len(each.coverage_paths),
                "findings": sum(finding.state != "gone" for finding in each.finding_anchors),
            }
            for each in (snapshot.lenses if snapshot else ())
        ],
        "graph": {
            "edges": len(graph.edges),
            "coverage": graph.coverage,
            "identity": graph.identity,
        },
        "merkleRoot": (snapshot or plan.binding).merkle_root,
        "migrationRequired": keeper.fault == V1,
        "executionOptimizationMode": switch.mode,
        "featureDecision": {"feature": FEATURE, "state": switch.feature},
        "reuseAllowed": switch.allows_reuse,
    }


def observe(keeper: Keeper, request: Request, batch_id: str | None) -> Observation:
    plan = require_unblocked(keeper.plan(request))
    paths = plan.read_paths if batch_id is None else batch_named(plan, batch_id).paths
    sample = keeper.sample(plan)
    return Observation(
        plan=plan,
        batch_id=batch_id,
        candidate_records=keeper.observe(paths, plan.lens),
        sample_records=sample,
        oracle=keeper.verdict(plan, sample),
    )


def bootstrap(keeper: Keeper, request: Request, progress: Progress) -> Receipt:
    plan = require_unblocked(keeper.plan(request))
    oracle = keeper.check_sample(plan)
    if oracle.status == "fail":
        return keeper.receipt(plan, "invalid", [], oracle)
    if not plan.batches:
        return keeper.receipt(plan, "unchanged", [], oracle)
    readings = []
    for batch in plan.batches:
        readings.append(Reading(batch, keeper.observe(batch.paths, plan.lens), is_judged=False))
        progress("observe", len(readings), len(plan.batches))
    return keeper.commit(plan, readings, oracle)


def refusal_of(receipt: Receipt) -> SnapshotError | None:
    """Why a receipt's batch was not accepted, if it was not."""
    batch = receipt.batch_id or "The run"
    if receipt.status == "invalid" and (oracle := receipt.oracle):
        problem = "is not what the snapshot says" if oracle.mismatched else "has no sample record"
        return SnapshotError(
            "oracle-failed",
            f"{batch} is invalid: {(oracle.mismatched or oracle.missing)[0]} {problem}.",
            "Plan again: the next plan is full.",
        )
    if receipt.status == "provisional":
        return SnapshotError(
            "validation-not-passed",
            f"{batch} is provisional, and was not saved: its validation's status is not `pass`.",
            "Check the files in question, then related files, then all, and accept it again.",
        )
    return None
