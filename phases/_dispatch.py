"""How a phase runs its subagents' jobs. The Prefect engine supplies its own way, with tasks."""

from collections.abc import Callable, Mapping
from typing import Protocol

MAX_CONCURRENT_JOBS = 5

Job = Callable[[], str | None]
"""Asks a model and stores the replies. Gives the reason if it failed, which stops no other job."""


class Dispatch(Protocol):
    def __call__(self, subagent: str, jobs: Mapping[str, Job]) -> None:
        """Start the jobs in order, five at a time, and wait for them all.

        A job's key names it for people. An exception is raised without waiting for other jobs.
        """
        ...


def in_threads(subagent: str, jobs: Mapping[str, Job]) -> None:
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(MAX_CONCURRENT_JOBS, thread_name_prefix=subagent)
    try:
        list(pool.map(lambda job: job(), jobs.values()))
    finally:
        # A job may be waiting for a batch, until the caller hears of the exception and halts it.
        pool.shutdown(wait=False, cancel_futures=True)
