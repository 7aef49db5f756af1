"""Analyze: each batch's nodes and edges."""

from functools import partial

from ...schemas._artifact_types import BatchDict, BatchesResult
from ...schemas._graph_types import EdgeDict, NodeDict, Subgraph
from ...storage._artifacts import Artifact
from ...storage._digests import digest_of
from .._rules.merge import RETAINED_BATCH
from .._run import Run
from .patch import PATCHED, patched_graph
from .scan import Scan
from .structure import Structure


def analyze(run: Run, scanned: Scan, batches: Artifact[BatchesResult]) -> Artifact:
    """An artifact whose parts are the batches' graphs, or else the saved graph, patched."""
    artifacts, prose = scanned.artifacts, scanned.prose
    may_patch = not (artifacts.writes or prose or run.options.review)
    if may_patch and (patched := patched_graph(run, scanned.files)):
        return artifacts.produce(PATCHED, [batches], lambda: patched)
    structure = Structure(scanned.files.analysis, run.inventory)
    entries = {f"batch-{entry['batchIndex']}.json": entry for entry in batches.content["batches"]}
    parts: list[Artifact[Subgraph]] = []
    if prose:
        graphs = {name: _batch_graph(structure, entry) for name, entry in entries.items()}
        retained = prose.annotate(list(entries.values()), list(graphs.values()))
        # Prose comes from the saved graph and from replies, so it is an input of its own.
        for name, graph in ({RETAINED_BATCH: retained} | graphs).items():
            inputs = [batches, digest_of(graph) if artifacts.writes else ""]
            parts.append(artifacts.produce(name, inputs, graph.copy))
    else:
        for name, entry in entries.items():
            parts.append(artifacts.produce(name, [batches], partial(_batch_graph, structure, entry)))
            run.progress("analyze", len(parts), len(entries))
    return Artifact.of_parts("batch-*.json", parts)


def _batch_graph(structure: Structure, entry: BatchDict) -> Subgraph:
    nodes: list[NodeDict] = []
    edges: list[EdgeDict] = []
    for file in entry["batchFiles"]:
        file_nodes, file_edges = structure.of(file["path"])
        nodes += file_nodes
        edges += file_edges
    return {"nodes": nodes, "edges": edges}
