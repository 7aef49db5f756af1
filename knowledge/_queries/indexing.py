"""Keeps an output folder's index in step with its graph. A writer holds the folder's lock."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ...schemas._errors import InsightError
from ...schemas._graph_types import GraphDict
from ...schemas._json import Json
from ...storage._digests import code_version, digest_of
from ...storage._index.location import IndexFile, connect
from ...storage._index.reader import read_origin
from ...storage._index.rows import Origin
from ...storage._index.writer import Writer
from ...storage._output import OutputFolder
from ...storage._saved import Saved

if TYPE_CHECKING:
    from .contents import Contents

INDEX_NAME = "index.sqlite"

# When more than this share of the files differ, starting afresh is quicker.
_MOST_REPLACED = 0.3
_FEW_FILES = 50


def index_file(output: OutputFolder, name: str = INDEX_NAME) -> IndexFile:
    contents = Path(__file__).with_name("contents.py").read_bytes()
    return IndexFile(output, digest_of(code_version("storage/_index"), contents), name)


def signature_of(output: OutputFolder) -> list[int]:
    """Changes whenever the graph or meta is written."""
    signature: list[int] = []
    for path in (output.graph, output.meta):
        with suppress(OSError):
            status = path.lstat()
            signature += [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]
    return signature


def origin_now(output: OutputFolder, graph_digest: str, inputs: str, analysis: str) -> Origin:
    branch = (Saved(output).meta or {}).get("branch")
    branch = branch if isinstance(branch, str) else ""
    return Origin(graph_digest, inputs, analysis, signature_of(output), branch)


def stored_origin(output: OutputFolder) -> Origin:
    """What the index was made from, which is nothing if it cannot be used."""
    if connection := index_file(output).open():
        with closing(connection), suppress(sqlite3.Error):
            return read_origin(connection)
    return Origin()


def stage(output: OutputFolder, contents: "Contents", analysis: str, *, afresh: bool) -> None:
    """If the index has to be made anew, do the bulk of that now, where no query will look."""
    if not afresh and _update(index_file(output), contents, analysis, None):
        return
    # `write_index` meets the same failure, and reports it.
    with suppress(OSError, sqlite3.Error), closing(_staged(output).create()) as connection:
        _write(Writer(connection, is_new=True), contents, {"origin": Origin(analysis=analysis)})


def write_index(
    output: OutputFolder, contents: "Contents", graph: GraphDict, origin: Origin, *, afresh: bool
) -> None:
    index, staged, about = index_file(output), _staged(output), _about(graph, origin)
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
    if connection := index_file(output).open(writable=True):
        with closing(connection):
            writer = Writer(connection)
            writer.set_about("origin", origin)
            writer.commit()


def index_in_memory(contents: "Contents", graph: GraphDict, origin: Origin) -> sqlite3.Connection:
    connection = connect(":memory:")
    _write(Writer(connection, is_new=True), contents, _about(graph, origin))
    return connection


def _staged(output: OutputFolder) -> IndexFile:
    return index_file(output, "index.staged")


def _about(graph: GraphDict, origin: Origin) -> Json:
    about = {"origin": origin, "kind": graph.get("kind", "codebase")}
    return about | {name: graph[name] for name in ("project", "layers", "tour")}


def _update(index: IndexFile, contents: "Contents", analysis: str, about: Json | None) -> bool:
    """Whether the index is worth updating in place. Given `about`, it then has been."""
    if not analysis or not (connection := index.open(writable=True)):
        return False
    with closing(connection), suppress(sqlite3.Error):
        if read_origin(connection).analysis != analysis:
            return False
        writer = Writer(connection)
        most = max(_FEW_FILES, _MOST_REPLACED * len(contents.stamps))
        if len(writer.differing(contents.stamps)) > most:
            return False
        if about:
            _write(writer, contents, about)
        return True
    return False


def _write(writer: Writer, contents: "Contents", about: Json) -> None:
    writer.set_files(contents.stamps, contents.rows_of)
    writer.set_edges(contents.edges)
    for name, value in about.items():
        writer.set_about(name, value)
    writer.commit()
