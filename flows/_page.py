"""Posts the report on a run's page in Prefect, whether the attempt succeeds or fails."""

import os
import shlex
import socket
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from uuid import UUID

from prefect.artifacts import create_markdown_artifact
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import ArtifactFilter

from ..phases._run import Run
from ..schemas._errors import InsightError
from ..schemas.build import BuildReport
from ._dashboards import USUAL_PORT, last_port, publish
from ._heartbeat import StoppedError
from ._missed_runs import SupersededError
from ._report import fenced
from ._source import Source
from ._state import OWN_SERVER


class Page:
    def __init__(
        self, title: str, body: Callable[[BuildReport], Iterable[str]], view: str = ""
    ) -> None:
        """`body` gives blocks of Markdown, in which text from a repository must be `fenced`.

        `view` is the part of the dashboard that shows the run's result.
        """
        self._title, self._body, self._view = title, body, view
        self.run: Run | None = None
        """None until the project's folder has been opened."""

    @contextmanager
    def reporting(self, source: Source, *, can_retry: bool) -> Iterator[None]:
        """Show the report on leaving. Prefect offers Retry only for the runs of a deployment."""
        try:
            yield
        except (StoppedError, SupersededError):
            raise
        except Exception as error:
            self._show(source, _failure(error, can_retry))
            raise
        self._show(source, ())

    def _show(self, source: Source, failure: Iterable[str]) -> None:
        blocks = list(failure)
        if run := self.run:
            blocks += [*_origin(run, source), *self._where_to_look(run), *self._body(run.report)]
        create_markdown_artifact("\n\n".join(blocks) + "\n", description=self._title)

    def _where_to_look(self, run: Run) -> Iterator[str]:
        if not run.output.graph.exists():
            return
        if port := last_port() or (OWN_SERVER in os.environ and USUAL_PORT):
            address = publish(run.checkout.root, port) + (self._view and f"#view={self._view}")
            yield f"[Open the graph in the dashboard]({address}), which `insight serve` serves."
        else:
            yield "The graph is on a machine that serves no dashboard. To see it there:"
            view = shlex.join(["insight", "view", "--root", run.report.root])
            yield fenced([f"{socket.gethostname()}$ {view}"])


def clear_page(client: SyncPrefectClient, flow_run: UUID) -> None:
    """Remove an earlier attempt's report and progress bars, which are no longer true."""
    wanted = ArtifactFilter.model_validate({"flow_run_id": {"any_": [flow_run]}})
    for artifact in client.read_artifacts(artifact_filter=wanted):
        client.delete_artifact(artifact.id)


def _failure(error: Exception, can_retry: bool) -> Iterator[str]:
    yield "## Failed"
    if not isinstance(error, InsightError):
        yield fenced([f"{type(error).__name__}: {error}"])
        yield "Insight did not expect this. The run's log has the details."
        return
    yield fenced([str(error)])
    if error.retryable and can_retry:
        yield "Retry this run to resume it."


def _origin(run: Run, source: Source) -> Iterator[str]:
    facts = {
        "Git URL": source.git_url,
        "Ref": (source.ref or "the default branch") if source.git_url else run.checkout.branch,
        "Commit": run.checkout.commit,
    }
    if known := [f"{name}: {value}" for name, value in facts.items() if value]:
        yield fenced(known)
