"""The Prefect flow that builds a graph. `insight build` and `insight serve` both run it."""

from typing import Annotated

from prefect import flow
from prefect.runtime import flow_run

from ..phases._run import Run
from ..schemas.build import BuildReport
from ._order import build_phases
from ._page import Page
from ._parameters import (
    Batch,
    Folder,
    GitRef,
    GitUrl,
    Language,
    Model,
    NoCache,
    SourceDepth,
    TokenCap,
    UseModel,
    labelled,
)
from ._recording import rename_run, run_name, run_recorded
from ._report import graph_report, outcome_of
from ._source import NO_SOURCE, Project

__all__ = ["build_graph"]

Full = Annotated[
    bool, labelled("Full rebuild", "Extract every file again. A model's replies are still reused.")
]
Review = Annotated[
    bool,
    labelled("Thorough review", "Also validate the graph, judge it and compare it with the scan."),
]


@flow(
    name="build-graph",
    flow_run_name=lambda: run_name("full rebuild" if flow_run.parameters.get("full") else "build"),
    persist_result=False,
    retries=0,
)
def build_graph(
    path: Folder = "",
    *,
    project: Project = NO_SOURCE,
    full: Full = False,
    review: Review = False,
    llm: UseModel = False,
    model: Model = "",
    depth: SourceDepth = "standard",
    max_tokens: TokenCap = None,
    batch: Batch = False,
    language: Language = "",
    no_cache: NoCache = False,
    git_url: GitUrl = "",
    ref: GitRef = "",
) -> BuildReport:
    """Build a project's knowledge graph, or bring it up to date.

    Give either `path`, or `git_url` and perhaps `ref`; `project` holds the three for the form.
    The rest are as in `BuildOptions`.
    """

    def phases(run: Run) -> BuildReport:
        report = build_phases(run)
        if not full:
            rename_run(outcome_of(report))
        return report

    return run_recorded(Page("Build report", graph_report), phases)
