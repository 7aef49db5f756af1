"""Java's commands and scheduled work, and servlets."""

from ..._application.findings import COMMAND, REQUEST, SCHEDULE
from ..._application.rules import Framework
from ..entries import marked, subclass

_SCHEDULERS = (
    "org.springframework.scheduling.annotation",
    "io.quarkus.scheduler",
    "io.micronaut.scheduling.annotation",
    "jakarta.ejb",
    "javax.ejb",
)
_QUARTZ_JOBS = ("org.quartz.Job", "org.springframework.scheduling.quartz.QuartzJobBean")
_SERVLETS = ("jakarta.servlet.http.HttpServlet", "javax.servlet.http.HttpServlet")

FRAMEWORKS = (
    Framework(
        "picocli, Spring Shell",
        "commands",
        (marked(COMMAND, ("picocli*", "org.springframework.shell*"), ("Command", "ShellMethod")),),
    ),
    Framework(
        "@Scheduled, Quartz",
        "scheduled work",
        (
            marked(SCHEDULE, _SCHEDULERS, ("Scheduled", "Schedule")),
            subclass(SCHEDULE, _QUARTZ_JOBS, "execute", "executeInternal"),
        ),
    ),
    Framework(
        "Servlets",
        "handlers, without their paths",
        (subclass(REQUEST, _SERVLETS, "doGet", "doPost", "doPut", "doDelete", "service"),),
    ),
)
