"""`insight pull`: build the working tree's graphs with no model, and with the store's prose."""

from collections.abc import Callable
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
) -> list[BuildReport]:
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

    def pulled(phases: Callable[[Run], BuildReport]) -> BuildReport:
        with open_run(path, BuildOptions(store=url, redirect=redirect), "inline", progress) as run:
            run.pulled_project = place
            report = phases(run)
            found = "Pulled from" if run.archive.has_news else "There is no prose for this graph in"
            report.notices.append(f"{found} {shown(url)}/{place}.")
            return report

    if is_wiki:
        return [pulled(wiki_phases)]
    reports = [pulled(lambda run: run_phases(run, call_directly))]
    try:
        reports += [pulled(domain_phases)] if "domain" in kinds else []
    except InsightError as error:  # Such as a sparse checkout that has no endpoints.
        if error.retryable:
            raise
        reports[0].notices.append(f"The domain graph was not pulled: {error}")
    return reports
