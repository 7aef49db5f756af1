"""The Prefect flow that makes a wiki's graph. `insight wiki` and `insight serve` both run it."""

from prefect import flow

from ..schemas.build import BuildReport
from ._order import wiki_phases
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

__all__ = ["wiki_graph"]


@flow(name="wiki-graph", flow_run_name=lambda: run_name("wiki"), persist_result=False, retries=0)
def wiki_graph(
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
    """Build the knowledge graph of a folder of Markdown, or bring it up to date.

    Give either `path`, or `git_url` and perhaps `ref`; `project` holds the three for the form.
    The rest are as in `BuildOptions`.
    """
    return run_recorded(Page("Wiki report", graph_report), wiki_phases)
