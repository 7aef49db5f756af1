"""Architecture: put every file in a layer."""

from ..schemas._json import Json
from ..storage._artifacts import Artifact
from ._layering import derive_layers
from ._rules.outline import normalize_layers
from ._run import Run


def architecture(run: Run, assembled: Artifact) -> Artifact:
    def make() -> Json:
        graph = run.load(assembled)
        layers = derive_layers(graph["nodes"], graph["edges"])
        return {"layers": normalize_layers(layers, graph["nodes"])}

    return run.produce("layers.json", [assembled], make)
