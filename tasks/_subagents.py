"""One task for each job of a model subagent, inside the task of the phase that asks for it."""

from collections.abc import Callable, Mapping
from contextvars import copy_context
from functools import partial
from typing import TypeVar

from ..phases._dispatch import in_threads
from ._phases import named_task

T = TypeVar("T")


def as_tasks(subagent: str, jobs: Mapping[str, Callable[[], T]]) -> list[T]:
    """The Prefect engine's `Dispatch`: the inline engine's threads, with each job recorded."""
    recorded = {
        name: partial(copy_context().run, _run_as_task, subagent, name, job)
        for name, job in jobs.items()
    }
    return in_threads(subagent, recorded)


def _run_as_task(subagent: str, name: str, job: Callable[[], T]) -> T:
    # The reply goes around Prefect, which would walk through all of it.
    replies: list[T] = []

    def ask() -> None:
        replies.append(job())

    named_task(ask, subagent, subagent if name == subagent else f"{subagent}: {name}")()
    return replies[0]
