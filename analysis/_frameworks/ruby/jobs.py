"""Work that is queued: Active Job, Sidekiq and Action Mailer."""

from ..._application.code import Call, Definition, Value
from ..._application.findings import Relation
from ..._application.origins import PROJECT, UNTYPED
from ..._application.rules import Findings, Framework, OnCall
from ..._facts.model import CALLS
from .conventions import MAILERS

JOBS = ("ActiveJob.Base", "ApplicationJob", "Sidekiq.Job", "Sidekiq.Worker")
_CONFIGURED_JOBS = tuple(f"{each}.set()" for each in JOBS)
_LATER = ("perform_async", "perform_at", "perform_bulk", "perform_in", "perform_later")
_NOW = ("perform_inline", "perform_now", "perform_sync")


def _job_of(receiver: Value) -> list[Definition]:
    """The classes in `Job.perform_later` and `Job.set(…).perform_later`."""
    return next(filter(None, (each.definitions for each in receiver.chain)), [])


def _perform(call: Call) -> Findings:
    kind = CALLS if call.callee.written in _NOW else "publishes"
    for job in _job_of(call.receiver):
        yield Relation(kind, call.source, (job.method("perform") or job).end, call.at)


def _deliver_later(call: Call) -> Findings:
    made = (each.written_call for each in call.receiver.writings)
    for mail in (target for each in made if each for target in each.targets):
        if mail.parent and mail.parent.extends(*MAILERS):
            yield Relation("publishes", call.source, mail.end, call.at)


FRAMEWORKS = (
    Framework(
        "Active Job, Sidekiq",
        "jobs",
        (OnCall((*JOBS, *_CONFIGURED_JOBS), (*_LATER, *_NOW), _perform),),
    ),
    Framework(
        "Action Mailer",
        "queued mail",
        (
            OnCall(
                ("*", f"{UNTYPED}*", f"{PROJECT}*"),
                ("deliver_later", "deliver_later!"),
                _deliver_later,
            ),
        ),
    ),
)
