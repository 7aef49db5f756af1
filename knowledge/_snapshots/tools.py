"""The tools with which an agent does an audit's reading. Each docstring is for the model."""

from collections.abc import Sequence
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from ...analysis._inventory import Checkout
from ...schemas._json import Json
from .._tools import Tool
from .accepting import accept_judgements
from .actions import open_to_read, open_to_write, refusal_of
from .findings import Backlog
from .judgements import Judgement
from .plans import Plan, Request
from .questions import files_in_scope, lens_for
from .reports import report_on
from .session import SnapshotSession, Validation
from .status import status_of

# An agent has to hold a whole batch in its context.
_BATCH_SIZE = 20
_LISTED = 25

Question = Annotated[str, Meta(description="What you are reviewing for. The same words resume.")]
Only = Annotated[
    Sequence[str], Meta(description="The files and folders to review. By default, all of them.")
]


def snapshot_status(checkout: Checkout) -> Json:
    """The questions that have been reviewed here, and whether files have changed since."""
    found = status_of(open_to_read(checkout, _quietly))
    cut = {"changed": found.changed[:_LISTED], "changedTotal": len(found.changed)}
    return msgspec.to_builtins(found) | cut


def snapshot_plan(checkout: Checkout, question: Question, only: Only = ()) -> Json:
    """Start or resume a review. Gives the next batch of files to read, each with its content
    digest: only those that are new to this question, changed or affected. Read them all, then call
    snapshot_accept. With no batch left, gives the findings so far."""
    session = open_to_read(checkout, _quietly)
    plan = session.plan(_request(question, only))
    answer = {
        "planId": plan.plan_id,
        "state": plan.state,
        "fullReasons": plan.full_reasons,
        "resumed": plan.resumed,
        "filesToRead": len(files_in_scope(plan.lens, plan.read_paths)),
        "filesReused": len(plan.reused_paths),
    } | _next_batch(session, plan)
    return answer if plan.batches else answer | _shown(session.backlog(plan))


def snapshot_accept(
    checkout: Checkout,
    question: Question,
    plan_id: str,
    batch_id: str,
    claims: list[Judgement],
    only: Only = (),
    validation: Annotated[
        Literal["pass", "fail", "inconclusive"],
        Meta(description="Whether you read every file and checked your claims. Only pass saves."),
    ] = "pass",
) -> Json:
    """Save what you concluded about a batch, and get the next. Give the question and `only` as you
    planned. A claim with a priority is a finding. Repeat each earlier finding that still holds, or
    it is gone. One wrong path, digest or range rejects the batch. The list may be empty."""
    with open_to_write(checkout, _quietly) as session:
        plan = session.plan(_request(question, only))
        checked = Validation(status=validation)
        receipt = accept_judgements(session, plan, (plan_id, batch_id), claims, checked)
        if refusal := refusal_of(receipt):
            raise refusal
        answer: Json = {"status": receipt.status, "planId": plan.plan_id}
        if receipt.accepted_pointer_advanced:
            plan = plan.after(batch_id)
        if receipt.backlog:
            reports = report_on(session, plan.lens, receipt.backlog, matrix=False)
            answer |= _shown(receipt.backlog) | {"reports": reports}
        return answer | _next_batch(session, plan)


SNAPSHOT_TOOLS: tuple[Tool[Checkout, Json], ...] = (
    Tool(snapshot_status),
    Tool(snapshot_plan),
    Tool(snapshot_accept, writes=True),
)


def _request(question: str, only: Sequence[str]) -> Request:
    lens = lens_for("agent", question, "1", only)
    return Request(lens=lens, batch_size=_BATCH_SIZE, source_first=True)


def _next_batch(session: SnapshotSession, plan: Plan) -> Json:
    if not plan.batches:
        return {"batchesLeft": 0, "batch": None}
    batch = plan.batches[0]
    paths = sorted(files_in_scope(plan.lens, batch.paths))
    earlier = [
        {"path": f.path, "lineRange": f.line_range, "title": f.title, "statement": f.statement}
        for f in session.backlog(plan).findings
        if f.path in paths
    ]
    files = [{"path": path, "contentDigest": session.scan.digests[path]} for path in paths]
    return {
        "batchesLeft": len(plan.batches),
        "batch": {"batchId": batch.batch_id, "files": files, "earlierFindings": earlier},
    }


def _shown(backlog: Backlog) -> Json:
    cut = msgspec.structs.replace(
        backlog, themes=[], findings=backlog.findings[:_LISTED], gone=backlog.gone[:_LISTED]
    )
    themes = {theme.name: len(theme.finding_ids) for theme in backlog.themes}
    return {"backlog": msgspec.to_builtins(cut) | {"themes": themes}}


def _quietly(step: str, done: int, total: int) -> None:
    """The protocol has no place for progress."""
