"""The diff overlay: which nodes a change touched, and which lie one edge away."""

from dataclasses import dataclass

from ...schemas._json import Json
from .._index.rows import Node
from .labels import reference_to
from .places import Place


@dataclass(frozen=True)
class Overlay:
    changed: frozenset[str] = frozenset()
    affected: frozenset[str] = frozenset()
    base: str = ""

    def within(self, place: Place) -> tuple[list[Node], list[Node]]:
        nodes = place.nodes() if self.changed else []
        return (
            [node for node in nodes if node.id in self.changed],
            [node for node in nodes if node.id in self.affected],
        )


def overlay_from(saved: Json) -> Overlay:
    """Empty unless both lists are there and something has changed."""
    changed, affected = saved.get("changedNodeIds"), saved.get("affectedNodeIds")
    if not (isinstance(changed, list) and isinstance(affected, list) and changed):
        return Overlay()
    ids = [frozenset(id for id in each if isinstance(id, str)) for each in (changed, affected)]
    base = saved.get("baseBranch")
    return Overlay(ids[0], ids[1] - ids[0], base if isinstance(base, str) else "")


def changes_in(place: Place, overlay: Overlay, limit: int) -> Json:
    changed, affected = (
        {
            "total": len(nodes),
            "items": [reference_to(n) for n in sorted(nodes, key=lambda n: n.place)[:limit]],
        }
        for nodes in overlay.within(place)
    )
    return {"base": overlay.base, "changed": changed, "affected": affected}
