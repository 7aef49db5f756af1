"""The Prefect flow that makes a domain graph. `insight domain` and `insight serve` both run it."""

from prefect import flow

from ..schemas.build import BuildReport
from ._order import domain_phases
from ._page import Page
from ._parameters import (
    Afresh,
    Folder,
    GitRef,
    GitUrl,
    Language,
    Model,
    NoCache,
    TokenCap,
    UseModel,
)
from ._recording import run_name, run_recorded
from ._report import graph_report
from ._source import NO_SOURCE, Project

__all__ = ["domain_graph"]


@flow(
    name="domain-graph", flow_run_name=lambda: run_name("domains"), persist_result=False, retries=0
)
def domain_graph(
    path: Folder = "",
    *,
    project: Project = NO_SOURCE,
    full: Afresh = False,
    llm: UseModel = False,
    model: Model = "",
    max_tokens: TokenCap = None,
    language: Language = "",
    no_cache: NoCache = False,
    git_url: GitUrl = "",
    ref: GitRef = "",
) -> BuildReport:
    """Map what an application does, as business domains, flows and steps.

    Give either `path`, or `git_url` and perhaps `ref`; `project` holds the three for the form.
    The rest are as in `BuildOptions`.
    """
    return run_recorded(Page("Domain report", graph_report, view="domains"), domain_phases)
