"""The job that runs one flow for a command. Prefect is imported only once there is work for it."""

import inspect
import time
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from ..phases._run import Run, open_run
from ..schemas._errors import InsightError
from ..schemas.build import BuildOptions
from ._engine_choice import BUILD_FLOW

if TYPE_CHECKING:
    from ._jobs import Caller

# How long a run whose command has gone may live on to tell the server so.
LAST_WORDS_SECONDS = 3


def run_flow(
    caller: "Caller",
    flow: str,
    path: str,
    options: dict[str, Any],
    parameters: dict[str, Any],
    server_is_temporary: bool,
) -> object:
    with open_run(Path(path), BuildOptions(**options), "prefect", caller.tell) as run:
        started = time.perf_counter()
        if server_is_temporary and flow == BUILD_FLOW:
            from ..phases._analysed import analyse_for_build

            analyse_for_build(run)
        head_start = time.perf_counter() - started
        caller.tell("starting Prefect", 0, 0)
        result = _call(caller, flow, run, parameters, server_is_temporary)
        if "scan" in run.report.seconds:
            run.report.seconds["scan"] = round(run.report.seconds["scan"] + head_start, 3)
        return msgspec.to_builtins(result)


def tidy_up(caller: "Caller") -> None:
    """Tell the server about a job that was killed."""
    from ..flows._killed_runs import end_killed_runs

    end_killed_runs()


def _call(
    caller: "Caller", name: str, run: Run, parameters: dict[str, Any], server_is_temporary: bool
) -> object:
    from prefect.exceptions import Abort

    from ..flows._killed_runs import end_killed_runs
    from ..flows._recording import Command, current_command
    from ._connection import connected, wait_until_recorded

    module, _, function = name.partition(":")
    flow = getattr(import_module(f"..flows.{module}", __package__), function)
    offered = asdict(run.options) | {"path": run.report.root} | parameters
    wanted = inspect.signature(flow.fn).parameters
    given = {key: value for key, value in offered.items() if key in wanted and value is not None}

    def stop(reason: Exception) -> None:
        """End the run, and send the reason to the command, which then ends this process."""
        end_killed_runs(own=True)
        caller.send({"error": str(reason)})

    with connected():
        caller.before_ending(lambda: end_killed_runs(own=True), LAST_WORDS_SECONDS)
        current_command.set(Command(run, server_is_temporary, stop))
        try:
            state = flow(**given, return_state=True)
        except Abort as error:
            raise InsightError(str(error)) from None
        wait_until_recorded(state.state_details.flow_run_id, on_disk=server_is_temporary)
        if state.is_cancelled():
            raise InsightError(state.message)
        return state.result()
