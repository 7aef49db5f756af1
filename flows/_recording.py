"""What every flow does around its phases: wait its turn, open the run, and record how it goes."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast
from uuid import UUID

from prefect import Flow
from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas.objects import FlowRun
from prefect.context import FlowRunContext, get_run_context
from prefect.exceptions import Abort
from prefect.logging import get_run_logger
from prefect.runtime import flow_run
from prefect.settings import get_current_settings
from prefect.states import Cancelled
from prefect.utilities.callables import get_parameter_defaults

from ..phases._run import Progress, Run, open_run
from ..schemas.build import BuildOptions
from ..tasks._clone import reserved_clone, update_clone
from ..tasks._engine import TaskEngine, named_task
from ._heartbeat import CancelledError, Heartbeat, StoppedError
from ._killed_runs import Attempt, end_killed_runs, end_tasks, marked_alive
from ._missed_runs import SupersededError, skip_if_superseded
from ._page import Page, clear_page
from ._progress import ProgressBars
from ._slots import Slots
from ._source import Source, source_in, without_secrets

Report = TypeVar("Report")

MODEL_LIMIT, MODEL_SLOTS = "insight-model-requests", 5


@dataclass(frozen=True)
class Command:
    """What a command hands to the flow that it runs."""

    run: Run
    """Opened before the flow starts, so that the command can work while a server starts."""
    server_is_temporary: bool
    stop: Callable[[StoppedError], None]
    """Ends the command's job at once."""


current_command: ContextVar[Command | None] = ContextVar("current_command", default=None)


def run_recorded(page: Page, phases: Callable[[Run], Report]) -> Report:
    """Call `phases` with the run for the current flow run, and show its report on `page`.

    The flow's parameters say which project, and those that are named after build options say how.
    """
    attempt = Attempt(UUID(flow_run.id), flow_run.run_count)
    with get_client(sync_client=True) as client, marked_alive(attempt):
        try:
            with _Recording(client, attempt).opened(page) as run:
                return phases(run)
        except CancelledError as error:
            return cast(Report, Cancelled(message=str(error)))
        except SupersededError as error:
            return cast(Report, Cancelled(name="Skipped", message=str(error)))
        except StoppedError as error:
            raise Abort(str(error)) from None  # Its state is no longer this attempt's to set.


def run_name(action: str) -> str:
    """The current flow run's project, and what is being done to it."""
    return f"{source_in(flow_run.parameters).name or 'no repository'}: {action}"


def rename_run(action: str) -> None:
    with get_client(sync_client=True) as client:
        client.set_flow_run_name(UUID(flow_run.id), run_name(action))


class _Recording:
    """One attempt's dealings with the server."""

    def __init__(self, client: SyncPrefectClient, attempt: Attempt) -> None:
        self._client, self._attempt = client, attempt
        self._context = cast(FlowRunContext, get_run_context())
        self._record = cast(FlowRun, self._context.flow_run)
        self._source = source_in(flow_run.parameters)
        self._command = current_command.get()
        self._heartbeat = Heartbeat(client, attempt)
        self._slots = Slots(client, attempt)

    @contextmanager
    def opened(self, page: Page) -> Iterator[Run]:
        """The run, once it is its turn. A retry has the same id, and so keeps its progress."""
        self._tidy_up()
        with ExitStack() as stack:
            if self._server_is_shared:
                stack.enter_context(self._heartbeat.beating(self._slots.renew, self._on_stop))
            with page.reporting(self._source, can_retry=bool(self._record.deployment_id)):
                run = page.run = self._open(stack)
                bars = stack.enter_context(closing(ProgressBars(run.progress)))

                def progress(step: str, done: int, total: int) -> None:
                    self._heartbeat.raise_if_stopped()
                    bars(step, done, total)

                run.progress = progress
                run.engine = TaskEngine(self._model_slot if self._server_is_shared else nullcontext)
                yield run

    @property
    def _server_is_shared(self) -> bool:
        """Whether the server outlives this run. Only then are slots and a heartbeat of use."""
        if self._command:
            return not self._command.server_is_temporary
        return get_current_settings().api.url is not None

    def _tidy_up(self) -> None:
        client, record = self._client, self._record
        if (masked := without_secrets(record.parameters)) != record.parameters:
            client.update_flow_run(record.id, parameters=masked)
        end_killed_runs()
        if self._attempt.number > 1:
            clear_page(client, record.id)
            end_tasks(client, record, up_to=self._attempt.number - 1)

    def _open(self, stack: ExitStack) -> Run:
        """Open the project's folder, cloning it if need be, and wait for its turn.

        Everyone takes a machine's own lock before the server's slot, so none deadlock.
        """
        source = self._source
        source.check(must_be_absolute=bool(self._record.deployment_id))
        if source.path:
            run = self._open_folder(stack, Path(source.path).expanduser())
            self._take_turn(stack, Source(path=run.report.root), run.progress)
            return run
        folder = stack.enter_context(reserved_clone(source.git_url, source.ref))
        self._take_turn(stack, source, _log_step)
        named_task(lambda: update_clone(folder, source.git_url, source.ref), "clone", "clone")()
        return self._open_folder(stack, folder)

    def _open_folder(self, stack: ExitStack, folder: Path) -> Run:
        if self._command:
            return self._command.run
        flow = cast(Flow[..., Any], self._context.flow)
        options = _options(get_parameter_defaults(flow.fn) | flow_run.parameters)
        id = str(self._attempt.flow_run)
        return stack.enter_context(open_run(folder, options, "prefect", _log_step, id))

    def _take_turn(self, stack: ExitStack, project: Source, progress: Progress) -> None:
        if not self._server_is_shared:
            return
        say_once = cache(lambda: progress("waiting for another run of this project", 0, 0))

        def while_waiting() -> None:
            self._heartbeat.raise_if_stopped()
            say_once()

        stack.enter_context(self._slots.hold(project.limit_name, 1, while_waiting))
        skip_if_superseded(self._client, self._record)

    @contextmanager
    def _model_slot(self) -> Iterator[None]:
        self._heartbeat.raise_if_stopped()
        with self._slots.hold(MODEL_LIMIT, MODEL_SLOTS, self._heartbeat.raise_if_stopped):
            yield

    def _on_stop(self, stop: StoppedError) -> None:
        if self._command:
            self._command.stop(stop)


def _options(given: dict[str, Any]) -> BuildOptions:
    """The build options among a flow's parameters. An empty text field counts as not given."""
    chosen: dict[str, Any] = {
        name: value.strip() if isinstance(value, str) else value
        for name, value in given.items()
        if name in {field.name for field in fields(BuildOptions)}
    }
    return BuildOptions(**{name: value for name, value in chosen.items() if value != ""})


def _log_step(step: str, done: int, total: int) -> None:
    if not total:
        get_run_logger().info("%s", step)
