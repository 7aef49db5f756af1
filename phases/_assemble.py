"""Assemble: merge the batches into one graph."""

from ..storage._artifacts import Artifact
from ._rules.merge import merge_batches
from ._run import Run

_GRAPH, _REVIEW = "assembled-graph.json", "assemble-review.json"


def assemble(run: Run, scanned: Artifact, analysed: Artifact) -> Artifact:
    inputs = [scanned, analysed]
    if run.resumable and (found := run.artifacts.find(_GRAPH, inputs)):
        return found
    batches = {part.name: run.load(part) for part in analysed.parts}
    merged = merge_batches(batches, run.load(scanned)["importMap"])
    run.produce(_REVIEW, inputs, merged.to_review)
    return run.produce(_GRAPH, inputs, lambda: {"nodes": merged.nodes, "edges": merged.edges})
