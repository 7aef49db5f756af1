"""The console commands of Laravel and Symfony, their scheduled work and their queued jobs."""

from ..._application.code import Definition
from ..._application.findings import COMMAND, EVENT, SCHEDULE
from ..._application.rules import Framework
from ..entries import marked, subclass

_SYMFONY = "Symfony.Component"


def _artisan(command: Definition) -> str:
    signature = command.member("$signature").literal.split()
    return f"artisan {signature[0]}" if signature else ""


FRAMEWORKS = (
    Framework(
        "Laravel",
        "commands",
        (
            subclass(COMMAND, "Illuminate.Console.Command", "handle", "__invoke", name=_artisan),
            subclass(EVENT, "Illuminate.Contracts.Queue.ShouldQueue", "handle"),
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
