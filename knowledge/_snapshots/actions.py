"""What `insight snapshot` and its tools do, apart from accepting a batch."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import field

from ...analysis._incremental import Progress
from ...analysis._inventory import Checkout
from .accepting import batch_named
from .advancing import CheckedBatch
from .claims import CamelStruct
from .errors import SnapshotError
from .plans import Plan, Request
from .records import FileRecord
from .session import Receipt, SnapshotSession, require_unblocked
from .spot_check import SpotCheck
from .store import Store


class Observation(CamelStruct, kw_only=True):
    """What `observe` prints. For a single batch, `accept` takes it with a validation result."""

    plan: Plan
    batch_id: str | None
    candidate_records: list[FileRecord]
    sample_records: list[FileRecord]
    spot_check: SpotCheck = field(name="oracle")


def open_to_read(checkout: Checkout, progress: Progress) -> SnapshotSession:
    """Open a session that takes no lock, and must not write."""
    return SnapshotSession(checkout, Store(checkout), progress)


@contextmanager
def open_to_write(
    checkout: Checkout, progress: Progress, task_root: Path | None = None, run_id: str = ""
) -> Iterator[SnapshotSession]:
    store = Store(checkout, task_root, run_id)
    store.output.prepare()
    with store.output.locked(lambda: progress("waiting for another run", 0, 0)):
        yield SnapshotSession(checkout, store, progress)


def observe(session: SnapshotSession, request: Request, batch_id: str | None) -> Observation:
    plan = require_unblocked(session.plan(request))
    paths = plan.read_paths if batch_id is None else batch_named(plan, batch_id).paths
    sample = session.sample(plan)
    return Observation(
        plan=plan,
        batch_id=batch_id,
        candidate_records=session.observe(paths, plan.lens),
        sample_records=sample,
        spot_check=session.compare_sample(plan, sample),
    )


def bootstrap(session: SnapshotSession, request: Request, progress: Progress) -> Receipt:
    plan = require_unblocked(session.plan(request))
    spot_check = session.check_sample(plan)
    if spot_check.status == "fail":
        return session.receipt(plan, "invalid", [], spot_check)
    if not plan.batches:
        return session.receipt(plan, "unchanged", [], spot_check)
    batches = []
    for batch in plan.batches:
        batches.append(
            CheckedBatch(batch, session.observe(batch.paths, plan.lens), is_judged=False)
        )
        progress("observe", len(batches), len(plan.batches))
    return session.commit(plan, batches, spot_check)


def refusal_of(receipt: Receipt) -> SnapshotError | None:
    """Why a receipt's batch was not accepted, if it was not."""
    batch = receipt.batch_id or "The run"
    if receipt.status == "invalid" and (spot_check := receipt.spot_check):
        problem = (
            "is not what the snapshot says" if spot_check.mismatched else "has no sample record"
        )
        return SnapshotError(
            "oracle-failed",
            f"{batch} is invalid: {(spot_check.mismatched or spot_check.missing)[0]} {problem}.",
            "Plan again: the next plan is full.",
        )
    if receipt.status == "provisional":
        return SnapshotError(
            "validation-not-passed",
            f"{batch} is provisional, and was not saved: its validation's status is not `pass`.",
            "Check the files in question, then related files, then all, and accept it again.",
        )
    return None
