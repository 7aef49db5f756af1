"""How phases and a model's jobs are carried out. `tasks/` has the engine that uses Prefect."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

MAX_CONCURRENT_JOBS = 5

Job = Callable[[], str | None]
"""Asks a model and stores the replies. Gives the reason if it failed, which stops no other job."""


class Ending(NamedTuple):
    """How a phase ended."""

    output: object
    message: str
    """The name of its artifact, or why it made none."""
    cached: bool


class Engine:
    """The inline engine, which does everything in this process and records nothing."""

    def run_phase(self, name: str, call: Callable[[], Ending], inputs: Sequence[object]) -> Ending:
        """`inputs` are the phase's arguments, among them the outputs of earlier phases."""
        return call()

    def run_jobs(self, subagent: str, jobs: Mapping[str, Job]) -> None:
        """Start the jobs in order, five at a time, and wait for them all.

        A job's key names it for people. An exception is raised without waiting for other jobs.
        """
        from concurrent.futures import ThreadPoolExecutor

        pool = ThreadPoolExecutor(MAX_CONCURRENT_JOBS, thread_name_prefix=subagent)
        try:
            list(pool.map(lambda job: job(), jobs.values()))
        finally:
            # A job may be waiting for a batch, until the caller hears of the exception.
            pool.shutdown(wait=False, cancel_futures=True)

    def model_slot(self) -> AbstractContextManager[object]:
        """Holds a slot that several machines share, for the length of a request to a model."""
        return nullcontext()
