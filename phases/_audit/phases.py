"""An audit's phases: plan, then read and accept a few batches at a time, then report."""

import math
from dataclasses import dataclass, replace
from functools import cache

from ...knowledge._snapshots.accepting import judge
from ...knowledge._snapshots.advancing import CheckedBatch
from ...knowledge._snapshots.kinds import CONFIG, SOURCE
from ...knowledge._snapshots.plans import Batch, Plan, Request
from ...knowledge._snapshots.questions import files_in_scope, lens_for
from ...knowledge._snapshots.session import SnapshotSession
from ...knowledge._snapshots.spot_check import SpotCheck
from ...knowledge._snapshots.store import Store
from ...llm._cache import ReplyCache
from ...prompts._templates import system_prompt
from ...schemas._errors import InsightError
from ...storage._artifacts import Artifact
from ...storage._digests import digest_of
from .._engine import MAX_CONCURRENT_JOBS
from .._prose.excerpts import not_worth_asking
from .._prose.subagents import RECIPE_LENGTH, Subagents
from .._run import Run
from .outcome import Brief
from .reader import NAME, Reader, Requests
from .state import Audit

# Enough to keep every slot busy for most of the time, and few enough to save often.
REQUESTS_AT_A_TIME = 3 * MAX_CONCURRENT_JOBS


@dataclass(frozen=True)
class BatchesRead:
    artifact: Artifact
    batches: list[Batch]


def plan(run: Run, brief: Brief) -> Audit:
    """Work out which files have to be read, given the findings that are stored."""
    options = run.options

    @cache
    def replies() -> ReplyCache:
        # A name for each question, since --no-cache discards all the replies under one.
        name = f"audit-{lens.question_fingerprint[:16]}"
        return ReplyCache(run.output, name, run.id, fresh=options.no_cache)

    agents = Subagents(run, replies)
    recipe = digest_of(agents.model.name, system_prompt(NAME, run.language))
    version = digest_of(recipe, options.depth)[:RECIPE_LENGTH]
    lens = lens_for("audit", brief.question, version, brief.only)
    from_scratch = options.full or options.no_cache
    request = Request(lens=lens, depth=options.depth, high_risk=from_scratch, source_first=True)
    session, planned, spot_check = _checked_plan(run, request)
    scan = session.scan
    wanted = files_in_scope(planned.lens, scan.files)
    if not wanted:
        raise InsightError(f"{run.report.root} holds no files to audit. Give another folder.")
    run.inventory, run.report.skipped = scan.inventory, planned.skipped
    passed_over = not_worth_asking([scan.files[path] for path in wanted], options.depth)
    if options.depth == "light":
        others = {p: kind for p in wanted if (kind := scan.kinds[p]) not in (SOURCE, CONFIG)}
        passed_over = others | passed_over
    return Audit(
        artifact=Artifact("plan.json", planned.plan_id, cached=not planned.batches),
        brief=brief,
        session=session,
        spot_check=spot_check,
        reader=Reader(agents, recipe, scan, planned, session.backlog(planned).findings),
        wanted=wanted,
        passed_over=passed_over,
        plan=planned,
        left=planned,
    )


def read(run: Run, audit: Audit) -> BatchesRead:
    """Ask about the next batches. Under a cap that is one, which then gets all of it."""
    at_a_time = math.inf if run.options.batch else REQUESTS_AT_A_TIME
    requests: Requests = {}
    batches: list[Batch] = []
    for batch in audit.left.batches:
        batches.append(batch)
        paths = [p for p in batch.paths if p in audit.wanted and p not in audit.passed_over]
        requests |= audit.reader.requests(batch.batch_id, paths)
        if len(requests) >= (at_a_time if run.options.max_tokens is None else 1):
            break
    _show_progress(run, audit)
    audit.reader.send(requests)
    name = " to ".join(dict.fromkeys(batches[at].batch_id for at in (0, -1)))
    return BatchesRead(Artifact(name, "read", cached=not requests), batches)


def accept(run: Run, audit: Audit, read: BatchesRead) -> Audit:
    """Store the batches' findings, up to the first that the cap or the endpoint has cut short."""
    session, reader, start = audit.session, audit.reader, audit.left
    artifact = Artifact("snapshot.json", read.batches[0].batch_id)
    if audit.spot_check is None:
        left = start.after(*(batch.batch_id for batch in read.batches))
        return replace(audit, artifact=artifact, left=left)
    checked: list[CheckedBatch] = []
    is_stopped, with_gaps, provisional = False, audit.with_gaps, []
    for batch in read.batches:
        is_stopped |= not reader.put_off.isdisjoint(batch.paths)
        paths = [path for path in batch.paths if is_stopped or reader.is_read(path)]
        judged = judge(session, start, batch, list(reader.judgements(paths)))
        if is_stopped:
            provisional += judged[1]
            continue
        unread = set(batch.paths) - set(paths)
        with_gaps += bool(unread)
        checked.append(session.checked_batch(start, batch, judged, unread, audit.passed_over))
    if checked:
        session.commit(start, checked, audit.spot_check)
    audit = replace(
        audit,
        artifact=artifact,
        left=start.after(*(each.batch.batch_id for each in checked)) if checked else start,
        is_stopped=is_stopped,
        with_gaps=with_gaps,
        provisional=provisional,
    )
    _show_progress(run, audit)
    return audit


def _checked_plan(run: Run, request: Request) -> tuple[SnapshotSession, Plan, SpotCheck | None]:
    # Twice at most: after a failed spot check nothing is reused, so none is sampled.
    while True:
        session = SnapshotSession(run.checkout, Store(run.checkout), run.progress)
        planned = session.plan(request)
        spot_check = None if run.options.dry_run else session.check_sample(planned)
        if spot_check is None or spot_check.status == "pass":
            return session, planned, spot_check


def _show_progress(run: Run, audit: Audit) -> None:
    total = len(audit.plan.batches)
    run.progress("read batches", total - len(audit.left.batches) - audit.with_gaps, total)
