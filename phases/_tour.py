"""Tour: choose what to read, and in which order."""

from ..schemas._artifact_types import LayersResult, TourResult
from ..schemas._graph_types import TourStepDict
from ..storage._artifacts import Artifact
from ._run import Run
from ._touring import derive_tour


def tour(
    run: Run, scanned: Artifact, assembled: Artifact, layers: Artifact[LayersResult]
) -> Artifact[TourResult]:
    def derive() -> list[TourStepDict]:
        entry_points = run.load(scanned)["entryPoints"]
        return derive_tour(run.survey_of(assembled), run.load(layers)["layers"], entry_points)

    inputs = [scanned, assembled, layers]
    if run.prose:
        steps = run.prose.tour(run.load(assembled), run.load(layers)["layers"], derive)
        return run.produce("tour.json", [*inputs, steps], lambda: {"steps": steps})
    return run.produce("tour.json", inputs, lambda: {"steps": derive()})
