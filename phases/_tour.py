"""Tour: choose what to read, and in which order."""

from ..schemas._json import Json
from ..storage._artifacts import Artifact
from ._rules.outline import normalize_tour
from ._run import Run
from ._touring import derive_tour


def tour(run: Run, scanned: Artifact, assembled: Artifact, layers: Artifact) -> Artifact:
    def make() -> Json:
        graph, entry_points = run.load(assembled), run.load(scanned)["entryPoints"]
        steps = derive_tour(
            graph["nodes"], graph["edges"], run.load(layers)["layers"], entry_points
        )
        return {"steps": normalize_tour(steps, graph["nodes"])}

    return run.produce("tour.json", [scanned, assembled, layers], make)
