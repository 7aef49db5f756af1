"""Assemble: merge the batches into one graph."""

from dataclasses import dataclass
from functools import cached_property

from ...schemas._graph_types import Subgraph
from ...storage._artifacts import Artifact
from .._heuristics.survey import Survey
from .._heuristics.tally import tally_files
from .._rules.merge import merge_batches
from .._run import Run
from .patch import PATCHED
from .scan import Scan

_GRAPH, _REVIEW = "assembled-graph.json", "assemble-review.json"


@dataclass(frozen=True)
class Assembled:
    artifact: Artifact[Subgraph]

    @property
    def is_patched(self) -> bool:
        """A patch is made only if what it adds needs no repair and holds no absolute path."""
        return self.artifact.name == PATCHED

    @cached_property
    def survey(self) -> Survey:
        """The graph seen file by file, which the layers and the tour share."""
        graph = self.artifact.content
        nodes, edges = graph["nodes"], graph["edges"]
        return Survey(nodes, edges, graph.get("tallies") or tally_files(nodes, edges))


def assemble(run: Run, scanned: Scan, analysed: Artifact) -> Assembled:
    if analysed.name == PATCHED:
        return Assembled(analysed)
    artifacts, inputs = scanned.artifacts, [scanned.artifact, analysed]
    graph = artifacts.find(_GRAPH, inputs) if artifacts.writes else None
    review = graph and artifacts.find(_REVIEW, inputs)
    if not (graph and review):
        batches = {part.name: part.content for part in analysed.parts}
        merged = merge_batches(batches, scanned.artifact.content["importMap"])
        review = artifacts.produce(_REVIEW, inputs, merged.to_review)
        whole = Subgraph(nodes=merged.nodes, edges=merged.edges)
        graph = artifacts.produce(_GRAPH, inputs, lambda: whole)
    if prose := scanned.prose:
        prose.describe(scanned.artifact.content, first=False)
        if remarks := prose.remarks(graph.content, review.content):
            run.artifacts.amend(review, inputs, {"remarks": remarks})
    return Assembled(graph)
