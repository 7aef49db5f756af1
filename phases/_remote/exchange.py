"""What one run takes from the remote store, and gives to it.

Only prose is ever taken. It is laid over the structure that this machine has parsed itself, in the
same way as the prose of an earlier build.
"""

import threading
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import msgspec

from ...schemas._errors import InsightError, TemporaryError
from ...schemas.build import UnfinishedBuildError
from ...storage._archive import Archive, Versions
from ...storage._digests import digest_of
from .._run import Run
from .address import is_folder, shown
from .files import RemoteFolder
from .identity import identify

if TYPE_CHECKING:
    from ...llm._cache import ReplyCache

T = TypeVar("T")

GRAPHS_KEPT = 3


class StoreUnavailableError(UnfinishedBuildError, TemporaryError):
    """The graph was saved on this machine, but the store could not be reached."""

    retryable = True


class _Replies(msgspec.Struct):
    run: str
    replies: dict[str, bytes]


class Exchange:
    """A pull prefers the store's prose, and writes nothing to it."""

    def __init__(self, run: Run, archive: Archive, kind: str, url: str) -> None:
        folder = Path(url).resolve() if is_folder(url) else None
        if folder and folder.is_relative_to(run.checkout.root):
            raise InsightError(f"The store {url} is inside the project. Give a folder outside it.")
        identity = identify(run.checkout)
        place = f"{run.pulled_project or identity.project}/{kind}"
        self._is_pull = bool(run.pulled_project)
        self.replies: dict[str, bytes] = {}
        """Those that the store is known to have."""
        self._run, self._archive, self._url = run, archive, url
        self._prose_folder = RemoteFolder(url, f"{place}/prose")
        self._reply_folder = RemoteFolder(url, f"{place}/replies")
        self._graph_folder = RemoteFolder(url, f"{place}/graphs/{identity.ref}")
        self._stored: set[tuple[str, str, str, int]] = set()
        self._unsent: dict[str, bytes] = {}
        self._lock = threading.Lock()
        self.failure: InsightError | None = None
        """Why the store could not be read."""

    def fetch(self) -> None:
        """Take the store's prose into the archive, and its replies if a model is on."""
        run = self._run
        try:
            for versions in self._read(self._prose_folder, Versions):
                if not run.options.no_cache:
                    self._stored |= _contents(versions)
                    self._archive.merge(versions, prefer=self._is_pull)
            if run.options.llm or run.options.dry_run:
                for each in self._read(self._reply_folder, _Replies):
                    if not run.options.no_cache or each.run == self._run_tag:
                        self.replies |= each.replies
        except InsightError as error:
            if self._is_pull or run.options.dry_run:
                raise
            self.failure = error
        if run.options.no_cache:  # What this run has not merged, it must not remove.
            self._prose_folder.merged.clear()
            self._reply_folder.merged.clear()
        run.report.notices += [*self._prose_folder.problems, *self._reply_folder.problems][:5]

    def send(self, replies: Mapping[str, bytes]) -> None:
        """Store replies as they arrive. After a failure, they go with the next ones."""
        with self._lock, suppress(InsightError):
            self._unsent |= replies
            self._reply_folder.add(self._encode(self._unsent))
            self.replies |= self._unsent
            self._unsent = {}

    def publish(self, graph: Path, replies: "ReplyCache | None") -> InsightError | None:
        """Store the replies, the prose and then the saved graph. Gives the failure, if any."""
        run = self._run
        if self._is_pull:
            found = (
                "Pulled from" if self._archive.has_news else "There is no prose for this graph in"
            )
            run.report.notices.append(f"{found} {shown(self._url)}/{run.pulled_project}.")
        if run.options.dry_run or self._is_pull:
            return None
        try:
            if self.failure:
                raise self.failure
            if replies is not None:
                self._publish_replies(replies.latest())
            self._publish_prose()
            if data := run.output.read(graph):
                run.report.stored = self._graph_folder.add_latest(data, GRAPHS_KEPT)
        except InsightError as error:
            kind = StoreUnavailableError if error.retryable else UnfinishedBuildError
            kept = f"The graph and any replies are saved here, but not in {shown(self._url)}."
            return kind(f"{error} {kept}", run.report)
        return None

    def _publish_replies(self, replies: dict[str, bytes]) -> None:
        folder = self._reply_folder
        if len(folder.merged) > 1 or not replies.items() <= self.replies.items():
            folder.replace(self._encode(replies))

    def _publish_prose(self) -> None:
        versions, folder = self._archive.versions, self._prose_folder
        if len(folder.merged) > 1 or not _contents(versions) <= self._stored:
            folder.replace(msgspec.msgpack.encode(versions))

    def _encode(self, replies: dict[str, bytes]) -> bytes:
        return msgspec.msgpack.encode(_Replies(self._run_tag, replies))

    @property
    def _run_tag(self) -> str:
        return digest_of(self._run.id)[:16]

    @staticmethod
    def _read(folder: RemoteFolder, shape: type[T]) -> Iterator[T]:
        for name, data in folder.read():
            try:
                value = msgspec.msgpack.decode(data, type=shape)
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                folder.pass_over(name, "it is not in a format that this version reads")
            else:
                yield value


def _contents(versions: Versions) -> set[tuple[str, str, str, int]]:
    return {(key, v.of, v.by, hash(v.data)) for key, each in versions.items() for v in each}
