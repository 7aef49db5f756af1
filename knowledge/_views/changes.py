"""The diff overlay: which nodes a change touched, and which lie one edge away."""

from dataclasses import dataclass

from ...schemas._json import Json
from .._index.rows import Node
from .labels import reference_to
from .responses import Label, Listed
from .tree import TreeItem


@dataclass(frozen=True)
class Overlay:
    changed: frozenset[str] = frozenset()
    affected: frozenset[str] = frozenset()
    base: str = ""

    def within(self, item: TreeItem) -> tuple[list[Node], list[Node]]:
        nodes = item.nodes() if self.changed else []
        return (
            [node for node in nodes if node.id in self.changed],
            [node for node in nodes if node.id in self.affected],
        )


def overlay_from(saved: Json) -> Overlay:
    """Read `diff-overlay.json`. The result is empty if a list is missing or nothing changed."""
    changed, affected = saved.get("changedNodeIds"), saved.get("affectedNodeIds")
    if not (isinstance(changed, list) and isinstance(affected, list) and changed):
        return Overlay()
    ids = [frozenset(id for id in each if isinstance(id, str)) for each in (changed, affected)]
    base = saved.get("baseBranch")
    return Overlay(ids[0], ids[1] - ids[0], base if isinstance(base, str) else "")


def changes_in(item: TreeItem, overlay: Overlay, limit: int) -> Json:
    def listed(nodes: list[Node]) -> Listed[Label]:
        first = sorted(nodes, key=lambda node: node.place)[:limit]
        return {"total": len(nodes), "items": [*map(reference_to, first)]}

    changed, affected = map(listed, overlay.within(item))
    return {"base": overlay.base, "changed": changed, "affected": affected}
