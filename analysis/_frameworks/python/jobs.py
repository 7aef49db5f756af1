"""Background jobs: Celery, Dramatiq, RQ, Huey and Starlette's tasks."""

from ..._application.code import Annotation, Call, Definition
from ..._application.findings import HOLE, Relation, Unread
from ..._application.origins import UNTYPED
from ..._application.rules import Findings, Framework, OnAnnotation, OnCall
from ..keys import handles, publishes

_LIBRARIES = ("celery*", "dramatiq*", "rq*", "django_rq*", "huey*", "django.tasks")
_MARKS = ("task", "shared_task", "actor", "job", "db_task")
_QUEUEING = (
    "apply", "apply_async", "delay", "delay_on_commit", "enqueue", "s", "schedule", "send",
    "send_with_options", "si", "signature",
)  # fmt: skip


def _task(mark: Annotation) -> Findings:
    """A task's name is its own, or its dotted path from a root that only the deployment knows."""
    if (task := mark.definition) is None:
        return
    parts = [*task.file.path.removesuffix(".py").removesuffix("/__init__").split("/"), task.name]
    dotted = [".".join(parts[start:]) for start in range(len(parts) - 1)]
    for name in [mark["name"].literal] if mark["name"] else dotted:
        yield handles(task.end, "job", name, mark.at)


def _body(task: Definition) -> Definition | None:
    if task.kind == "class":
        return task.method("run") if task.extends("celery*.Task") else None
    # An application that a factory makes may have no known type.
    is_task = task.annotated(_LIBRARIES, _MARKS) or task.annotated(f"{UNTYPED}*", "task")
    return task if is_task else None


def _queued(call: Call) -> Findings:
    for body in filter(None, map(_body, call.receiver.definitions)):
        yield Relation("publishes", call.source, body.end, call.at)


def _queued_by_name(call: Call) -> Findings:
    for name in call.argument(0, "name").texts:
        if HOLE not in name:
            yield publishes(call.source, "job", name, call.at)
        elif not call[0].depends_on_caller:
            yield Unread("a task whose name is computed", call.at)


def _queued_function(call: Call) -> Findings:
    for end in call[int(call.name in ("enqueue_at", "enqueue_in"))].ends:
        yield Relation("publishes", call.source, end, call.at)


FRAMEWORKS = (
    Framework(
        "Celery, Dramatiq, RQ, Huey",
        "jobs",
        (
            OnAnnotation(_LIBRARIES, _MARKS, _task),
            OnCall((UNTYPED, "celery*"), _QUEUEING, _queued),
            OnCall("celery*", ("send_task", "signature"), _queued_by_name, through_wrappers=True),
            OnCall(
                ("rq*", "django_rq*"), ("enqueue", "enqueue_at", "enqueue_in"), _queued_function
            ),
            OnCall(("fastapi*", "starlette*"), ("add_task", "BackgroundTask"), _queued_function),
        ),
        packages=("celery",),
    ),
)
