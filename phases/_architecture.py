"""Architecture: put every file in a layer."""

from ..schemas._artifact_types import LayersResult
from ..schemas._graph_types import LayerDict
from ..storage._artifacts import Artifact
from ._layering import derive_layers
from ._rules.outline import normalize_layers
from ._run import Run


def architecture(run: Run, assembled: Artifact) -> Artifact[LayersResult]:
    def derive() -> list[LayerDict]:
        survey = run.survey_of(assembled)
        nodes = (node for tally in survey.tallies.values() for node in tally.file_level)
        return normalize_layers(derive_layers(survey), nodes)

    if run.prose:
        layers = run.prose.layers(run.load(assembled), derive)
        return run.produce("layers.json", [assembled, layers], lambda: {"layers": layers})
    return run.produce("layers.json", [assembled], lambda: {"layers": derive()})
