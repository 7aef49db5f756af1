"""The work that .NET runs in the background."""

from ..._application.findings import EVENT, SCHEDULE
from ..._application.rules import Framework
from ..entries import subclass
from .names import types

_HOSTED = types("BackgroundService", "IHostedService")

FRAMEWORKS = (
    Framework(
        "Quartz.NET, hosted services",
        "background work",
        (
            subclass(SCHEDULE, types("IJob"), "Execute"),
            subclass(EVENT, _HOSTED, "ExecuteAsync", "StartAsync"),
        ),
    ),
)
