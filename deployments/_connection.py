"""A job's dealings with the server: waiting for it to start, and to record what was sent."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

import httpx
from prefect.client.orchestration import get_client
from prefect.client.schemas.objects import TERMINAL_STATES
from prefect.events.worker import EventsWorker
from prefect.exceptions import PrefectHTTPStatusError
from prefect.logging.handlers import APILogWorker

from ..flows._state import OWN_SERVER
from ..schemas._errors import InsightError
from ..tasks._clone import without_credentials
from ..tasks._engine import tasks_by_flow_run

# A first start makes the database, perhaps after another command's and on a busy machine.
START_SECONDS = 900
ANSWER_SECONDS = 20
RECORD_SECONDS = 120


@contextmanager
def connected() -> Iterator[None]:
    """Wait until the server answers, and turn the loss of it into an error for the user."""
    url = without_credentials(os.environ["PREFECT_API_URL"])
    ours = OWN_SERVER in os.environ
    advice = "Run again" if ours else "Check PREFECT_API_URL, or unset it"
    patience = {"timeout": START_SECONDS if ours else ANSWER_SECONDS}
    try:
        with get_client(sync_client=True, httpx_settings=patience) as client:
            client.hello()
    except PrefectHTTPStatusError as error:
        status = error.response.status_code
        if status in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN):
            raise InsightError(
                f"The Prefect server at {url} refused the credentials. "
                "Set PREFECT_API_AUTH_STRING to user:password, or PREFECT_API_KEY."
            ) from error
        raise InsightError(
            f"{url} is not a Prefect API: it answered {status}. {advice}."
        ) from error
    except (httpx.TransportError, httpx.InvalidURL) as error:
        cause = str(error).rstrip(".") or type(error).__name__
        raise InsightError(f"Cannot reach Prefect at {url}: {cause}. {advice}.") from error
    try:
        yield
    except httpx.TransportError as error:
        raise InsightError(
            f"The Prefect server at {url} stopped answering. Run again to resume."
        ) from error


def wait_until_recorded(flow_run: UUID, *, on_disk: bool) -> None:
    """Send the logs and events that are still queued. `on_disk` also waits for every task's end.

    Tasks reach the server as events, which it writes later, and loses if it is stopped first.
    """
    APILogWorker.drain_all(timeout=RECORD_SECONDS)
    EventsWorker.drain_all(timeout=RECORD_SECONDS)
    finished = {
        "flow_runs": {"id": {"any_": [str(flow_run)]}},
        "task_runs": {"state": {"type": {"any_": sorted(TERMINAL_STATES)}}},
    }
    deadline = time.monotonic() + RECORD_SECONDS
    with get_client(sync_client=True) as client:
        while on_disk and time.monotonic() < deadline:
            recorded = client.request("POST", "/task_runs/count", json=finished).json()
            if recorded >= len(tasks_by_flow_run[str(flow_run)]):
                return
            time.sleep(0.1)
