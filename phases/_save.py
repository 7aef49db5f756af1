"""Save: write the graph, then the fingerprints, then meta, and retire the artifacts."""

from collections.abc import Mapping

import msgspec

from ..knowledge._index.updating import update_index
from ..schemas._artifact_types import ReviewResult
from ..schemas._graph_types import GraphDict
from ..storage._artifacts import Artifact
from ..storage._graph_file import encode_graph
from ..storage._saved import ProseRecord, Receipt, Stamp, content_digest, encode_fingerprints
from ._keeping import finish
from ._review import is_patched, whole_graph
from ._rules.paths import sanitize_paths
from ._rules.review import repair_graph
from ._run import Run


def save(run: Run, reviewed: Artifact, *parts: Artifact) -> Artifact:
    """`parts` are the scan, the assembled graph, the layers and the tour."""
    review, report = run.load(reviewed), run.report
    graph = assembled = whole_graph(run, *parts)
    if not is_patched(parts):
        graph = final_graph(run, graph, review)
    fingerprints = {path: each.fingerprint for path, each in run.analysis.extracts.items()}
    prose = run.prose.close() if run.prose else ProseRecord()
    report.nodes, report.edges = len(graph["nodes"]), len(graph["edges"])
    digest = write_graph(run, graph, fingerprints, run.inputs, prose)
    if run.options.dry_run:
        return Artifact(run.output.graph.name, digest)
    if not run.prose and graph == assembled:
        tallies = run.survey_of(parts[1]).tallies
        run.caches.store(run.tally_cache, tallies, about=digest)
        # The index has the rest of such a graph from the analysis.
        edges = [edge for tally in tallies.values() for edge in tally.other_edges]
        graph = GraphDict({**graph, "nodes": [], "edges": edges})
    update_index(
        run.output, run.analysis, graph, digest, afresh=run.options.full, staging=run.index_worker
    )
    # After a failure the artifacts stay, for a retry.
    finish(run, run.output.graph, run.prose and run.prose.failure())
    run.output.retire_intermediate()
    return Artifact(run.output.graph.name, digest, cached=not report.saved)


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
