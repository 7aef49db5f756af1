"""Fits a model's layers and tour, new or saved, to today's nodes."""

from collections.abc import Mapping, Sequence

from ...schemas._graph_types import LayerDict, NodeDict, TourStepDict
from ...schemas._json import Json
from .._heuristics.placement import place_files
from .._rules.outline import normalize_layers, normalize_tour


def fit_layers(written: object, nodes: Sequence[NodeDict]) -> list[LayerDict]:
    """Every file in exactly one layer, or no layers if they name no file."""
    return place_files(normalize_layers(written, nodes), nodes)


def fit_tour(written: object, nodes: Sequence[NodeDict]) -> list[TourStepDict]:
    steps = (step for step in normalize_tour(written, nodes) if step["nodeIds"])
    return [{**step, "order": order} for order, step in enumerate(steps, 1)]


def with_new_ids(groups: object, renamed: Mapping[str, str]) -> list[Json]:
    """Saved layers or steps, with the ids that their nodes have now."""
    return [
        group | {"nodeIds": [renamed.get(id, id) for id in group["nodeIds"] if isinstance(id, str)]}
        for group in (groups if isinstance(groups, list) else ())
        if isinstance(group, dict) and isinstance(group.get("nodeIds"), list)
    ]
