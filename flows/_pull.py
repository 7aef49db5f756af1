"""`insight pull`: build the working tree's graphs with no model, and with the store's prose."""

from collections.abc import Iterator
from pathlib import Path

from ..analysis._inventory import locate
from ..phases._remote.address import VARIABLE, chosen_store, shown
from ..phases._run import Progress, Run, open_run
from ..schemas._errors import InsightError
from ..schemas.build import BuildOptions, BuildReport
from ..storage._output import OutputFolder
from ..storage._saved import Saved
from ._order import call_directly, domain_phases, run_phases, wiki_phases


def pull_graphs(
    path: Path, store: str | None, project: str | None, progress: Progress, *, redirect: bool
) -> Iterator[BuildReport]:
    """A report for the graph of code or of a wiki, then for the domain graph if one is stored."""
    if not (url := chosen_store(store)):
        raise InsightError(
            f"There is no store to pull from. Give --store, or set {VARIABLE} or `store` in your "
            "settings."
        )
    from ..phases._remote.finding import find_stored

    checkout = locate(path, redirect=redirect)
    place, kinds = find_stored(url, checkout, project)
    saved = Saved(OutputFolder(checkout.output))
    is_wiki = saved.is_wiki if saved.graph_bytes else "wiki" in kinds and "build" not in kinds
    flows = [wiki_phases] if is_wiki else [_build] + [domain_phases] * ("domain" in kinds)
    options = BuildOptions(store=url, redirect=redirect)
    for phases in flows:
        with open_run(path, options, "inline", progress) as run:
            run.pulled_project = place
            report = phases(run)
            found = "Pulled from" if run.archive.has_news else "There is no prose for this graph in"
            report.notices.append(f"{found} {shown(url)}/{place}.")
        yield report


def _build(run: Run) -> BuildReport:
    return run_phases(run, call_directly)
