"""How a phase runs its subagents' jobs. The Prefect engine supplies its own way, with tasks."""

from collections.abc import Callable, Mapping
from typing import Protocol, TypeVar

T = TypeVar("T")

MAX_CONCURRENT_JOBS = 5


class Dispatch(Protocol):
    def __call__(self, subagent: str, jobs: Mapping[str, Callable[[], T]]) -> list[T]:
        """Start the jobs in order, five at a time, and give their results in that order.

        A job's key names it for people. The first failure is raised once the rest have ended.
        """
        ...


def in_threads(subagent: str, jobs: Mapping[str, Callable[[], T]]) -> list[T]:
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(MAX_CONCURRENT_JOBS, thread_name_prefix=subagent)
    try:
        return list(pool.map(lambda job: job(), jobs.values()))
    finally:
        pool.shutdown(cancel_futures=True)
