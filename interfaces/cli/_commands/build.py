"""`insight build`."""

import shlex
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ....deployments._engines import run_build
from ....schemas.build import BuildOptions, BuildReport, Engine, Note
from .._output import JsonFlag, counted, progress_display, say, say_json

_EXAMPLES = 3
_REASONS = 8


def build(
    path: Path = Path(),
    /,
    *,
    full: bool = False,
    review: bool = False,
    language: str | None = None,
    auto_update: Annotated[bool | None, Parameter(negative="--no-auto-update")] = None,
    engine: Engine = "auto",
    no_redirect: bool = False,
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
        Run inline or as a Prefect flow. The default, auto, uses Prefect if a server is running.
    no_redirect
        In a git worktree, keep the output there instead of in the main checkout.
    """
    options = BuildOptions(
        full=full,
        review=review,
        language=language,
        auto_update=auto_update,
        engine=engine,
        redirect=not no_redirect,
    )
    with progress_display() as progress:
        report = run_build(path, options, progress)
    if json:
        say_json(report.to_json())
    else:
        say("\n".join(report_lines(report)))


def report_lines(report: BuildReport) -> Iterator[str]:
    verb = "Saved" if report.saved else "Up to date:"
    yield f"{verb} {report.graph}"
    counts = ((report.files, "file"), (report.nodes, "node"), (report.edges, "edge"))
    took = f"{sum(report.seconds.values()):.1f} s, {report.engine}"
    yield f"  {', '.join(counted(*each) for each in counts)} ({took})"
    yield f"  {report.action}: {report.reason}"
    if report.cached and report.saved:
        yield f"  Resumed from: {', '.join(report.cached)}"
    if local := report.resolved_imports + len(report.unresolved_imports):
        share = int(1000 * report.resolved_imports / local) / 10
        yield f"  Local imports resolved: {report.resolved_imports:,} of {local:,} ({share}%)"
        yield from _some([f"{each.path}, {each.reason}" for each in report.unresolved_imports])
    if report.ignored:
        yield f"  Ignore rules left out {counted(report.ignored, 'file')}"
    if report.skipped:
        yield f"  Skipped, or read in part: {len(report.skipped):,}"
        yield from _some(_by_reason(report.skipped), _REASONS)
    if report.issues:
        yield f"  The review found {counted(len(report.issues), 'issue')}"
        yield from _some(report.issues)
    yield from report.notices
    yield f"Next: insight validate {shlex.quote(report.graph)}"


def _by_reason(notes: list[Note]) -> list[str]:
    paths: dict[str, list[str]] = defaultdict(list)
    for note in notes:
        paths[note.reason].append(note.path)
    return [
        f"{reason}: {', '.join(each[:_EXAMPLES])}"
        + (f" and {len(each) - _EXAMPLES:,} more" if len(each) > _EXAMPLES else "")
        for reason, each in paths.items()
    ]


def _some(lines: list[str], limit: int = _EXAMPLES) -> Iterator[str]:
    yield from (f"    {line}" for line in lines[:limit])
    if len(lines) > limit:
        yield f"    and {len(lines) - limit:,} more; --json lists them all"
