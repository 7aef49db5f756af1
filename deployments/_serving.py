"""`insight serve`: checks what is asked, then has a job register deployments and run them."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import msgspec

from ..analysis._inventory import locate
from ..phases._remote.address import VARIABLE as STORE_VARIABLE
from ..phases._remote.address import check_store
from ..schemas._errors import InsightError
from ..tasks._clone import check_remote, clone_folder, is_remote
from ._addresses import named_server
from ._launch import launched

DEFAULT_PORT = 4200


class Project(msgspec.Struct, frozen=True):
    """A folder, or a git URL and ref."""

    path: str = ""
    git_url: str = ""
    ref: str = ""

    @property
    def folder(self) -> Path:
        """Where this machine builds it."""
        return Path(self.path) if self.path else clone_folder(self.git_url, self.ref)


class Service(msgspec.Struct):
    """What to serve. Whatever is None, or is not among the defaults, stays as the server has it."""

    projects: list[Project]
    defaults: dict[str, Any]
    """Parameters of the flows."""
    cron: str | None
    timezone: str | None
    pool: str | None
    """Empty takes the deployments out of their pool."""
    store: str | None


class ScheduleSummary(msgspec.Struct):
    name: str | None
    when: str
    active: bool
    parameters: dict[str, Any]


class DeploymentSummary(msgspec.Struct):
    schedules: list[ScheduleSummary]
    defaults: dict[str, Any]
    pool: str | None
    paused: bool


class Serving(msgspec.Struct, kw_only=True, rename="camel"):
    """What is being served and where, as the server has it. `serve --json` prints this."""

    api: str
    ui: str
    auth: str | None = None
    deployments: list[str]
    schedule: str
    """The first project's nightly schedule. It is empty if that was removed or turned off."""
    details: dict[str, DeploymentSummary]
    no_longer_served: list[str]
    """The deployments that this start paused."""
    stays: bool
    """False if workers do all the work on another's server, so that the command ends."""
    dashboards: dict[str, str] = {}
    """Each project's address, by its folder or git URL."""
    dashboard_token: str | None = None


def find_projects(sources: Sequence[str], ref: str) -> list[Project]:
    if ref and not any(map(is_remote, sources)):
        raise InsightError("--ref needs a git URL. A folder is built as it is: leave --ref out.")
    return list(dict.fromkeys(_project(each, ref) for each in sources))


def serve(service: Service, port: int | None, on_ready: Callable[[Serving], None]) -> None:
    """Serve until interrupted. With a work pool on another's server, only register."""
    if service.defaults.get("llm") and not service.pool:  # Or the first night would find it out.
        from ..llm._settings import credentials, load_settings

        credentials(load_settings(service.defaults.get("model")))
    if service.store:
        service.store = check_store(service.store)
    server = named_server()
    if server and port is not None:
        raise InsightError(
            "PREFECT_API_URL names a server, so none is started. Unset it, or leave --port out."
        )
    with launched(server, serve_on=DEFAULT_PORT if port is None else port) as launch:
        if service.store is not None:
            launch.environment[STORE_VARIABLE] = service.store
        launch.call(
            "_serve_job:serve",
            lambda ready: on_ready(msgspec.convert(ready | {"auth": launch.address.auth}, Serving)),
            service=msgspec.to_builtins(service),
        )


def _project(source: str, ref: str) -> Project:
    if is_remote(source):
        check_remote(source, ref)
        return Project(git_url=source, ref=ref)
    root = locate(Path(source)).root
    try:
        str(root).encode()
    except UnicodeEncodeError:
        raise InsightError(
            f"Prefect cannot store the path {root}, which is not UTF-8. Rename the folder."
        ) from None
    return Project(path=str(root))
