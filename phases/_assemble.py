"""Assemble: merge the batches into one graph."""

from ..storage._artifacts import Artifact
from ._patch import PATCHED
from ._rules.merge import merge_batches
from ._run import Run

_GRAPH, _REVIEW = "assembled-graph.json", "assemble-review.json"


def assemble(run: Run, scanned: Artifact, analysed: Artifact) -> Artifact:
    if analysed.name == PATCHED:
        return analysed
    inputs = [scanned, analysed]
    graph = run.artifacts.find(_GRAPH, inputs) if run.resumable else None
    review = graph and run.artifacts.find(_REVIEW, inputs)
    if not (graph and review):
        graph, review = _merge(run, scanned, analysed)
    if run.prose:
        run.prose.describe(run.load(scanned), first=False)
        if remarks := run.prose.remarks(run.load(graph), run.load(review)):
            run.amend(review, inputs, {"remarks": remarks})
    return graph


def _merge(run: Run, scanned: Artifact, analysed: Artifact) -> tuple[Artifact, Artifact]:
    inputs = [scanned, analysed]
    batches = {part.name: run.load(part) for part in analysed.parts}
    merged = merge_batches(batches, run.load(scanned)["importMap"])
    review = run.produce(_REVIEW, inputs, merged.to_review)
    graph = run.produce(_GRAPH, inputs, lambda: {"nodes": merged.nodes, "edges": merged.edges})
    return graph, review
