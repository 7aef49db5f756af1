"""`insight serve`: checks what is asked, then has a job register deployments and run them."""

from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec

from ..analysis._inventory import locate
from ..schemas._errors import InsightError
from ..schemas.build import BuildOptions
from ..tasks._clone import check_remote, is_remote, repository_name
from ._addresses import named_server
from ._launch import launched

DEFAULT_PORT = 4200
NIGHTLY = "0 2 * * *"


class Project(msgspec.Struct, frozen=True):
    """A folder, or a git URL and ref."""

    name: str
    path: str = ""
    git_url: str = ""
    ref: str = ""


class Service(msgspec.Struct):
    """What to serve."""

    projects: list[Project]
    defaults: BuildOptions
    cron: str
    timezone: str | None
    pool: str | None


class Serving(msgspec.Struct):
    """Where to find what is being served."""

    api: str
    ui: str
    auth: str | None
    deployments: list[str]
    schedule: str


def find_projects(sources: Sequence[str], ref: str) -> list[Project]:
    if ref and not any(map(is_remote, sources)):
        raise InsightError("--ref needs a git URL. A folder is built as it is: leave --ref out.")
    return list(dict.fromkeys(_project(each, ref) for each in sources))


def serve(service: Service, port: int | None, on_ready: Callable[[Serving], None]) -> None:
    """Serve until interrupted. With a work pool on another's server, only register."""
    if service.defaults.llm and not service.pool:  # Or the first nightly run would find it out.
        from ..llm._settings import credentials, load_settings

        credentials(load_settings(service.defaults.model))
    server = named_server()
    if server and port is not None:
        raise InsightError(
            "PREFECT_API_URL names a server, so none is started. Unset it, or leave --port out."
        )
    with launched(server, serve_on=DEFAULT_PORT if port is None else port) as launch:
        launch.call(
            "_serve_job:serve",
            lambda ready: on_ready(msgspec.convert(ready | {"auth": launch.address.auth}, Serving)),
            service=msgspec.to_builtins(service),
        )


def _project(source: str, ref: str) -> Project:
    if is_remote(source):
        check_remote(source, ref)
        return Project(repository_name(source), git_url=source, ref=ref)
    root = locate(Path(source)).root
    try:
        str(root).encode()
    except UnicodeEncodeError:
        raise InsightError(
            f"Prefect cannot store the path {root}, which is not UTF-8. Rename the folder."
        ) from None
    return Project(root.name, path=str(root))
