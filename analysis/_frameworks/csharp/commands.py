"""The work that .NET runs in the background."""

from ..._application.findings import EVENT, SCHEDULE
from ..._application.rules import Framework
from ..entries import subclass

_HOSTED = tuple(
    f"Microsoft.Extensions.Hosting.{e}" for e in ("BackgroundService", "IHostedService")
)

FRAMEWORKS = (
    Framework(
        "Quartz.NET, hosted services",
        "background work",
        (
            subclass(SCHEDULE, "Quartz.IJob", "Execute"),
            subclass(EVENT, _HOSTED, "ExecuteAsync", "StartAsync"),
        ),
    ),
)
