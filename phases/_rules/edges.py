"""One edge for each source, target and type."""

from collections.abc import Iterable

from ...schemas._graph_types import EdgeDict

EdgeKey = tuple[str, str, str]


def heaviest_edges(edges: Iterable[EdgeDict]) -> dict[EdgeKey, EdgeDict]:
    """Of edges that share source, target and type, the heaviest, or the first on a tie."""
    kept: dict[EdgeKey, EdgeDict] = {}
    for edge in edges:
        key = (edge["source"], edge["target"], edge["type"])
        rival = kept.setdefault(key, edge)
        if rival is not edge and _weight(edge) > _weight(rival):
            kept[key] = edge
    return kept


def _weight(edge: EdgeDict) -> float:
    try:
        return float(edge["weight"])
    except (KeyError, TypeError, ValueError, OverflowError):
        return 0.0
