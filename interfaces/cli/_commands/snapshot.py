"""`insight snapshot`."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, TypeVar

from cyclopts import App, Parameter, validators

from ....knowledge._project import find_project
from ....knowledge._snapshots import accepting, actions
from ....knowledge._snapshots.errors import SnapshotError
from ....knowledge._snapshots.plans import BATCH_SIZE, Plan, Request
from ....knowledge._snapshots.questions import make_lens
from ....knowledge._snapshots.reports import report_on
from ....knowledge._snapshots.session import Receipt, SnapshotSession, refusal_if_blocked
from ....knowledge._snapshots.status import Status, status_of
from ....schemas.build import Depth
from .._envelope import backlog_lines, finding_lines, run_and_print
from .._output import JsonFlag, RootOption, counted, progress_display

snapshot = App(
    name="snapshot", help="Keep statements tied to their lines, and plan what to read again."
)

T = TypeVar("T")

_PATHS_SHOWN = 5
_POSITIVE = Parameter(validator=validators.Number(gte=1))

TaskRoot = Annotated[
    Path | None, Parameter(help="Where evidence is kept, instead of .agentteam-insight.")
]
RunId = Annotated[
    str, Parameter(help="The name of the evidence's folder, instead of the plan's id.")
]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class PlanOptions:
    """What a plan is for.

    Parameters
    ----------
    lens
        The id of the question being asked. The default is `default`.
    lens_version
        Raise it to have every file read again for this lens. The default is 1.
    question
        The question in words.
    depends_on
        The files and folders that the lens is about. By default, all of them.
    depth
        How closely the files are to be read. The default is standard.
    batch_size
        The most files in a batch. The default is 50.
    high_risk
        Reuse nothing.
    test_route
        Names how the project is tested. Another name than the snapshot's makes the plan full.
    profile
        Names the rules that the reader follows. Another name makes the plan full.
    max_files
        Refuse a project with more files.
    max_bytes
        Refuse a project with more bytes.
    """

    lens: str = "default"
    lens_version: str = "1"
    question: str = "default"
    depends_on: Annotated[tuple[str, ...], Parameter(consume_multiple=True)] = ()
    depth: Depth = "standard"
    batch_size: Annotated[int, _POSITIVE] = BATCH_SIZE
    high_risk: bool = False
    test_route: str = "default"
    profile: str = "default"
    max_files: Annotated[int | None, _POSITIVE] = None
    max_bytes: Annotated[int | None, _POSITIVE] = None

    def request(self) -> Request:
        return Request(
            lens=make_lens(self.lens, self.lens_version, self.question, self.depends_on),
            depth=self.depth,
            batch_size=self.batch_size,
            high_risk=self.high_risk,
            test_route=ascii(self.test_route)[1:-1],
            profile=ascii(self.profile)[1:-1],
            max_files=self.max_files,
            max_bytes=self.max_bytes,
        )


_DEFAULTS = PlanOptions()


@snapshot.command
def status(*, root: RootOption = None, json: JsonFlag = False) -> None:
    """Say whether the snapshot is fresh, by hashing every file. Nothing is written."""
    run_and_print("status", partial(_read_only, root, status_of), _status_lines, json)


@snapshot.command
def plan(
    *, options: PlanOptions = _DEFAULTS, root: RootOption = None, json: JsonFlag = False
) -> None:
    """Say which files must be read, in which batches, and why. Nothing is written."""
    work = partial(_read_only, root, lambda session: session.plan(options.request()))
    run_and_print("plan", work, _plan_lines, json, refusal_if_blocked)


@snapshot.command
def observe(
    *,
    batch: Annotated[str | None, Parameter(help="One batch, such as batch-001.")] = None,
    options: PlanOptions = _DEFAULTS,
    root: RootOption = None,
    json: JsonFlag = False,
) -> None:
    """Give candidate records for the files to read, and check a sample. Nothing is written."""
    work = partial(
        _read_only, root, lambda session: actions.observe(session, options.request(), batch)
    )
    run_and_print("observe", work, _observation_lines, json)


@snapshot.command
def bootstrap(
    *,
    options: PlanOptions = _DEFAULTS,
    task_root: TaskRoot = None,
    run_id: RunId = "",
    root: RootOption = None,
    json: JsonFlag = False,
) -> None:
    """Make the snapshot, or bring it up to date, with structural claims only."""

    def work() -> Receipt:
        checkout, request = find_project(root).checkout, options.request()
        with (
            progress_display() as progress,
            actions.open_to_write(checkout, progress, task_root, run_id) as session,
        ):
            return actions.bootstrap(session, request, progress)

    run_and_print("bootstrap", work, _bootstrap_lines, json, actions.refusal_of)


@snapshot.command
def accept(
    *,
    input: Annotated[
        str,
        Parameter(
            help="The batch, as a JSON file, or - for standard input.", allow_leading_hyphen=True
        ),
    ],
    matrix: Annotated[bool, Parameter(help="Report which theme covers which finding.")] = False,
    task_root: TaskRoot = None,
    run_id: RunId = "",
    root: RootOption = None,
    json: JsonFlag = False,
) -> None:
    """Check one batch against the files, and save it if all of it holds."""

    def work() -> Receipt:
        checkout, given = find_project(root).checkout, accepting.read_submission(_read(input))
        with (
            progress_display() as progress,
            actions.open_to_write(checkout, progress, task_root, run_id) as session,
        ):
            receipt = accepting.accept(session, given)
            receipt.reports = report_on(session, given.plan.lens, receipt.backlog, matrix=matrix)
            return receipt

    run_and_print("accept", work, _receipt_lines, json, actions.refusal_of)


def _read_only(root: Path | None, work: Callable[[SnapshotSession], T]) -> T:
    with progress_display() as progress:
        return work(actions.open_to_read(find_project(root).checkout, progress))


def _read(name: str) -> bytes:
    try:
        return sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
    except OSError as error:
        message = f"Cannot read {name}: {error.strerror}."
        raise SnapshotError("invalid-input", message, "Give the file of a batch.") from None


def _status_lines(found: Status) -> Iterator[str]:
    yield ": ".join(filter(None, (found.state, ", ".join(found.full_reasons))))
    if records := found.record_count:
        share = int(1000 * found.graph.coverage) / 10
        yield f"  {found.snapshot_path} ({found.snapshot_status})"
        yield f"  {counted(records, 'record')}, {counted(found.tombstone_count, 'tombstone')}"
        yield f"  {counted(found.graph.edges, 'edge')}, {share}% of local imports resolved"
    yield from _some("Changed", found.changed)
    for lens in found.lenses:
        counts = f"{counted(lens.covered_files, 'file')}, {counted(lens.findings, 'finding')}"
        yield f"  Lens {lens.lens_id} ({lens.status}): {counts}"
    if pending := found.pending_plan:
        done = f"{len(pending.accepted_batch_ids)} of {pending.batch_total} batches accepted"
        yield f"  Unfinished plan: {done}"
    if not found.reuse_allowed:
        mode, feature = found.execution_optimization_mode, found.feature_decision["state"]
        yield f"  Reuse is off in config.json: the mode is {mode}, and the feature {feature}"
    if found.state != "fresh":
        yield "Next: insight snapshot plan, or insight snapshot bootstrap"


def _plan_lines(plan: Plan) -> Iterator[str]:
    yield ": ".join(filter(None, (plan.state, ", ".join(plan.full_reasons))))
    batches = f"{len(plan.batches):,} batch{'' if len(plan.batches) == 1 else 'es'}"
    yield f"  Read {len(plan.read_paths):,} of {counted(plan.file_total, 'file')}, in {batches}"
    if plan.resumed:
        yield f"  Resumes after {plan.accepted_batch_ids[-1]}"
    if plan.snapshot_digest:
        yield from _some("Changed", plan.changed)
        yield from _some("Deleted", plan.delta.deleted)
        yield from _some("Renamed", [f"{each.old} to {each.new}" for each in plan.delta.renames])
        yield from _some("Affected", plan.affected)
        yield from _some("Not yet read for this lens", plan.lens_gap)
    yield from _some("Left out", [each.path for each in plan.skipped])


def _observation_lines(seen: actions.Observation) -> Iterator[str]:
    yield from _plan_lines(seen.plan)
    claims = sum(len(each.claims) for each in seen.candidate_records)
    records = counted(len(seen.candidate_records), "candidate record")
    yield f"  {records} with {counted(claims, 'claim')}; --json prints them"
    yield f"  The sample of {counted(seen.spot_check.checked, 'file')}: {seen.spot_check.status}"
    yield from _some("Not as the snapshot says", seen.spot_check.mismatched)


def _receipt_lines(receipt: Receipt) -> Iterator[str]:
    yield f"{receipt.status}: {receipt.batches_accepted} of {receipt.batch_total} batches are in"
    if receipt.accepted_pointer_advanced:
        yield f"  {_counts(receipt)}"
    if receipt.backlog:
        yield from backlog_lines(receipt.backlog)
    else:
        yield from finding_lines(receipt.findings)
    yield from (f"Saved {path}" for path in receipt.reports)
    if receipt.next_batch_id and receipt.status != "invalid":
        yield f"Next: {receipt.next_batch_id}"


def _bootstrap_lines(receipt: Receipt) -> Iterator[str]:
    yield receipt.status
    if receipt.accepted_pointer_advanced:
        yield f"  {_counts(receipt)}"
        yield "  The claims are structural: the files were parsed, and nobody has judged them"


def _counts(receipt: Receipt) -> str:
    read = f"{counted(len(receipt.files_read), 'file')} with {counted(receipt.claims, 'claim')}"
    return f"{read}; {receipt.files_reused:,} reused"


def _some(title: str, paths: list[str]) -> Iterator[str]:
    if paths:
        more = f" and {len(paths) - _PATHS_SHOWN:,} more" if len(paths) > _PATHS_SHOWN else ""
        yield f"  {title}: {', '.join(paths[:_PATHS_SHOWN])}{more}"
