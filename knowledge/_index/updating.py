"""Keeps an output folder's index in step with its graph. A writer holds the folder's lock."""

import sqlite3
import subprocess
from contextlib import closing, suppress
from typing import TYPE_CHECKING

from ..._system.processes import start_python
from ...schemas._errors import InsightError
from ...schemas._graph_types import GraphDict
from ...schemas._json import Json
from ...storage._output import OutputFolder
from ...storage._saved import Saved
from ...storage._versions import analysis_version
from .file import IndexFile, connect
from .reader import read_origin
from .rows import Origin
from .writer import Writer

if TYPE_CHECKING:
    from ...analysis._incremental import Analysis
    from .contents import Contents

# When more than this share of the files differ, starting afresh is quicker.
_MOST_REPLACED = 0.3
_FEW_FILES = 50


def signature_of(output: OutputFolder) -> list[int]:
    """The sizes, times and inodes of the graph and meta, which change with every write."""
    signature: list[int] = []
    for path in (output.graph, output.meta):
        with suppress(OSError):
            status = path.lstat()
            signature += [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]
    return signature


def origin_now(output: OutputFolder, graph_digest: str, analysis: str) -> Origin:
    """The origin of an index that is made from what is saved now."""
    # The signature comes first, so that a graph written meanwhile is noticed next time.
    signature, saved = signature_of(output), Saved(output)
    branch = (saved.meta or {}).get("branch")
    inputs = saved.receipt.inputs if saved.receipt else ""
    return Origin(
        graph_digest, inputs, analysis, signature, branch if isinstance(branch, str) else ""
    )


def stored_origin(output: OutputFolder) -> Origin:
    """What the index was made from, which is nothing if it cannot be used."""
    if connection := IndexFile(output).open():
        with closing(connection), suppress(sqlite3.Error):
            return read_origin(connection)
    return Origin()


def index_is_current(output: OutputFolder, graph_digest: str) -> bool:
    """Whether the index was made from this graph, the saved inputs and today's code.

    An edit can move a call and leave the graph as it was, which is why the inputs count.
    """
    held, now = stored_origin(output), origin_now(output, graph_digest, analysis_version())
    return (held.graph, held.inputs, held.analysis) == (now.graph, now.inputs, now.analysis)


def start_staging(output: OutputFolder) -> subprocess.Popen[bytes]:
    """Begin a new index from the analysis cache in another process.

    This only saves time: if that process fails, `update_index` does the same work.
    """
    return start_python("-m", f"{__package__}.worker", output.path, stderr=subprocess.DEVNULL)


def update_index(
    output: OutputFolder,
    analysis: "Analysis",
    graph: GraphDict,
    graph_digest: str,
    *,
    afresh: bool,
    staging: subprocess.Popen[bytes] | None,
) -> None:
    """Bring the index up to date with the graph and meta that a build has just written."""
    from .contents import from_analysis

    origin = origin_now(output, graph_digest, analysis_version())
    contents = from_analysis(analysis, graph)
    if staging:
        staging.wait()
    write_index(output, contents, graph, origin, afresh=afresh)


def stage(output: OutputFolder, contents: "Contents") -> None:
    """Write the bulk of a new index where no query will look, for `write_index` to finish."""
    about = {"origin": Origin(analysis=analysis_version())}
    # `write_index` meets the same failure, and reports it.
    with suppress(OSError, sqlite3.Error), closing(_staged(output).create()) as connection:
        _write(Writer(connection, is_new=True), contents, about)


def write_index(
    output: OutputFolder, contents: "Contents", graph: GraphDict, origin: Origin, *, afresh: bool
) -> None:
    index, staged, about = IndexFile(output), _staged(output), _about(graph, origin)
    try:
        if not _update(staged, contents, origin.analysis, about):
            if not afresh and _update(index, contents, origin.analysis, about):
                staged.remove()
                return
            with closing(staged.create()) as connection:
                _write(Writer(connection, is_new=True), contents, about)
        staged.move_to(index)
    except (OSError, sqlite3.Error) as error:
        with suppress(OSError):
            staged.remove()
        raise InsightError(
            f"Cannot write {index.path}: {getattr(error, 'strerror', None) or error}. "
            "Check the folder's free space and permissions, and run again."
        ) from error


def restamp(output: OutputFolder, origin: Origin) -> None:
    """Note that the graph was written again with the content that the index already has."""
    if connection := IndexFile(output).open(writable=True):
        with closing(connection):
            writer = Writer(connection)
            writer.set_about("origin", origin)
            writer.commit()


def index_in_memory(contents: "Contents", graph: GraphDict, origin: Origin) -> sqlite3.Connection:
    connection = connect(":memory:")
    _write(Writer(connection, is_new=True), contents, _about(graph, origin))
    return connection


def _staged(output: OutputFolder) -> IndexFile:
    return IndexFile(output, "index.staged")


def _about(graph: GraphDict, origin: Origin) -> Json:
    about = {"origin": origin, "kind": graph.get("kind", "codebase")}
    return about | {name: graph[name] for name in ("project", "layers", "tour")}


def _update(index: IndexFile, contents: "Contents", analysis: str, about: Json) -> bool:
    """Update the index in place, if that is possible and worth it, and say whether it was."""
    if not analysis or not (connection := index.open(writable=True)):
        return False
    with closing(connection), suppress(sqlite3.Error):
        if read_origin(connection).analysis != analysis:
            return False
        writer = Writer(connection)
        most = max(_FEW_FILES, _MOST_REPLACED * len(contents.stamps))
        if len(writer.differing(contents.stamps)) > most:
            return False
        _write(writer, contents, about)
        return True
    return False


def _write(writer: Writer, contents: "Contents", about: Json) -> None:
    writer.set_files(contents.stamps, contents.rows_of)
    writer.set_edges(contents.edges)
    for name, value in about.items():
        writer.set_about(name, value)
    writer.commit()
