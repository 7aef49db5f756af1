"""Commands and scheduled work in TypeScript and JavaScript."""

from ..._application.findings import COMMAND, SCHEDULE
from ..._application.rules import Framework
from ..entries import handed, marked

FRAMEWORKS = (
    Framework(
        "NestJS",
        "commands, scheduled work",
        (
            marked(COMMAND, ("nest-commander", "nestjs-command"), ("Command", "SubCommand")),
            marked(SCHEDULE, "@nestjs/schedule", ("Cron", "Interval")),
        ),
    ),
    Framework("Commander", "commands", (handed(COMMAND, "commander*", "action"),)),
    Framework(
        "node-cron, node-schedule, cron",
        "scheduled work",
        (
            handed(SCHEDULE, "node-cron*", "schedule"),
            handed(SCHEDULE, "node-schedule*", "scheduleJob"),
            handed(SCHEDULE, "cron", "CronJob"),
        ),
    ),
)
