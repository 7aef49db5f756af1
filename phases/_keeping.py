"""Where a run's work is kept besides the graph: the archive of prose, and the remote store."""

from pathlib import Path

from ..schemas._errors import InsightError
from ..storage._archive import MAX_BYTES, MAX_VERSIONS
from ._remote.address import chosen_store
from ._run import Run


def fetch_from_store(run: Run) -> None:
    """Take what the remote store has, if one is set. An automatic update never waits for it."""
    if not run.is_automatic and (url := chosen_store(run.options.store)):
        from ._remote.exchange import Exchange

        run.remote = Exchange(run, url, run.pulled_project)
        run.remote.fetch()


def save_archive(run: Run) -> None:
    """Call this before the graph is replaced, so that no crash can lose the prose that it had."""
    if not run.options.dry_run and (dropped := run.archive.save()):
        run.report.notices.append(
            f"Pieces of old prose that the archive has no more room for: {dropped:,}. It keeps "
            f"{MAX_VERSIONS} versions of each, and {MAX_BYTES >> 20} MiB. None is in this graph."
        )


def finish(run: Run, graph: Path, model_failure: InsightError | None = None) -> None:
    """Send the saved graph to the remote store, if there is one. Then raise what has failed."""
    store_failure = run.remote and run.remote.publish(graph)
    if model_failure and store_failure:
        run.report.notices.append(str(store_failure))
    if failure := model_failure or store_failure:
        raise failure
