"""The diff overlay: what has changed since a revision, and what that affects."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ...schemas._json import Json
from .._queries.context import Context
from .graph import LoadedGraph
from .labels import reference_to
from .marks import Marks, marked_in, marks_of
from .responses import Listed, Row
from .tree import TreeItem


@dataclass(frozen=True)
class Comparison:
    """The symbols of a diff. Of those that another tool listed, only the ids are known."""

    base: str = ""
    changed: list[Row] = field(default_factory=list)
    removed: list[Row] = field(default_factory=list)
    affected: list[Row] = field(default_factory=list)


@dataclass(frozen=True)
class SavedOverlay:
    """What `diff-overlay.json` says."""

    comparison: Comparison = field(default_factory=Comparison)
    files: list[str] = field(default_factory=list)


def overlay_from(saved: Json) -> SavedOverlay:
    """Read `diff-overlay.json`. The result is empty if a list of nodes is missing."""

    def texts(key: str) -> list[str]:
        value = saved.get(key)
        return [each for each in value if isinstance(each, str)] if isinstance(value, list) else []

    def labels(ids: Iterable[str]) -> list[Row]:
        return [Row(id=id, kind="", name="", path="") for id in sorted(ids)]

    if not all(isinstance(saved.get(key), list) for key in ("changedNodeIds", "affectedNodeIds")):
        return SavedOverlay()
    base, changed = saved.get("baseBranch"), set(texts("changedNodeIds"))
    comparison = Comparison(
        base if isinstance(base, str) else "",
        changed=labels(changed),
        affected=labels(set(texts("affectedNodeIds")) - changed),
    )
    return SavedOverlay(comparison, texts("changedFiles"))


def compare_with(context: Context, revision: str) -> Comparison:
    """What `insight diff` would say now. The file that it saves lists whole files, and ages."""
    from .._queries.diff import reach_of
    from .._queries.revisions import changes_since

    by_file = changes_since(context.project.checkout, revision, context.notices)[1]
    changes = [change for each in by_file.values() for change in each]
    reach, lost = reach_of(context, changes)
    broken = {source for (_, source, _), _ in lost}
    affected = [each for each in reach.reached() if each.purpose != "test" or each.key in broken]
    comparison = Comparison(revision, affected=[Row(**reference_to(e)) for e in affected])
    for each in changes:
        label = Row(id=each.id, kind=each.type, name=each.name, path=each.file_path or "")
        (comparison.removed if each.status == "removed" else comparison.changed).append(label)
    return comparison


class Overlay:
    """A comparison, laid over the tree."""

    def __init__(self, graph: LoadedGraph, comparison: Comparison) -> None:
        self.base = comparison.base
        self.changed = marks_of(graph, comparison.changed)
        self.removed = marks_of(graph, comparison.removed)
        self.affected = marks_of(graph, comparison.affected)


def changes_in(item: TreeItem, overlay: Overlay, limit: int) -> Json:
    def listed(marks: Marks) -> Listed[Row]:
        labels = marked_in(item, marks)
        return {"total": len(labels), "items": labels[:limit]}

    return {
        "base": overlay.base,
        "changed": listed(overlay.changed),
        "removed": listed(overlay.removed),
        "affected": listed(overlay.affected),
    }
