"""One task for each phase. It takes handles to artifacts, and gives a handle.

Prefect's own cache is off. A phase checks its artifact against a digest of its inputs, which
serves a rerun, a retry and a nightly run alike, and its task ends `Cached` when that matched.
"""

from collections import defaultdict
from collections.abc import Callable

from prefect import State, Task
from prefect.cache_policies import NO_CACHE
from prefect.runtime import flow_run
from prefect.states import Completed
from prefect.utilities.annotations import quote

from ..phases._run import Run
from ..storage._artifacts import Artifact

CallPhase = Callable[..., Artifact | None]

tasks_by_flow_run: defaultdict[str | None, list[str]] = defaultdict(list)
"""The tasks that this process has made, so that it can tell when the server has them all."""


class PhaseTasks:
    """Runs the phases of one flow run as tasks, linked by the artifacts they hand on."""

    def __init__(self, call_phase: CallPhase) -> None:
        self._call_phase = call_phase
        self._makers: dict[Artifact, State] = {}

    def __call__(self, name: str, run: Run, *after: Artifact) -> Artifact | None:
        def phase(handles: tuple[Artifact, ...]) -> State:
            artifact = self._call_phase(name, run, *handles)
            if artifact is None:
                return Completed(message=run.report.reason)
            state_name = "Cached" if artifact.cached else "Completed"
            return Completed(name=state_name, message=artifact.name, data=quote(artifact))

        # Handles are quoted, or Prefect would infer false links from the identity of their fields.
        # One link is drawn, to the last maker, as the earlier ones follow from it.
        makers = [state for made, state in self._makers.items() if made in after][-1:]
        state = named_task(phase, name, name)(quote(after), wait_for=makers, return_state=True)
        if (quoted := state.result()) is None:
            return None
        self._makers[quoted.unquote()] = state
        return quoted.unquote()


def named_task(work: Callable[..., object], name: str, run_name: str) -> Task:
    """A task that is about to be called, once."""
    tasks_by_flow_run[flow_run.id].append(name)
    # Given as a string, the run's name would be read as a format.
    task = Task(
        work,
        name=name,
        task_run_name=lambda: run_name,
        cache_policy=NO_CACHE,
        persist_result=False,
        retries=0,
    )
    task.task_key = name
    return task
