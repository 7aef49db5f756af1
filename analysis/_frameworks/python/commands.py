"""Python's commands and scheduled work, and handlers whose paths no rule reads."""

from ..._application.code import Annotation, Definition
from ..._application.findings import COMMAND, EVENT, REQUEST, SCHEDULE, Entry
from ..._application.origins import UNTYPED
from ..._application.rules import Findings, Framework, OnAnnotation
from ..entries import handed, marked, subclass

_COMMAND_LINES = ("click*", "rich_click*", "asyncclick*", "typer*", "flask*", "cyclopts*")
_SCHEDULERS = ("apscheduler*", "flask_apscheduler*", "celery*", "huey*", "fastapi_utils*")
_TIMED = ("scheduled_job", "periodic_task", "db_periodic_task", "repeat_every")
_VERBS = ("get", "post", "put", "patch", "delete")


def _in_group(mark: Annotation) -> Findings:
    """`@cli.command()`, where `cli` is a function that Click has made into a group."""
    groups = mark.receiver.definitions
    is_group = any(note.name == "group" for each in groups for note in each.annotations)
    if mark.definition and is_group:
        yield Entry(COMMAND, "", mark.definition.end)


def _managed(command: Definition) -> str:
    folder, _, name = command.file.path.rpartition("/")
    is_listed = f"/{folder}".endswith("/management/commands")
    return f"manage.py {name.removesuffix('.py')}" if is_listed else ""


FRAMEWORKS = (
    Framework(
        "Click, Typer, Cyclopts",
        "commands",
        (
            marked(COMMAND, _COMMAND_LINES, "command"),
            OnAnnotation(f"{UNTYPED}*", "command", _in_group),
        ),
    ),
    Framework(
        "Django",
        "commands",
        (
            subclass(
                COMMAND,
                "django.core.management*Command",
                *("handle", "handle_app_config", "handle_label"),
                name=_managed,
            ),
        ),
    ),
    Framework(
        "APScheduler, schedule, periodic tasks",
        "scheduled work",
        (
            marked(SCHEDULE, _SCHEDULERS, _TIMED),
            handed(SCHEDULE, _SCHEDULERS, ("add_job", "add_periodic_task")),
            handed(SCHEDULE, "schedule.*", "do"),
        ),
    ),
    Framework("Pyramid", "subscribers", (marked(EVENT, "pyramid.events", "subscriber"),)),
    Framework(
        "Tornado",
        "handlers, without their paths",
        (subclass(REQUEST, "tornado.web.RequestHandler", *_VERBS),),
    ),
)
