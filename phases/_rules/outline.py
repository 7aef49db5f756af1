"""Turn layers and tour steps, as a model or a rule wrote them, into those that a graph holds."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from operator import itemgetter

from ...schemas._graph_types import LayerDict, NodeDict, TourStepDict
from ...schemas._json import Json
from ...schemas._vocabulary import FILE_LEVEL_TYPES, kebab


def normalize_layers(raw: object, nodes: Iterable[NodeDict]) -> list[LayerDict]:
    """Valid layers with distinct ids, whose members are all nodes. `raw` may be any JSON value."""
    finder = _NodeFinder(nodes)
    layers: list[LayerDict] = []
    taken: set[str] = set()
    repeats: Counter[str] = Counter()
    for position, entry in enumerate(_entries(raw, "layers"), 1):
        written_id = _text(entry, "id")
        name = _text(entry, "name") or written_id.removeprefix("layer:") or f"Layer {position}"
        id = base = written_id or f"layer:{kebab(name) or position}"
        while id in taken:
            repeats[base] += 1
            id = f"{base}-{repeats[base] + 1}"
        taken.add(id)
        layers.append(
            {
                "id": id,
                "name": name,
                "description": _text(entry, "description"),
                "nodeIds": finder.ids(entry.get("nodeIds") or entry.get("nodes")),
            }
        )
    return layers


def normalize_tour(raw: object, nodes: Iterable[NodeDict]) -> list[TourStepDict]:
    """Valid steps in order, whose members are all nodes. `raw` may be any JSON value."""
    finder = _NodeFinder(nodes)
    steps = []
    for position, entry in enumerate(_entries(raw, "steps"), 1):
        order = _order(entry.get("order"), position)
        step: TourStepDict = {
            "order": order,
            "title": _text(entry, "title") or f"Step {order}",
            "description": _text(entry, "description") or _text(entry, "whyItMatters"),
            "nodeIds": finder.ids(entry.get("nodeIds") or entry.get("nodesToInspect")),
        }
        if lesson := _text(entry, "languageLesson"):
            step["languageLesson"] = lesson
        steps.append(step)
    return sorted(steps, key=itemgetter("order"))


class _NodeFinder:
    """Finds the nodes meant by an id, a bare path, or `file:` before a path of another type."""

    def __init__(self, nodes: Iterable[NodeDict]) -> None:
        self._nodes = list(nodes)
        self._ids: set[str] = set(map(itemgetter("id"), self._nodes))

    @cached_property
    def _at_path(self) -> dict[str, list[str]]:
        wholes, parts = {}, defaultdict(list)
        for node in self._nodes:
            id, path = node["id"], node.get("filePath")
            prefix, _, rest = id.partition(":")
            if prefix in FILE_LEVEL_TYPES:
                if prefix == "file" or rest not in wholes:
                    wholes[rest] = [id]
                if isinstance(path, str) and path != rest:
                    parts[path].append(id)
        # A file with no node of its own, such as a migration, stands for the tables in it.
        return parts | wholes

    def ids(self, references: object) -> list[str]:
        found: dict[str, None] = {}
        for reference in references if isinstance(references, list) else [references]:
            written = reference.get("id") if isinstance(reference, dict) else reference
            if isinstance(written, str):
                found.update(dict.fromkeys(self._find(written) or self._find(written.strip())))
        return list(found)

    def _find(self, reference: str) -> list[str]:
        if reference in self._ids:
            return [reference]
        path = reference.removeprefix("file:").removeprefix("./")
        return self._at_path.get(reference) or self._at_path.get(path, [])


def _entries(raw: object, wrapper: str) -> list[Json]:
    entries = raw.get(wrapper) if isinstance(raw, dict) else raw
    return [e for e in entries if isinstance(e, dict)] if isinstance(entries, list) else []


def _text(entry: Json, key: str) -> str:
    value = entry.get(key)
    return value if isinstance(value, str) and value.strip() else ""


def _order(value: object, position: int) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return position
    try:
        number = float(value)
    except (ValueError, OverflowError):
        return position
    if not math.isfinite(number):
        return position
    return int(number) if number.is_integer() else number
