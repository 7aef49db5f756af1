"""What the commands that make a graph share."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Annotated

from cyclopts import Parameter, validators

from ...phases._run import Progress
from ...schemas.build import BuildOptions, BuildReport, Engine, UnfinishedBuildError
from ._build_report import report_lines
from ._output import progress_display, say, say_json


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class GraphOptions:
    """The options of `domain` and `wiki`."""

    full: bool = False
    """Do every phase again, and replace a graph that another command or tool has made."""
    engine: Engine = "auto"
    """Run inline or as a Prefect flow, as for `build`."""
    llm: bool = False
    """Send text from the project to a model."""
    model: str | None = None
    """The model's id, instead of the one in your settings."""
    language: str | None = None
    """The language of a model's prose, such as zh or Japanese. It is remembered."""
    max_tokens: Annotated[int | None, Parameter(validator=validators.Number(gte=0))] = None
    """The most tokens to spend."""
    dry_run: bool = False
    """Estimate the model's requests and tokens. Nothing is sent or saved."""
    show_prompts: bool = False
    """A dry run that also prints the prompts."""
    no_cache: bool = False
    """Discard what a model has written, and its cached replies."""
    store: str | None = None
    """A folder or fsspec URL that shares graphs and a model's replies, as for `build`."""

    def as_build(self, redirect: bool) -> BuildOptions:
        given = BuildOptions(**asdict(self), redirect=redirect)
        return replace(given, dry_run=self.dry_run or self.show_prompts)


def report_on(work: Callable[[Progress], BuildReport], *, json: bool) -> BuildReport:
    """Show the work's progress, then its report, even if the model's endpoint has failed."""

    def show(report: BuildReport) -> None:
        if json:
            say_json(report.to_json())
        else:
            say("\n".join(report_lines(report)))

    try:
        with progress_display() as progress:
            report = work(progress)
    except UnfinishedBuildError as error:
        if error.report:
            show(error.report)
        raise
    show(report)
    return report
