"""Runs one phase after another, for every flow and on either engine.

A phase is a function of the run and of earlier phases' outputs. It gives an artifact, or a value
that holds one, or None if it finds that there is nothing more to do.
"""

import time
from collections.abc import Callable
from typing import Concatenate, ParamSpec, Protocol, TypeVar, cast

from ..storage._artifacts import Artifact
from ._engine import Ending
from ._run import Run


class HoldsArtifact(Protocol):
    @property
    def artifact(self) -> Artifact: ...


Inputs = ParamSpec("Inputs")
Output = TypeVar("Output", bound=Artifact | HoldsArtifact | None)


class PhaseRunner:
    def __init__(self, run: Run) -> None:
        self._run = run

    def __call__(
        self,
        phase: Callable[Concatenate[Run, Inputs], Output],
        *inputs: Inputs.args,
        **named: Inputs.kwargs,
    ) -> Output:
        """Announce the phase, have the run's engine call it, and put its time in the report."""
        run, report, name = self._run, self._run.report, phase.__name__
        if name not in report.seconds:
            run.progress(name, 0, 0)
        started, jobs = time.perf_counter(), run.model_jobs

        def call() -> Ending:
            output: Artifact | HoldsArtifact | None = phase(run, *inputs, **named)
            if output is None:
                return Ending(None, report.reason, cached=False)
            artifact = output if isinstance(output, Artifact) else output.artifact
            # One that wanted a reply was unfinished, even if its artifact came out the same.
            return Ending(output, artifact.name, artifact.cached and run.model_jobs == jobs)

        ending = run.engine.run_phase(name, call, inputs)
        report.seconds[name] = round(time.perf_counter() - started, 3)
        if ending.cached:
            report.cached.append(name)
        return cast(Output, ending.output)
