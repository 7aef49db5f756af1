"""Opens the store for a query, and renews its index if the graph was written without it."""

import sqlite3
from contextlib import closing, suppress

from msgspec.structs import replace

from ...schemas._errors import InsightError
from ...schemas._graph_types import GraphDict
from ...storage._output import OutputFolder
from ...storage._saved import Saved, content_digest, signature_of
from ...storage._store import Draft, StoreFile
from .origin import Origin, read_origin, stored_origin


class _BuildRunningError(Exception):
    pass


def state_of(output: OutputFolder) -> object:
    """A value that changes when an open index should be opened again."""
    with suppress(OSError):
        status = StoreFile(output).path.lstat()
        return output, signature_of(output), status.st_ino, status.st_ctime_ns
    return output, signature_of(output)


def open_index(output: OutputFolder, is_damaged: bool) -> sqlite3.Connection:
    """The index of the graph. It is made first if need be, privately if not in the store."""
    store = StoreFile(output)
    if not is_damaged and (connection := store.open()):
        if read_origin(connection).signature == signature_of(output):
            return connection
        connection.close()
    try:
        output.prepare()
        with output.locked(_do_not_wait):
            _renew(output, is_damaged)
            connection = store.open()
    except _BuildRunningError:
        # The index of a moment ago is true of the files it names, and says when they have changed.
        connection = None if is_damaged or stored_origin(output) == Origin() else store.open()
    except (InsightError, OSError):
        connection = None  # The folder cannot be written. A bad graph is reported from below.
    if connection is None:
        draft = Draft(output, afresh=True, private=True)
        _index_graph_file(output, draft, _origin_of_files(output))
        connection = draft.db
    return connection


def _do_not_wait() -> None:
    raise _BuildRunningError


def _renew(output: OutputFolder, is_damaged: bool) -> None:
    held, now = stored_origin(output), _origin_of_files(output)
    if held.signature == now.signature and not is_damaged:
        return  # A build has just finished.
    with closing(Draft(output, afresh=is_damaged)) as draft:
        held = draft.about("origin", Origin, Origin())
        is_same = held.is_saved and (held.graph, held.inputs) == (now.graph, now.inputs)
        if held.analysis and is_same and not draft.is_resumed:
            draft.set_about(origin=replace(held, signature=now.signature, branch=now.branch))
            draft.commit()
        else:
            draft.expect_much()
            _index_graph_file(output, draft, now)


def _origin_of_files(output: OutputFolder) -> Origin:
    # The signature comes first, so that a graph written meanwhile is noticed next time.
    signature, saved = signature_of(output), Saved(output)
    branch = (saved.meta or {}).get("branch")
    return Origin(
        inputs=saved.receipt.inputs if saved.receipt else "",
        signature=signature,
        graph=content_digest(output.read(output.graph) or b""),
        branch=branch if isinstance(branch, str) else "",
    )


def _index_graph_file(output: OutputFolder, draft: Draft, origin: Origin) -> None:
    """Index a graph that has no analysis behind it, such as a wiki's or a committed one."""
    from ...schemas.validation import validate_graph
    from .._status import saved_digests
    from .encoding import rows_from_graph
    from .writer import Writer

    saved = Saved(output)
    result = validate_graph(saved.graph)
    if (graph := result.data) is None:
        problem = "It is not readable JSON." if saved.graph is None else result.fatal_message
        raise InsightError(
            f"{output.graph} cannot be used. {problem} Run `insight build` to make it again."
        )
    origin.dropped = sum(issue.level == "dropped" for issue in result.issues)
    files = rows_from_graph(graph, saved_digests(saved), _page_words(output, graph))
    writer = Writer(draft, afresh=True)
    writer.reserve(id for rows in files for id in rows.ids)
    for rows in files:
        writer.add(rows, "graph")
    writer.finish("")
    parts = {name: graph[name] for name in ("project", "layers", "tour")}
    draft.set_about(origin=origin, kind=graph.get("kind", "codebase"), **parts)
    draft.commit()


def _page_words(output: OutputFolder, graph: GraphDict) -> dict[str, str]:
    from ...storage._cache import UnusableCacheError

    if graph.get("kind") == "knowledge":
        from ...analysis._wiki.pages import page_cache

        with suppress(UnusableCacheError):
            return {digest: page.words for digest, page in page_cache(output).load().items()}
    return {}
