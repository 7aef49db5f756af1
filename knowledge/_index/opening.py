"""Opens the index for a query, and renews it if the graph was written without it."""

import sqlite3
from contextlib import suppress
from typing import TYPE_CHECKING

from ...schemas._errors import InsightError
from ...schemas._graph_types import GraphDict
from ...storage._output import OutputFolder
from ...storage._saved import Saved, content_digest
from .file import INDEX_NAME, IndexFile
from .reader import read_origin
from .rows import Origin
from .updating import index_in_memory, origin_now, restamp, signature_of, stored_origin, write_index

if TYPE_CHECKING:
    from .contents import Contents


class _BuildRunningError(Exception):
    pass


def state_of(output: OutputFolder) -> object:
    """A value that changes when an open index should be opened again."""
    with suppress(OSError):
        status = (output.cache / INDEX_NAME).lstat()
        return output, signature_of(output), status.st_ino, status.st_ctime_ns
    return output, signature_of(output)


def open_index(output: OutputFolder, is_damaged: bool) -> sqlite3.Connection:
    """The index of the saved graph. It is made first if need be, in memory if not on disk."""
    index = IndexFile(output)
    if not is_damaged and (connection := index.open()):
        if read_origin(connection).signature == signature_of(output):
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
    return connection or index_in_memory(*_read_saved(output))


def _do_not_wait() -> None:
    raise _BuildRunningError


def _renew(output: OutputFolder, is_damaged: bool) -> None:
    held = stored_origin(output)
    now = _origin(output, held.analysis)
    if not is_damaged and held.analysis and (held.graph, held.inputs) == (now.graph, now.inputs):
        restamp(output, now)
    else:
        write_index(output, *_read_saved(output), afresh=is_damaged)


def _origin(output: OutputFolder, analysis: str) -> Origin:
    origin = origin_now(output, "", analysis)
    origin.graph = content_digest(output.read(output.graph) or b"")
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
