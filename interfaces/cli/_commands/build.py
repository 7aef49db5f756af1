"""`insight build`."""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from ....deployments._engine_choice import run_build
from ....schemas.build import BuildOptions, Depth, Engine
from .._building import report_on
from .._dashboard import show_dashboard
from .._output import JsonFlag, say


def build(
    path: Path = Path(),
    /,
    *,
    full: bool = False,
    review: bool = False,
    language: str | None = None,
    auto_update: Annotated[bool | None, Parameter(negative="--no-auto-update")] = None,
    engine: Engine = "auto",
    llm: bool = False,
    model: str | None = None,
    depth: Depth = "standard",
    max_tokens: Annotated[int | None, Parameter(validator=validators.Number(gte=0))] = None,
    batch: bool = False,
    dry_run: bool = False,
    show_prompts: bool = False,
    no_cache: bool = False,
    store: str | None = None,
    no_redirect: bool = False,
    open: bool = False,
    json: JsonFlag = False,
) -> None:
    """Build a project's graph, or bring it up to date.

    Parameters
    ----------
    path
        The project's folder. The default is the current one.
    full
        Extract every file again, whatever is cached.
    review
        Also validate the graph, judge its quality and compare it with the scan.
    language
        The language of a model's prose, such as zh or Japanese. It is remembered.
    auto_update
        Update the graph after each commit, merge and checkout. It is remembered.
    engine
        Run inline or as a Prefect flow. The default, auto, uses Prefect if a server is running
        or a model is on.
    llm
        Send source to a model, which adds summaries, layer names and a narrated tour.
    model
        The model's id, instead of the one in your settings.
    depth
        What the model sees: outlines (light), the bodies that matter (standard, the default) or
        everything (deep).
    max_tokens
        The most tokens to spend, on the most central files first.
    batch
        Ask the model through Message Batches, which cost half and may each take a day.
    dry_run
        Estimate the model's requests and tokens. Nothing is sent or saved.
    show_prompts
        A dry run that also prints the prompts.
    no_cache
        Discard what a model has written, and its cached replies.
    store
        A folder or fsspec URL that receives the graph and the model's replies, and gives those of
        other machines. The default is INSIGHT_STORE or your settings; "" is no store.
    no_redirect
        In a git worktree, keep the output there instead of in the main checkout.
    open
        Then open the dashboard, as `insight view` does.
    """
    options = BuildOptions(
        full=full,
        review=review,
        language=language,
        auto_update=auto_update,
        engine=engine,
        llm=llm,
        model=model,
        depth=depth,
        max_tokens=max_tokens,
        batch=batch,
        dry_run=dry_run or show_prompts,
        show_prompts=show_prompts,
        no_cache=no_cache,
        store=store,
        redirect=not no_redirect,
    )
    report = report_on(lambda progress: run_build(path, options, progress), json=json)
    if open:
        # Standard output is the report's alone.
        show_dashboard(Path(report.root), None, lambda url: say(f"Dashboard: {url}", sys.stderr))
