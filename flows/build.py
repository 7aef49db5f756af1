"""The Prefect flow that builds a graph. `insight build` and `insight serve` both run it."""

from typing import Annotated

from prefect import flow
from prefect.artifacts import create_markdown_artifact
from prefect.runtime import flow_run
from pydantic import Field

from ..phases._changes import changes_since_save
from ..phases._run import Run
from ..schemas._errors import InsightError
from ..schemas._json import Json
from ..schemas.build import BuildOptions, BuildReport, Depth
from ..storage._artifacts import Artifact
from ..tasks._phases import PhaseTasks
from ._order import call_directly, run_phases
from ._recording import recorded_run, rename_run, run_name, titled
from ._report import build_markdown

__all__ = ["build_graph"]


@flow(
    name="build-graph",
    flow_run_name=lambda: run_name("full rebuild" if flow_run.parameters.get("full") else "build"),
    persist_result=False,
    retries=0,
)
def build_graph(
    path: Annotated[str, titled("Folder")] = "",
    *,
    full: Annotated[bool, titled("Full rebuild")] = False,
    review: Annotated[bool, titled("Thorough review")] = False,
    llm: Annotated[bool, titled("Use a model")] = False,
    model: Annotated[str, titled("Model")] = "",
    depth: Annotated[Depth, titled("Depth")] = "standard",
    max_tokens: Annotated[int | None, titled("Token cap"), Field(gt=0)] = None,
    language: Annotated[str, titled("Language")] = "",
    no_cache: Annotated[bool, titled("Discard the model's prose")] = False,
    git_url: Annotated[str, titled("Git URL")] = "",
    ref: Annotated[str, titled("Git ref")] = "",
) -> BuildReport:
    """Build a project's knowledge graph, or bring it up to date.

    Args:
        path: The project's folder, on the machine that does the work.
        full: Extract every file again. A model's replies for unchanged files are still reused.
        review: Also validate the graph, judge its quality and compare it with the scan.
        llm: Send source to a model, which adds summaries, layer names and a narrated tour.
        model: The model's id. Leave it empty for the one in your settings.
        depth: How much source the model sees: outlines, the bodies that matter, or everything.
        max_tokens: The most tokens that this run may spend. None is no cap.
        language: The language of the model's prose, such as zh or Japanese. It is remembered.
        no_cache: Forget what a model has written, and pay to ask again.
        git_url: Build a clone of this repository instead of a folder. It may hold no password.
        ref: The URL's branch, tag or full commit id. Leave it empty for the default branch.
    """
    options = BuildOptions(
        full=full,
        review=review,
        engine="prefect",
        llm=llm,
        model=model.strip() or None,
        depth=depth,
        max_tokens=max_tokens,
        language=language.strip() or None,
        no_cache=no_cache,
    )
    with recorded_run(path, git_url, ref, options) as run:
        report = _build(run)
    if not full:
        rename_run("up to date" if report.action == "SKIP" else _in_words(report.action))
    return report


def _build(run: Run) -> BuildReport:
    tasks = PhaseTasks(call_directly)
    changes: Json | None = None
    failure = ""

    def run_phase(name: str, run: Run, *after: Artifact) -> Artifact | None:
        nonlocal changes
        artifact = tasks(name, run, *after)
        if name == "scan" and run.saved.fingerprints:
            changes = changes_since_save(run)
        return artifact

    try:
        return run_phases(run, run_phase)
    except InsightError as error:
        failure = str(error)
        raise
    finally:
        if failure or run.report.nodes:
            markdown = build_markdown(run.report, changes, failure)
            create_markdown_artifact(markdown, description="Build report")


def _in_words(action: str) -> str:
    return action.lower().replace("_", " ")
