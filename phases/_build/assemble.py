"""Assemble: put the files' nodes and edges together as one graph."""

from dataclasses import dataclass
from functools import cached_property

from ...knowledge._index.graph import StoredGraph
from ...storage._artifacts import Artifact
from ...storage._graph_file import graph_pieces
from .._heuristics.survey import Survey
from .._rules.merge import Merged
from .._run import Run
from .analyze import Analysed
from .scan import Scan


@dataclass(frozen=True)
class Assembled:
    artifact: Artifact
    graph: StoredGraph

    @cached_property
    def survey(self) -> Survey:
        """The graph seen file by file, which the layers and the tour share."""
        return Survey(self.graph, self.graph.tallies)


def assemble(run: Run, scanned: Scan, analysed: Analysed) -> Assembled:
    artifacts, graph, prose = scanned.artifacts, analysed.graph, scanned.prose
    inputs, lines = (
        [scanned.artifact, analysed.artifact],
        {"nodes": graph.nodes, "edges": graph.edges},
    )
    merge_review = (prose and prose.merge_review) or Merged().to_review()
    review = artifacts.produce("assemble-review.json", inputs, lambda: merge_review)
    assembled = artifacts.stream("assembled-graph.json", inputs, lambda: graph_pieces(lines))
    if prose:
        prose.describe(scanned.artifact.content, first=False)
        if remarks := prose.remarks(graph, merge_review):
            run.artifacts.amend(review, inputs, {"remarks": remarks})
    return Assembled(assembled, graph)
