"""One task for each job of a model subagent, inside the task of the phase that asks for it."""

from collections.abc import Callable, Mapping
from contextvars import copy_context
from typing import TypeVar

from ..phases._dispatch import in_threads
from ._phases import named_task

T = TypeVar("T")


def as_tasks(subagent: str, jobs: Mapping[str, Callable[[], T]]) -> list[T]:
    """The Prefect engine's `Dispatch`: the inline engine's threads, with each job recorded."""
    return in_threads(subagent, {name: _as_task(subagent, name, job) for name, job in jobs.items()})


def _as_task(subagent: str, name: str, job: Callable[[], T]) -> Callable[[], T]:
    phase_context = copy_context()
    # The reply goes around Prefect, which would walk through all of it.
    replies: list[T] = []

    def ask() -> None:
        replies.append(job())

    def run() -> T:
        named_task(ask, subagent, subagent if name == subagent else f"{subagent}: {name}")()
        return replies[0]

    return lambda: phase_context.run(run)
