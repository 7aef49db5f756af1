"""The console commands of Laravel and Symfony, and their other entries."""

from ..._application.code import Definition, File
from ..._application.findings import COMMAND, EVENT, REQUEST, SCHEDULE, Entry
from ..._application.rules import Findings, Framework, OnFile
from ..entries import marked, subclass

_SYMFONY = "Symfony.Component"


def _artisan(command: Definition) -> str:
    signature = command.member("$signature").literal.split()
    return f"artisan {signature[0]}" if signature else ""


def _actions(file: File) -> Findings:
    """A controller's public methods, in case its routes are where no rule reads them."""
    for method in file.definitions:
        modifiers = method.fact.header.split()
        is_hidden = "private" in modifiers or "protected" in modifiers or method.name[:1] == "_"
        if method.kind == "function" and method.parent and not is_hidden:
            yield Entry(REQUEST, "", method.end)


FRAMEWORKS = (
    Framework(
        "Laravel",
        "commands",
        (
            subclass(COMMAND, "Illuminate.Console.Command", "handle", "__invoke", name=_artisan),
            subclass(EVENT, "Illuminate.Contracts.Queue.ShouldQueue", "handle"),
            OnFile(r"(?:^|/)Http/Controllers/.*Controller\.php$", _actions),
        ),
    ),
    Framework(
        "Symfony",
        "commands, scheduled work",
        (
            subclass(COMMAND, f"{_SYMFONY}.Console.Command.Command", "execute"),
            marked(COMMAND, f"{_SYMFONY}.Console.Attribute", "AsCommand"),
            marked(SCHEDULE, f"{_SYMFONY}.Scheduler.Attribute", ("AsCronTask", "AsPeriodicTask")),
            marked(EVENT, f"{_SYMFONY}.*.Attribute", ("AsMessageHandler", "AsEventListener")),
        ),
    ),
)
