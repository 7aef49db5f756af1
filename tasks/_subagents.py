"""One task for each job of a model subagent, inside the task of the phase that asks for it."""

from collections.abc import Mapping
from contextvars import copy_context
from typing import Any, cast

from prefect import State
from prefect.states import Completed, Failed
from prefect.transactions import Transaction

from ..phases._dispatch import Job, in_threads
from ._phases import named_task


def as_tasks(subagent: str, jobs: Mapping[str, Job]) -> None:
    """The Prefect engine's `Dispatch`: the inline engine's threads, with each job recorded."""
    in_threads(subagent, {name: _as_task(subagent, name, job) for name, job in jobs.items()})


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
