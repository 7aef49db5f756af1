"""An audit's phases: plan, then read and accept a few batches at a time, then report."""

import math
from functools import cached_property

from ...analysis._secrets import is_secret_file
from ...knowledge._snapshots.accepting import judge
from ...knowledge._snapshots.advancing import CheckedBatch
from ...knowledge._snapshots.findings import Finding
from ...knowledge._snapshots.kinds import CONFIG, SOURCE
from ...knowledge._snapshots.plans import Batch, Plan, Request
from ...knowledge._snapshots.questions import files_in_scope, lens_for
from ...knowledge._snapshots.reports import Report
from ...knowledge._snapshots.session import SnapshotSession
from ...knowledge._snapshots.store import Store
from ...llm._cache import ReplyCache
from ...llm._errors import EndpointError
from ...prompts._templates import system_prompt
from ...schemas._errors import InsightError
from ...schemas.build import Note
from ...storage._artifacts import Artifact
from ...storage._digests import digest_of
from .._dispatch import MAX_CONCURRENT_JOBS
from .._prose.excerpts import not_worth_asking
from .._prose.subagents import RECIPE_LENGTH, Subagents
from .._run import Run
from .outcome import AuditReport, Brief
from .reader import NAME, Reader, Requests

# Enough to keep every slot busy for most of the time, and few enough to save often.
REQUESTS_AT_A_TIME = 3 * MAX_CONCURRENT_JOBS


class Audit:
    outcome: AuditReport
    markdown: str
    """Both are set by `report`."""

    def __init__(self, run: Run, brief: Brief) -> None:
        self._run, self._brief, options = run, brief, run.options
        self._agents = Subagents(run, lambda: self._replies)
        self._recipe = digest_of(self._agents.model.name, system_prompt(NAME, run.language))
        version = digest_of(self._recipe, options.depth)[:RECIPE_LENGTH]
        self._request = Request(
            lens=lens_for("audit", brief.question, version, brief.only),
            depth=options.depth,
            high_risk=options.full or options.no_cache,
            source_first=True,
        )
        self._in_hand: list[Batch] = []
        self._provisional: list[Finding] = []
        self._is_stopped = False
        self._with_gaps = 0
        """How many of the accepted batches have a file that got no reply."""

    @property
    def has_more(self) -> bool:
        return bool(self._left.batches) and not self._is_stopped

    def plan(self) -> Artifact:
        run = self._run
        # Twice at most: after a failed spot check nothing is reused, so none is sampled.
        while True:
            session = self._session = SnapshotSession(
                run.checkout, Store(run.checkout), run.progress
            )
            plan = self._plan = self._left = session.plan(self._request)
            if run.options.dry_run:
                break
            self._spot_check = session.check_sample(plan)
            if self._spot_check.status == "pass":
                break
        scan = session.scan
        self._wanted = files_in_scope(plan.lens, scan.files)
        if not self._wanted:
            raise InsightError(f"{run.report.root} holds no files to audit. Give another folder.")
        run.inventory, run.report.skipped = scan.inventory, plan.skipped
        known = session.backlog(plan).findings
        self._reader = Reader(self._agents, self._recipe, scan, plan, known)
        return Artifact("plan.json", plan.plan_id, cached=not plan.batches)

    def read(self) -> Artifact:
        """Under a cap one batch at a time, so that it goes to the batch that is accepted next."""
        options = self._run.options
        at_a_time = math.inf if options.batch else REQUESTS_AT_A_TIME
        requests: Requests = {}
        self._in_hand = []
        for batch in self._left.batches:
            self._in_hand.append(batch)
            requests |= self._reader.requests(batch.batch_id, self._to_ask(batch))
            if len(requests) >= (at_a_time if options.max_tokens is None else 1):
                break
        self._show_progress()
        self._reader.send(requests)
        name = " to ".join(dict.fromkeys(self._in_hand[at].batch_id for at in (0, -1)))
        return Artifact(name, "read", cached=not requests)

    def accept(self) -> Artifact:
        """In order, up to the first batch that the cap or the endpoint has cut short."""
        session, reader, start = self._session, self._reader, self._left
        if self._run.options.dry_run:
            self._left = _after(start, self._in_hand)
            return Artifact("nothing", self._in_hand[0].batch_id)
        readings: list[CheckedBatch] = []
        for batch in self._in_hand:
            self._is_stopped |= not reader.put_off.isdisjoint(batch.paths)
            read = [path for path in batch.paths if self._is_stopped or reader.is_read(path)]
            judged = judge(session, start, batch, list(reader.judgements(read)))
            if self._is_stopped:
                self._provisional += judged[1]
                continue
            unread = set(batch.paths) - set(read)
            self._with_gaps += bool(unread)
            readings.append(session.checked_batch(start, batch, judged, unread, self._passed_over))
        if readings:
            session.commit(start, readings, self._spot_check)
            self._left = _after(start, [each.batch for each in readings])
        self._show_progress()
        return Artifact("snapshot.json", self._in_hand[0].batch_id)

    def report(self) -> Artifact:
        run, plan, reader = self._run, self._plan, self._reader
        self._agents.withheld |= reader.parts.withheld
        self._agents.described = len(reader.sent)
        self._agents.close()
        left, spent = plan if run.options.dry_run else self._left, run.report
        to_read = sorted(self._wanted.intersection(plan.read_paths))
        outcome = self.outcome = AuditReport(
            question=plan.lens.question,
            lens_id=plan.lens.lens_id,
            engine=spent.engine,
            model=self._agents.model.name,
            plan_id=plan.plan_id,
            full_reasons=plan.full_reasons,
            resumed=plan.resumed,
            files=len(self._wanted),
            read_paths=to_read,
            sent_paths=sorted(reader.sent),
            recalled=len(reader.recalled - reader.sent),
            batches_accepted=len(left.accepted_batch_ids),
            batch_total=len(plan.accepted_batch_ids) + len(plan.batches),
            backlog=self._session.backlog(left),
            provisional=self._provisional,
            rejected=sorted(reader.rejected),
            missing=spent.missing,
            not_asked=sorted(Note(*each) for each in self._passed_over.items()),
            withheld=spent.withheld,
            skipped=[each for each in plan.skipped if not is_secret_file(each.path)],
            model_calls=spent.model_calls,
            usage=spent.usage,
            estimate=spent.estimate,
            described=spent.described,
            stopped=self._why_stopped(),
        )
        if not run.options.dry_run:
            self._replies.compact()
            method = self._method(outcome)
            report = Report(self._session, plan.lens, outcome.backlog, method, self._brief.matrix)
            outcome.reports, self.markdown = report.write("audit"), report.markdown
        return Artifact("report", plan.plan_id)

    def raise_failure(self) -> None:
        """Once the report is written."""
        if fault := self._agents.fault():
            outcome = self.outcome
            spent = outcome.usage.summary() if outcome.usage else "nothing"
            raise EndpointError(
                f"{fault} It took {spent}. "
                f"Batches accepted: {outcome.batches_accepted} of {outcome.batch_total}. "
                f"Running again resumes the audit. The provisional report is {outcome.reports[0]}",
                retryable=fault.retryable,
            )

    def _why_stopped(self) -> str | None:
        if fault := self._agents.fault():
            return str(fault)
        if self._is_stopped:
            cap = self._run.options.max_tokens
            return f"Its next request could pass the cap of {cap:,} tokens (--max-tokens)."
        return None

    @cached_property
    def _replies(self) -> ReplyCache:
        run = self._run
        # A name for each question, since --no-cache discards all the replies under one.
        name = f"audit-{self._request.lens.question_fingerprint[:16]}"
        return ReplyCache(run.output, name, run.id, fresh=run.options.no_cache)

    @cached_property
    def _passed_over(self) -> dict[str, str]:
        scan, depth = self._session.scan, self._request.depth
        found = not_worth_asking([scan.files[path] for path in self._wanted], depth)
        if depth == "light":
            others = {p: k for p in self._wanted if (k := scan.kinds[p]) not in (SOURCE, CONFIG)}
            return others | found
        return found

    def _to_ask(self, batch: Batch) -> list[str]:
        return [p for p in batch.paths if p in self._wanted and p not in self._passed_over]

    def _show_progress(self) -> None:
        total = len(self._plan.batches)
        done = total - len(self._left.batches) - self._with_gaps
        self._run.progress("read batches", done, total)

    def _method(self, outcome: AuditReport) -> list[str]:
        scope = f" in {', '.join(self._plan.lens.depends_on)}" if self._brief.only else ""
        spent = outcome.usage
        counts = {
            "Without a reply": outcome.missing,
            "Not shown to the model at this depth, or empty": outcome.not_asked,
            "Withheld in whole or in part": outcome.withheld,
            "Left out of the inventory": outcome.skipped,
            "Findings rejected in this run": outcome.rejected,
        }
        return [
            *([f"The audit stopped early. {outcome.stopped}"] if outcome.stopped else []),
            *([f"This run took {spent.summary()}."] if spent and spent.requests else []),
            f"The findings are the judgement of the model {outcome.model}.",
            "Insight checked that the lines which each quotes are there.",
            f"Files{scope}: {outcome.files:,}.",
            *(f"{what}: {len(notes):,}." for what, notes in counts.items() if notes),
        ]


def _after(plan: Plan, batches: list[Batch]) -> Plan:
    return plan.after(*(each.batch_id for each in batches))
