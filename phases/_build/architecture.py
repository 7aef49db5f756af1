"""Architecture: put every file in a layer."""

from ...schemas._artifact_types import LayersResult
from ...schemas._graph_types import LayerDict
from ...storage._artifacts import Artifact
from .._heuristics.layers import derive_layers
from .._rules.outline import normalize_layers
from .._run import Run
from .assemble import Assembled
from .scan import Scan


def architecture(run: Run, scanned: Scan, assembled: Assembled) -> Artifact[LayersResult]:
    def derive() -> list[LayerDict]:
        nodes = (node for tally in assembled.survey.tallies.values() for node in tally.file_level)
        return normalize_layers(derive_layers(assembled.survey), nodes)

    layers = scanned.prose and scanned.prose.layers(assembled.graph, derive)
    inputs = [assembled.artifact, layers]
    return scanned.artifacts.produce("layers.json", inputs, lambda: {"layers": layers or derive()})
