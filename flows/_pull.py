"""`insight pull`: build the working tree's graphs with no model, and with the store's prose."""

from collections.abc import Callable
from pathlib import Path

from ..analysis._inventory import locate
from ..phases._remote.address import VARIABLE, chosen_store
from ..phases._run import Progress, Run, open_run
from ..schemas._errors import InsightError
from ..schemas.build import BuildOptions, BuildReport
from ..storage._output import OutputFolder
from ..storage._saved import Saved
from ._order import build_phases, domain_phases, wiki_phases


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
        options = BuildOptions(store=url, redirect=redirect)
        with open_run(path, options, "inline", progress, pulled_project=place) as run:
            return phases(run)

    if is_wiki:
        return [pulled(wiki_phases)]
    reports = [pulled(build_phases)]
    try:
        reports += [pulled(domain_phases)] if "domain" in kinds else []
    except InsightError as error:  # Such as a sparse checkout that has no endpoints.
        if error.retryable:
            raise
        reports[0].notices.append(f"The domain graph was not pulled: {error}")
    return reports
