"""A deployment's nightly schedule, and its schedules in words."""

from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.actions import DeploymentScheduleCreate
from prefect.client.schemas.objects import DeploymentSchedule
from prefect.client.schemas.responses import DeploymentResponse
from prefect.client.schemas.schedules import CronSchedule, IntervalSchedule, RRuleSchedule
from tzlocal import get_localzone_name

from ..schemas._errors import InsightError

NIGHTLY, NIGHTLY_CRON = "nightly", "0 2 * * *"


def cron_schedule(cron: str | None, timezone: str | None) -> CronSchedule:
    """What is not given is every night at two, in this machine's zone."""
    cron = NIGHTLY_CRON if cron is None else cron
    try:
        CronSchedule(cron=cron)
    except ValueError:
        raise InsightError(
            f"{cron!r} is not a cron schedule. Give --cron five fields, such as '0 2 * * *'."
        ) from None
    try:
        return CronSchedule(cron=cron, timezone=timezone or get_localzone_name() or "UTC")
    except (ValueError, LookupError):
        cause = (
            f"{timezone!r} is not a time zone" if timezone else "The local time zone has no name"
        )
        raise InsightError(f"{cause}. Give --timezone one such as Europe/Paris or UTC.") from None


def set_nightly(
    client: SyncPrefectClient,
    deployment: DeploymentResponse,
    cron: str | None,
    timezone: str | None,
) -> None:
    """Change the parts of the nightly schedule that are given, or add one if there is none."""
    nightly = nightly_of(deployment)
    if nightly is None:
        schedule = cron_schedule(cron, timezone)
        wanted = DeploymentScheduleCreate(
            schedule=schedule, parameters={"full": True}, slug=NIGHTLY
        )
        client.create_deployment_schedules(deployment.id, [wanted])
        return
    schedule = nightly.schedule
    if cron and not isinstance(schedule, CronSchedule):
        schedule = cron_schedule(cron, getattr(schedule, "timezone", None))
    given = {key: value for key, value in (("cron", cron), ("timezone", timezone)) if value}
    client.update_deployment_schedule(
        deployment.id, nightly.id, schedule=schedule.model_copy(update=given)
    )


def nightly_of(deployment: DeploymentResponse) -> DeploymentSchedule | None:
    return next((each for each in deployment.schedules if each.slug == NIGHTLY), None)


def when(schedule: DeploymentSchedule) -> str:
    """A schedule in words, such as `0 2 * * * (Europe/Paris)`."""
    match rule := schedule.schedule:
        case CronSchedule():
            return f"{rule.cron} ({rule.timezone or 'UTC'})"
        case IntervalSchedule():
            return f"every {rule.interval}"
        case RRuleSchedule():
            return f"{' '.join(rule.rrule.split())} ({rule.timezone or 'UTC'})"
        case _:
            return "never"
