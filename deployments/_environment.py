"""The environment of the processes that import Prefect."""

import os

from ..flows._state import OWN_SERVER, state_folder
from ..storage._home import insight_home
from ._addresses import Address

LOOPBACK = "127.0.0.1"

PRIVATE_AND_SAFE = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
    "PYTHONSAFEPATH": "1",
}

_SERVER = {
    "UI_API_URL": "/api",
    "UI_SHOW_PROMOTIONAL_CONTENT": "false",
    # Recording a task costs six times as much when events are written one at a time.
    "SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "200",
    "SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
    "SERVICES_EVENT_PERSISTER_BATCH_SIZE": "200",
    "SERVICES_EVENT_PERSISTER_FLUSH_INTERVAL": "1",
    # Slots are counted in the database, so their leases must outlast a restart too.
    "CONCURRENCY_LEASE_STORAGE": "prefect.server.concurrency.lease_storage.filesystem",
    # Its database may be shared with the servers of other commands.
    "DATABASE_TIMEOUT": "60",
    "DATABASE_CONNECTION_TIMEOUT": "60",
}
_TEMPORARY_SERVER = {"REGISTER_BLOCKS_ON_START": "false", "SERVICES_TRIGGERS_ENABLED": "false"}


def client_environment(address: Address) -> dict[str, str]:
    """The environment of a job that talks to the server at `address`.

    The user's Prefect settings are meant for the user's own server, and reach only that.
    """
    environment = _inherited(prefect_settings=address.auth is None) | {
        "PREFECT_HOME": str(state_folder()),
        "PREFECT_API_URL": address.api,
        "PREFECT_SERVER_EPHEMERAL_ENABLED": "false",
        "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "WARNING",  # The rest is on the run's page.
    }
    if address.auth:
        direct = filter(None, (os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), LOOPBACK))
        environment |= dict.fromkeys(("no_proxy", "NO_PROXY"), ",".join(direct))
        environment |= {"PREFECT_API_AUTH_STRING": address.auth, OWN_SERVER: "1"}
    return environment


def server_environment(address: Address, *, temporary: bool) -> dict[str, str]:
    home = state_folder() / "server"
    settings = _SERVER | (_TEMPORARY_SERVER if temporary else {})
    settings |= {
        "API_AUTH_STRING": address.auth or "",
        "API_CORS_ALLOWED_ORIGINS": address.api.removesuffix("/api"),
        "UI_STATIC_DIRECTORY": str(home / "ui"),
    }
    return (
        _inherited(prefect_settings=False)
        | {"PREFECT_HOME": str(home), "PREFECT_API_AUTH_STRING": address.auth or ""}
        | {f"PREFECT_SERVER_{name}": value for name, value in settings.items()}
    )


def _inherited(*, prefect_settings: bool) -> dict[str, str]:
    kept = {
        name: value
        for name, value in os.environ.items()
        if name != OWN_SERVER and (prefect_settings or not name.upper().startswith("PREFECT_"))
    }
    return kept | PRIVATE_AND_SAFE | {"INSIGHT_HOME": str(insight_home())}
