"""An audit's last phase, which writes its report."""

from dataclasses import dataclass

from ...analysis._secrets import is_secret_file
from ...knowledge._snapshots.reports import Report
from ...llm._errors import EndpointError
from ...schemas.build import Note
from ...storage._artifacts import Artifact
from .._run import Run
from .outcome import AuditReport
from .state import Audit


@dataclass(frozen=True)
class Reported:
    artifact: Artifact
    outcome: AuditReport
    markdown: str
    fault: EndpointError | None

    def result(self) -> AuditReport:
        """The outcome. Raises EndpointError if the model failed; the report is written even so."""
        outcome, fault = self.outcome, self.fault
        if fault is None:
            return outcome
        spent = outcome.usage.summary() if outcome.usage else "nothing"
        raise EndpointError(
            f"{fault} It took {spent}. "
            f"Batches accepted: {outcome.batches_accepted} of {outcome.batch_total}. "
            f"Running again resumes the audit. The provisional report is {outcome.reports[0]}",
            retryable=fault.retryable,
        )


def report(run: Run, audit: Audit) -> Reported:
    plan, reader, agents, spent = audit.plan, audit.reader, audit.reader.agents, run.report
    agents.withheld |= reader.parts.withheld
    agents.described = len(reader.sent)
    agents.close()
    left, fault = plan if run.options.dry_run else audit.left, agents.fault()
    stopped = fault and str(fault)
    if audit.is_stopped and not fault:
        cap = run.options.max_tokens
        stopped = f"Its next request could pass the cap of {cap:,} tokens (--max-tokens)."
    outcome = AuditReport(
        question=plan.lens.question,
        lens_id=plan.lens.lens_id,
        engine=spent.engine,
        model=agents.model.name,
        plan_id=plan.plan_id,
        full_reasons=plan.full_reasons,
        resumed=plan.resumed,
        files=len(audit.wanted),
        read_paths=sorted(audit.wanted.intersection(plan.read_paths)),
        sent_paths=sorted(reader.sent),
        recalled=len(reader.recalled - reader.sent),
        batches_accepted=len(left.accepted_batch_ids),
        batch_total=len(plan.accepted_batch_ids) + len(plan.batches),
        backlog=audit.session.backlog(left),
        provisional=list(audit.provisional),
        rejected=sorted(reader.rejected),
        missing=spent.missing,
        not_asked=sorted(Note(*each) for each in audit.passed_over.items()),
        withheld=spent.withheld,
        skipped=[each for each in plan.skipped if not is_secret_file(each.path)],
        model_calls=spent.model_calls,
        usage=spent.usage,
        estimate=spent.estimate,
        described=spent.described,
        stopped=stopped,
    )
    markdown = ""
    if not run.options.dry_run:
        agents.cache.compact()
        method = _method(audit, outcome)
        written = Report(audit.session, plan.lens, outcome.backlog, method, audit.brief.matrix)
        outcome.reports, markdown = written.write("audit"), written.markdown
    return Reported(Artifact("report", plan.plan_id), outcome, markdown, fault)


def _method(audit: Audit, outcome: AuditReport) -> list[str]:
    scope = f" in {', '.join(audit.plan.lens.depends_on)}" if audit.brief.only else ""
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
