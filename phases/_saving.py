"""The last steps that every kind of graph takes: stamp it, check it, repair it and write it."""

from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import cast

from .._system.threads import read_ahead
from ..schemas._artifact_types import ReviewResult
from ..schemas._graph_types import GraphDict, ProjectDict
from ..schemas._json import JsonView
from ..storage._atomic import replacing
from ..storage._graph_file import Piece, graph_pieces
from ..storage._saved import ProseRecord, Receipt, Stamp, digest_of_pieces, fingerprint_pieces
from ._rules.paths import sanitize_paths
from ._rules.review import repair_graph, review_graph
from ._run import Run


def stamped(run: Run, project: JsonView) -> ProjectDict:
    now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    stamps = {"analyzedAt": now, "gitCommitHash": run.checkout.commit}
    return cast(ProjectDict, {**project, **stamps})


def findings(graph: GraphDict, thorough: bool = False, paths: Collection[str] = ()) -> ReviewResult:
    """The review of a graph, or if it has issues, of the graph as it will be once repaired."""
    check = partial(review_graph, thorough=thorough, scanned_paths=paths)
    found = check(graph)
    if not found["issues"]:
        return found
    return {**check(repair_graph(graph)), "repaired": found["issues"]}


def final_graph(run: Run, graph: GraphDict, review: ReviewResult) -> GraphDict:
    """The graph as it is to be saved. The report gets what its review found."""
    run.report.issues, run.report.warnings = review["issues"], review["warnings"]
    return sanitize_paths(repair_graph(graph) if "repaired" in review else graph, run.checkout.root)


def write_graph(
    run: Run,
    graph: JsonView,
    fingerprints: Callable[[], Iterable[tuple[str, Piece]]],
    inputs: str,
    prose: ProseRecord,
) -> str:
    """Write the graph, the fingerprints and then meta, unless they are right already.

    A failure stops what comes after it. Gives the graph's digest.
    """
    output, saved = run.output, run.saved
    stamp = Stamp(graph["project"]["analyzedAt"], run.checkout.commit, run.checkout.branch)

    def receipt(digest: Callable[[Path, Iterator[Piece]], str]) -> Receipt:
        of_graph = digest(output.graph, graph_pieces(graph))
        of_fingerprints = digest(output.fingerprints, fingerprint_pieces(fingerprints(), stamp))
        run.report.nodes, run.report.edges = sizes = len(graph["nodes"]), len(graph["edges"])
        return Receipt(inputs, of_graph, of_fingerprints, *sizes, prose)

    may_be_right = not (run.options.full or saved.fault) and saved.receipt
    if run.options.dry_run or (may_be_right and may_be_right.inputs == inputs):
        unwritten = receipt(lambda _, pieces: digest_of_pieces(pieces))
        if run.options.dry_run or unwritten == saved.receipt:
            return unwritten.graph
    written = receipt(_write)
    saved.write_meta(written, stamp, run.report.files)
    run.report.saved = True
    return written.graph


def _write(path: Path, pieces: Iterator[Piece]) -> str:
    with replacing(path) as file:
        return digest_of_pieces(read_ahead(pieces), file.write)
