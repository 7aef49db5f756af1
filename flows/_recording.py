"""What every flow does around its phases: open the run, name it, and show how it goes."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from contextvars import ContextVar
from dataclasses import fields
from pathlib import Path
from typing import Any, cast
from uuid import UUID

from prefect import Flow
from prefect.artifacts import create_markdown_artifact
from prefect.client.orchestration import get_client
from prefect.context import FlowRunContext, get_run_context
from prefect.logging import get_run_logger
from prefect.runtime import deployment, flow_run
from prefect.utilities.callables import get_parameter_defaults

from ..phases._run import Run, open_run
from ..schemas._artifact_types import FileChanges
from ..schemas._errors import InsightError
from ..schemas.build import BuildOptions, BuildReport
from ..tasks._clone import repository_name, reserved_clone, update_clone, without_credentials
from ..tasks._phases import PhaseTasks, named_task
from ..tasks._subagents import as_tasks
from ._killed import end_killed_runs, watched
from ._order import Wrapper
from ._progress import ProgressBars
from ._report import build_markdown

opened_run: ContextVar[Run | None] = ContextVar("opened_run", default=None)
"""A command opens its run before the flow starts, so that it can work while a server starts."""


@contextmanager
def recorded_run(**fixed: object) -> Iterator[Run]:
    """The run for the current flow run. A retry has the same id, and so keeps its progress.

    The flow's `path`, `git_url` and `ref` say where. Its parameters that are named after build
    options, and then `fixed`, say how.
    """
    id = str(flow_run.id)
    flow = cast(Flow[..., Any], cast(FlowRunContext, get_run_context()).flow)
    given = get_parameter_defaults(flow.fn) | flow_run.parameters | fixed
    with ExitStack() as stack:
        stack.enter_context(watched(id, flow_run.run_count))
        end_killed_runs()
        run = opened_run.get()
        if run is None:
            folder = _folder(stack, given["path"], given["git_url"].strip(), given["ref"].strip())
            run = stack.enter_context(open_run(folder, _options(given), "prefect", _log_step, id))
        run.progress = stack.enter_context(closing(ProgressBars(run.progress)))
        run.dispatch = as_tasks
        yield run


def run_recorded(phases: Callable[[Run, Wrapper], BuildReport], title: str) -> BuildReport:
    """Run these phases as the current flow run's tasks, and show their report."""
    with recorded_run() as run, reporting(run, title):
        return phases(run, PhaseTasks)


@contextmanager
def reporting(
    run: Run, title: str, changes: Callable[[], FileChanges | None] = lambda: None
) -> Iterator[None]:
    """Show the run's report at the end, whether or not it fails."""
    failure = ""
    try:
        yield
    except InsightError as error:
        failure = str(error)
        raise
    finally:
        if failure or run.report.nodes:
            show_report(title, build_markdown(run.report, changes(), failure))


def show_report(title: str, markdown: str) -> None:
    """Put a report on the run's page. Text from a repository or a model must be `fenced`."""
    create_markdown_artifact(markdown, description=title)


def run_name(action: str) -> str:
    """The current flow run's repository, and what is being done to it."""
    given = flow_run.parameters
    url, path = given.get("git_url"), given.get("path") or ""
    return f"{repository_name(url) if url else Path(path).name or 'no repository'}: {action}"


def rename_run(action: str) -> None:
    with get_client(sync_client=True) as client:
        client.set_flow_run_name(UUID(flow_run.id), run_name(action))


def _options(given: dict[str, Any]) -> BuildOptions:
    """A text field left empty in the form is an option that was not given."""
    chosen: dict[str, Any] = {
        name: value.strip() if isinstance(value, str) else value
        for name, value in given.items()
        if name in {field.name for field in fields(BuildOptions)}
    }
    return BuildOptions(**{name: value for name, value in chosen.items() if value != ""})


def _folder(stack: ExitStack, path: str, url: str, ref: str) -> Path:
    if without_credentials(url) != url:
        with get_client(sync_client=True) as client:
            hidden = flow_run.parameters | {"git_url": without_credentials(url)}
            client.update_flow_run(UUID(flow_run.id), parameters=hidden)
    if bool(path) == bool(url):
        raise InsightError("Give either a folder or a git URL, and leave the other empty.")
    if ref and not url:
        raise InsightError("A ref needs a git URL. A folder is built as it is: clear the ref.")
    if path:
        folder = Path(path).expanduser()
        if deployment.id and not folder.is_absolute():
            raise InsightError(f"{path} is a relative path. Give the folder's whole path.")
        return folder
    folder = stack.enter_context(reserved_clone(url, ref))
    named_task(lambda: update_clone(folder, url, ref), "clone", "clone")()
    return folder


def _log_step(step: str, done: int, total: int) -> None:
    if not total:
        get_run_logger().info("%s", step)
