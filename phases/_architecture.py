"""Architecture: put every file in a layer."""

from ..schemas._json import Json
from ..storage._artifacts import Artifact
from ._layering import derive_layers
from ._layering.survey import Survey
from ._rules.outline import normalize_layers
from ._run import Run


def architecture(run: Run, assembled: Artifact) -> Artifact:
    def derive() -> list[Json]:
        graph = run.load(assembled)
        run.survey = Survey(graph["nodes"], graph["edges"])
        layers = derive_layers(graph["nodes"], graph["edges"], run.survey)
        return normalize_layers(layers, graph["nodes"])

    if run.prose:
        layers = run.prose.layers(run.load(assembled), derive)
        return run.produce("layers.json", [assembled, layers], lambda: {"layers": layers})
    return run.produce("layers.json", [assembled], lambda: {"layers": derive()})
