"""Gives each question a current index, making one if need be."""

import sqlite3
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from ...schemas._errors import InsightError
from ...schemas._graph_types import GraphDict
from ...storage._index.reader import Reader, read_origin
from ...storage._index.rows import Origin
from ...storage._output import OutputFolder
from ...storage._saved import Saved, content_digest
from .._project import Project
from . import indexing
from .context import Context

if TYPE_CHECKING:
    from .contents import Contents

T = TypeVar("T")


class _BuildRunningError(Exception):
    pass


class Session:
    """Can be kept for long and shared by threads, whose questions take turns."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._turn = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._opened_at: object = None
        self._reader: tuple[int, Reader] | None = None

    def ask(self, question: Callable[[Context], T]) -> T:
        """Run a function on one unchanging state of the index."""
        with self._turn:
            try:
                return self._ask(question, is_damaged=False)
            except sqlite3.DatabaseError:
                return self._ask(question, is_damaged=True)

    def close(self) -> None:
        with self._turn:
            if self._connection:
                self._connection.close()
            self._connection = self._reader = None

    def _ask(self, question: Callable[[Context], T], is_damaged: bool) -> T:
        self.project.require_graph()
        output = self.project.output
        state = _state(output)
        if self._connection is None or is_damaged or state != self._opened_at:
            self.close()
            self._connection, self._opened_at = _current_index(output, is_damaged), state
        connection = self._connection
        connection.execute("BEGIN")
        try:
            version = connection.execute("PRAGMA data_version").fetchone()[0]
            if self._reader is None or self._reader[0] != version:
                self._reader = version, Reader(connection)
            return question(Context(self.project, self._reader[1]))
        finally:
            connection.rollback()


def _state(output: OutputFolder) -> object:
    with suppress(OSError):
        status = (output.cache / indexing.INDEX_NAME).lstat()
        return output, indexing.signature_of(output), status.st_ino, status.st_ctime_ns
    return output, indexing.signature_of(output)


def _current_index(output: OutputFolder, is_damaged: bool) -> sqlite3.Connection:
    index = indexing.index_file(output)
    if not is_damaged and (connection := index.open()):
        if read_origin(connection).signature == indexing.signature_of(output):
            return connection
        connection.close()
    try:
        output.prepare()
        with output.locked(_do_not_wait):
            _renew(output, is_damaged)
            connection = index.open()
    except _BuildRunningError:
        # The index of a moment ago is true of the files it names, and says when they have changed.
        connection = None if is_damaged else index.open()
    except (InsightError, OSError, sqlite3.Error):
        connection = None  # The folder cannot be written. A bad graph is reported from below.
    return connection or indexing.index_in_memory(*_read_saved(output))


def _do_not_wait() -> None:
    raise _BuildRunningError


def _renew(output: OutputFolder, is_damaged: bool) -> None:
    held = indexing.stored_origin(output)
    now = _origin(output, held.analysis)
    if not is_damaged and held.analysis and (held.graph, held.inputs) == (now.graph, now.inputs):
        indexing.restamp(output, now)
    else:
        indexing.write_index(output, *_read_saved(output), afresh=is_damaged)


def _origin(output: OutputFolder, analysis: str) -> Origin:
    # The signature comes first, so that a graph written meanwhile is noticed next time.
    origin, receipt = indexing.origin_now(output, "", "", analysis), Saved(output).receipt
    origin.graph = content_digest(output.read(output.graph) or b"")
    origin.inputs = receipt.inputs if receipt else ""
    return origin


def _read_saved(output: OutputFolder) -> tuple["Contents", GraphDict, Origin]:
    from ...analysis._incremental import analysis_cache
    from ...storage._cache import UnusableCacheError
    from .._status import saved_digests
    from .contents import from_analysis, from_graph

    origin, saved = _origin(output, ""), Saved(output)
    cache = analysis_cache(output)
    with suppress(UnusableCacheError):
        about, analysis = cache.read()
        if about == origin.inputs and not saved.fault:
            # Meta vouches for the graph, but whoever wrote the one could write the other.
            graph = _validated(output, saved, origin)
            origin.analysis = cache.version
            return from_analysis(analysis, graph), graph, origin
    graph = _validated(output, saved, origin)
    return from_graph(graph, saved_digests(saved), _page_words(output, graph)), graph, origin


def _page_words(output: OutputFolder, graph: GraphDict) -> dict[str, str]:
    from ...storage._cache import UnusableCacheError

    if graph.get("kind") == "knowledge":
        from ...analysis._wiki.pages import page_cache

        with suppress(UnusableCacheError):
            return {digest: page.words for digest, page in page_cache(output).load().items()}
    return {}


def _validated(output: OutputFolder, saved: Saved, origin: Origin) -> GraphDict:
    from ...schemas.validation import validate_graph

    result = validate_graph(saved.graph)
    if result.data is None:
        problem = "It is not readable JSON." if saved.graph is None else result.fatal_message
        raise InsightError(
            f"{output.graph} cannot be used. {problem} Run `insight build` to make it again."
        )
    origin.dropped = sum(issue.level == "dropped" for issue in result.issues)
    return result.data
