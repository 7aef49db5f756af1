"""Save: write the graph, then the fingerprints, then meta, and retire the artifacts."""

from ...knowledge._index.updating import update_index
from ...schemas._graph_types import GraphDict
from ...storage._artifacts import Artifact
from ...storage._saved import ProseRecord
from .._run import Run
from .._saving import final_graph, write_graph
from .assemble import Assembled
from .patch import tally_cache
from .preflight import Plan
from .review import Reviewed
from .scan import Scan


def save(run: Run, plan: Plan, scanned: Scan, assembled: Assembled, reviewed: Reviewed) -> Artifact:
    graph, report, analysis = reviewed.graph, run.report, scanned.files.analysis
    if not assembled.is_patched:
        graph = final_graph(run, graph, reviewed.artifact.content)
    fingerprints = {path: each.fingerprint for path, each in analysis.extracts.items()}
    prose = scanned.prose.close() if scanned.prose else ProseRecord()
    report.nodes, report.edges = len(graph["nodes"]), len(graph["edges"])
    digest = write_graph(run, graph, fingerprints, run.inputs, prose)
    if run.options.dry_run:
        return Artifact(run.output.graph.name, digest)
    if not scanned.prose and graph == reviewed.graph:
        tallies = assembled.survey.tallies
        run.caches.store(tally_cache(run), tallies, about=digest)
        # The index has the rest of such a graph from the analysis.
        edges = [edge for tally in tallies.values() for edge in tally.other_edges]
        graph = GraphDict({**graph, "nodes": [], "edges": edges})
    afresh, staging = run.options.full, scanned.index_worker
    update_index(run.output, analysis, graph, digest, afresh=afresh, staging=staging)
    plan.paid.finish(run.output.graph)  # If that raises, the artifacts stay for a retry.
    run.output.retire_intermediate()
    return Artifact(run.output.graph.name, digest, cached=not report.saved)
