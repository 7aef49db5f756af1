"""The Prefect engine: a task for each phase, and inside it one for each job of a model subagent.

Prefect's own cache is off. A phase checks its artifact against a digest of its inputs, which
serves a rerun, a retry and a nightly run alike, and its task ends `Cached` when that matched.
Inputs and outputs go around Prefect, which would walk through all of a graph.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from contextvars import copy_context
from typing import Any, cast

from prefect import State, Task
from prefect.cache_policies import NO_CACHE
from prefect.runtime import flow_run
from prefect.states import Completed, Failed
from prefect.transactions import Transaction

from ..phases._engine import Ending, Engine, Job

tasks_by_flow_run: defaultdict[str | None, list[str]] = defaultdict(list)
"""The tasks that this process has made, so that it can tell when the server has them all."""


class TaskEngine(Engine):
    def __init__(self, model_slot: Callable[[], AbstractContextManager[object]]) -> None:
        self._model_slot = model_slot
        self._makers: list[tuple[object, State]] = []

    def run_phase(self, name: str, call: Callable[[], Ending], inputs: Sequence[object]) -> Ending:
        endings: list[Ending] = []

        def phase() -> State:
            endings.append(ending := call())
            return Completed(
                name="Cached" if ending.cached else "Completed", message=ending.message
            )

        # One link is drawn, to the last maker of an input, as the earlier ones follow from it.
        makers = [state for made, state in self._makers if any(made is each for each in inputs)]
        state = named_task(phase, name, name)(wait_for=makers[-1:], return_state=True)
        state.result()  # Raises what the phase raised.
        self._makers.append((endings[0].output, state))
        return endings[0]

    def run_jobs(self, subagent: str, jobs: Mapping[str, Job]) -> None:
        super().run_jobs(subagent, {key: _as_task(subagent, key, job) for key, job in jobs.items()})

    def model_slot(self) -> AbstractContextManager[object]:
        return self._model_slot()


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


def _as_task(subagent: str, name: str, job: Job) -> Job:
    phase_context = copy_context()
    endings: list[str | None] = []

    def ask() -> State:
        endings.append(problem := job())
        return Failed(message=problem) if problem else Completed()

    def run() -> str | None:
        task = named_task(ask, subagent, subagent if name == subagent else f"{subagent}: {name}")
        # Within the phase's transaction, a failure would roll back the phase and its other jobs.
        cast(Any, Transaction).__var__.set(None)
        state = task(return_state=True)
        # A job that raised has no ending, and its exception is the phase's too.
        return endings[0] if endings else state.result()

    return lambda: phase_context.run(run)
