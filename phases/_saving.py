"""The last steps that every kind of graph takes: stamp it, check it, repair it and write it."""

from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from functools import partial
from typing import cast

import msgspec

from ..schemas._artifact_types import ReviewResult
from ..schemas._graph_types import GraphDict, ProjectDict
from ..schemas._json import JsonView
from ..storage._graph_file import encode_graph
from ..storage._saved import ProseRecord, Receipt, Stamp, content_digest, encode_fingerprints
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
    graph: GraphDict,
    fingerprints: Mapping[str, bytes | msgspec.Raw],
    inputs: str,
    prose: ProseRecord,
) -> str:
    """Write the three final files, unless they are right already. Gives the graph's digest."""
    stamp = Stamp(graph["project"]["analyzedAt"], run.checkout.commit, run.checkout.branch)
    encoded = encode_graph(graph), encode_fingerprints(fingerprints, stamp)
    digests = content_digest(encoded[0]), content_digest(encoded[1])
    receipt = Receipt(inputs, *digests, len(graph["nodes"]), len(graph["edges"]), prose)
    is_due = run.options.full or run.saved.fault or receipt != run.saved.receipt
    if is_due and not run.options.dry_run:
        run.saved.replace(*encoded, receipt, stamp, len(fingerprints))
        run.report.saved = True
    return receipt.graph
