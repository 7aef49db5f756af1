"""Review: put the whole graph together, check it, and repair it once if it has issues."""

from dataclasses import dataclass

from ...schemas._artifact_types import LayersResult, ReviewResult, TourResult, derived_description
from ...schemas._graph_types import GraphDict
from ...schemas._vocabulary import GRAPH_VERSION
from ...storage._artifacts import Artifact
from .._run import Run
from .._saving import findings, stamped
from .assemble import Assembled
from .scan import Scan


@dataclass(frozen=True)
class Reviewed:
    artifact: Artifact[ReviewResult]
    graph: GraphDict
    """As it was reviewed, before any repair."""


def review(
    run: Run,
    scanned: Scan,
    assembled: Assembled,
    layers: Artifact[LayersResult],
    tour: Artifact[TourResult],
) -> Reviewed:
    scan, prose, thorough = scanned.artifact.content, scanned.prose, run.options.review
    project = {
        "name": scan["projectName"],
        "languages": scan["languages"],
        "frameworks": scan["frameworks"],
        "description": (prose and prose.description) or derived_description(scan),
    }
    graph: GraphDict = {
        "version": GRAPH_VERSION,
        "kind": "codebase",
        "project": stamped(run, project),
        "nodes": assembled.artifact.content["nodes"],
        "edges": assembled.artifact.content["edges"],
        "layers": layers.content["layers"],
        "tour": tour.content["steps"],
    }

    def make() -> ReviewResult:
        if assembled.is_patched:
            return {"issues": [], "warnings": []}
        return findings(graph, thorough, [file.path for file in run.inventory.files])

    inputs = [scanned.artifact, assembled.artifact, layers, tour, thorough]
    reviewed = scanned.artifacts.produce("review.json", inputs, make)
    if prose and thorough and (remarks := prose.second_opinion(graph, reviewed.content)):
        reviewed = run.artifacts.amend(reviewed, inputs, {"remarks": remarks})
    return Reviewed(reviewed, graph)
