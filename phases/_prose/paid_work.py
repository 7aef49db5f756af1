"""Opens and saves one graph's model, its cache of replies, its archive and the remote store."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from ...schemas._errors import InsightError
from ...storage._archive import MAX_BYTES, MAX_VERSIONS, Archive, archive_path
from .._remote.address import chosen_store
from .._run import Run

if TYPE_CHECKING:
    from ...llm._cache import ReplyCache
    from .._remote.exchange import Exchange
    from .subagents import Subagents


class PaidWork:
    """The archive of prose, the cache of replies, the remote store, and the model if it is on.

    Each is imported and read only when wanted, since most runs want none of them.
    """

    def __init__(self, run: Run, kind: Literal["build", "domain", "wiki"]) -> None:
        """Takes what the remote store has, if one is set. An automatic update never does."""
        self._run, self._kind = run, kind
        self._remote: Exchange | None = None
        self.agents: Subagents | None = None
        if not run.is_automatic and (url := chosen_store(run.options.store)):
            from .._remote import exchange

            self._remote = exchange.Exchange(run, self.archive, kind, url)
            self._remote.fetch()
        if run.options.llm and self._remote and self._remote.failure:
            run.report.notices.append("No model was asked, as the store may have its replies.")
        elif run.options.llm or run.options.dry_run:
            from . import subagents

            self.agents = subagents.Subagents(run, lambda: self.replies)

    @cached_property
    def archive(self) -> Archive:
        run = self._run
        archive = Archive(run.output, self._kind, fresh=run.options.no_cache)
        if archive.problem:
            run.report.notices.append(
                f"The archive of prose is {archive.problem}, so prose that only other branches "
                "had is not restored."
            )
        return archive

    @cached_property
    def replies(self) -> "ReplyCache":
        from ...llm._cache import ReplyCache

        run, remote = self._run, self._remote
        name = "replies" if self._kind == "build" else f"{self._kind}-replies"
        shared = {"remote": remote.replies, "on_add": remote.send} if remote else {}
        return ReplyCache(run.output, name, run.id, fresh=run.options.no_cache, **shared)

    @property
    def has_remote_prose(self) -> bool:
        """Whether the remote store has brought prose that the saved graph may lack."""
        return self._remote is not None and self.archive.has_news

    @property
    def has_archive(self) -> bool:
        return self.has_remote_prose or archive_path(self._run.output, self._kind).exists()

    def recipe(self, subagent: str) -> str | None:
        """What this subagent's prose would be marked with, if a model is on."""
        return self.agents.recipe(subagent) if self.agents else None

    def recipes(self, *subagents: str) -> list[str]:
        return [recipe for each in subagents if (recipe := self.recipe(each))]

    def close(self) -> None:
        """Report the model's usage, and save its work. Call this before the graph is replaced."""
        run = self._run
        if self.agents:
            self.agents.close()
        if run.options.dry_run:
            return
        if self.agents or run.options.no_cache:
            self.replies.compact()
        if dropped := self.archive.save():
            run.report.notices.append(
                f"Pieces of old prose that the archive has no more room for: {dropped:,}. It keeps "
                f"{MAX_VERSIONS} versions of each, and {MAX_BYTES >> 20} MiB. "
                "None is in this graph."
            )

    def finish(self, graph: Path) -> None:
        """Send the saved graph to the remote store, if there is one. Then raise what has failed."""
        model_failure: InsightError | None = self.agents and self.agents.failure()
        store_failure = self._remote and self._remote.publish(graph, self.agents and self.replies)
        if model_failure and store_failure:
            self._run.report.notices.append(str(store_failure))
        if failure := model_failure or store_failure:
            raise failure
