"""`insight pull`."""

from pathlib import Path

from ....flows._pull import pull_graphs
from .._build_report import report_lines
from .._output import JsonFlag, progress_display, say, say_json


def pull(
    path: Path = Path(),
    /,
    *,
    store: str | None = None,
    project: str | None = None,
    no_redirect: bool = False,
    json: JsonFlag = False,
) -> None:
    """Build your working tree's graph with the prose that is in a store.

    It needs no model and no key, and writes nothing to the store. A summary of lines that you have
    changed is marked stale.

    Parameters
    ----------
    path
        The project's folder. The default is the current one.
    store
        A folder or fsspec URL, instead of the one in INSIGHT_STORE or your settings.
    project
        The project's name in the store, if it is not the one that your git remote gives.
    no_redirect
        In a git worktree, keep the output there instead of in the main checkout.
    """
    with progress_display() as progress:
        reports = pull_graphs(path, store, project, progress, redirect=not no_redirect)
    if json:
        first, *domain = (report.to_json() for report in reports)
        say_json(first | {"domain": domain[0] if domain else None})
    else:
        say("\n".join(line for report in reports for line in report_lines(report)))
