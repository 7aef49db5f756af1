"""Go's scheduled work."""

from ..._application.findings import SCHEDULE
from ..._application.rules import Framework
from ..entries import handed

FRAMEWORKS = (
    Framework(
        "robfig/cron, gocron",
        "scheduled work",
        (
            handed(SCHEDULE, "github.com/robfig/cron*", "AddFunc"),
            handed(SCHEDULE, "github.com/*/gocron*", ("Do", "NewTask")),
        ),
    ),
)
