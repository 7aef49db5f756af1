"""Tour: choose what to read, and in which order."""

from ...schemas._artifact_types import LayersResult, TourResult
from ...schemas._graph_types import TourStepDict
from ...storage._artifacts import Artifact
from .._heuristics.tour import derive_tour
from .._run import Run
from .assemble import Assembled
from .scan import Scan


def tour(
    run: Run, scanned: Scan, assembled: Assembled, layered: Artifact[LayersResult]
) -> Artifact[TourResult]:
    layers = layered.content["layers"]

    def derive() -> list[TourStepDict]:
        return derive_tour(assembled.survey, layers, scanned.artifact.content["entryPoints"])

    steps = scanned.prose and scanned.prose.tour(assembled.graph, layers, derive)
    inputs = [scanned.artifact, assembled.artifact, layered, steps]
    return scanned.artifacts.produce("tour.json", inputs, lambda: {"steps": steps or derive()})
