"""Save: write the graph, then the fingerprints, then meta, and retire the artifacts."""

from ..storage._artifacts import Artifact
from ..storage._graph_file import encode_graph
from ..storage._saved import ProseRecord, Receipt, Stamp, content_digest, encode_fingerprints
from ._index import update_index
from ._review import is_patched, whole_graph
from ._rules.paths import sanitize_paths
from ._rules.review import repair_graph
from ._run import Run


def save(run: Run, reviewed: Artifact, *parts: Artifact) -> Artifact:
    """`parts` are the scan, the assembled graph, the layers and the tour."""
    review, report = run.load(reviewed), run.report
    graph = assembled = whole_graph(run, *parts)
    if not is_patched(parts):
        repaired = repair_graph(graph) if "repaired" in review else graph
        graph = sanitize_paths(repaired, run.checkout.root)
    stamp = Stamp(graph["project"]["analyzedAt"], run.checkout.commit, run.checkout.branch)
    extracts = run.analysis.extracts
    encoded = encode_graph(graph)
    fingerprints = encode_fingerprints({p: each.fingerprint for p, each in extracts.items()}, stamp)
    report.nodes, report.edges = len(graph["nodes"]), len(graph["edges"])
    report.issues, report.warnings = review["issues"], review["warnings"]
    receipt = Receipt(
        run.inputs,
        content_digest(encoded),
        content_digest(fingerprints),
        report.nodes,
        report.edges,
        run.prose.close() if run.prose else ProseRecord(),
    )
    if run.options.dry_run:
        return Artifact(run.output.graph.name, receipt.graph)
    if run.options.full or run.saved.fault or receipt != run.saved.receipt:
        run.saved.replace(encoded, fingerprints, receipt, stamp, len(extracts))
        report.saved = True
    if not run.prose and graph == assembled:
        tallies = run.survey_of(parts[1]).tallies
        run.caches.store(run.tally_cache, tallies, about=receipt.graph)
        # The index has the rest of such a graph from the analysis.
        edges = [edge for tally in tallies.values() for edge in tally.other_edges]
        graph = graph | {"nodes": [], "edges": edges}
    update_index(run, graph, receipt.graph)
    if run.prose and (failure := run.prose.failure()):
        raise failure  # The artifacts stay, for a retry.
    run.output.retire_intermediate()
    return Artifact(run.output.graph.name, receipt.graph, cached=not report.saved)
