"""Analyze: each batch's nodes and edges."""

from contextlib import suppress
from functools import partial

from ..schemas._artifact_types import BatchDict
from ..schemas._graph_types import EdgeDict, NodeDict, Subgraph
from ..storage._artifacts import Artifact
from ..storage._cache import UnusableCacheError
from ..storage._digests import digest_of
from ..storage._lines import lines_of
from ._patch import PATCHED, Patch, PatchedGraph
from ._rules.merge import RETAINED_BATCH
from ._run import Run
from ._structure import Structure


def analyze(run: Run, batches: Artifact) -> Artifact:
    if run.patch and (patched := _patched(run, run.patch)):
        return run.produce(PATCHED, [batches], lambda: patched)
    structure = Structure(run.analysis, run.inventory)
    entries = run.load(batches)["batches"]
    if run.prose:
        graphs = [_batch_graph(structure, entry) for entry in entries]
        retained = run.prose.annotate(entries, graphs)
        names = [f"batch-{entry['batchIndex']}.json" for entry in entries]
        return _store(
            run, batches, {RETAINED_BATCH: retained} | dict(zip(names, graphs, strict=True))
        )
    parts: list[Artifact] = []
    for entry in entries:
        name = f"batch-{entry['batchIndex']}.json"
        parts.append(run.produce(name, [batches], partial(_batch_graph, structure, entry)))
        run.progress("analyze", len(parts), len(entries))
    return Artifact.of_parts("batch-*.json", parts)


def _patched(run: Run, patch: Patch) -> PatchedGraph | None:
    receipt, graph = run.saved.receipt, run.saved.graph_bytes
    with suppress(UnusableCacheError):
        about, tallies = run.caches.read(run.tally_cache)
        if graph and receipt and receipt.edges and about == receipt.graph:
            nodes, edges = lines_of(graph, receipt.nodes, receipt.edges)
            return patch.apply(nodes, edges, tallies, run.inventory, run.checkout.root)
    return None


def _store(run: Run, batches: Artifact, graphs: dict[str, Subgraph]) -> Artifact:
    """Prose comes from the saved graph and from replies, so it is an input of its own."""
    parts = [
        run.produce(name, [batches, digest_of(graph) if run.resumable else ""], graph.copy)
        for name, graph in graphs.items()
    ]
    return Artifact.of_parts("batch-*.json", parts)


def _batch_graph(structure: Structure, entry: BatchDict) -> Subgraph:
    nodes: list[NodeDict] = []
    edges: list[EdgeDict] = []
    for file in entry["batchFiles"]:
        file_nodes, file_edges = structure.of(file["path"])
        nodes += file_nodes
        edges += file_edges
    return {"nodes": nodes, "edges": edges}
