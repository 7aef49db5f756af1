"""Merge the batches into one set of nodes and edges, with canonical ids and nothing dangling."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ...schemas._artifact_types import AssembleReview
from ...schemas._graph_types import EdgeDict, NodeDict
from ...schemas._ids import normalize_id
from ...schemas._json import Json, JsonView
from ...schemas._vocabulary import (
    COMPLEXITIES,
    COMPLEXITY_ALIASES,
    DIRECTION_ALIASES,
    DIRECTIONS,
    EDGE_TYPE_ALIASES,
    EDGE_WEIGHTS,
    NODE_TYPE_ALIASES,
    make_edge,
    slug,
)
from .edges import EdgeKey, heaviest_edges
from .tested_by import link_tests

RETAINED_BATCH = "batch-existing.json"
_BATCH_NAME = re.compile(r"batch-([0-9]+)(?:-part-([0-9]+))?\.json")

# A complexity may be given as a score from 1 to 10.
MAX_SIMPLE_SCORE = 3
MAX_MODERATE_SCORE = 6
_COMPLEXITY_WORDS = {
    **{word: word for word in COMPLEXITIES},
    **COMPLEXITY_ALIASES,
    "trivial": "simple",
    "basic": "simple",
    "advanced": "complex",
}
_DIRECTION_WORDS = {word: word for word in DIRECTIONS} | DIRECTION_ALIASES


@dataclass(slots=True)
class Merged:
    """The merged graph, and an account of what was changed to get it."""

    nodes: list[NodeDict] = field(default_factory=list)
    edges: list[EdgeDict] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    nodes_recovered: int = 0
    """Nodes whose id was corrected."""
    edges_restored: int = 0
    """Edges that had an end corrected."""
    cross_batch_edges_added: int = 0
    """Imports that the import map has and no batch had."""
    types_remapped: int = 0
    complexity_remapped: int = 0

    def to_review(self) -> AssembleReview:
        """The content of `assemble-review.json`."""
        return {
            "fixedSectionOk": not self.warnings,
            "nodesRecovered": self.nodes_recovered,
            "edgesRestored": self.edges_restored,
            "crossBatchEdgesAdded": self.cross_batch_edges_added,
            "typesRemapped": self.types_remapped,
            "complexityRemapped": self.complexity_remapped,
            "notes": list(self.warnings),
        }


def merge_batches(batches: Mapping[str, object], import_map: Mapping[str, Sequence[str]]) -> Merged:
    """Merge batch files, given by name as parsed JSON or as raw text or bytes.

    The input is never changed; entries that needed no correction are shared with it.
    """
    merged = Merged()
    raw_nodes, raw_edges = [], []
    for batch in _read_in_order(batches, merged.warnings):
        raw_nodes += batch["nodes"]
        raw_edges += batch["edges"]
    nodes, renamed = _merge_nodes(raw_nodes, raw_edges, merged)
    edges = _merge_edges(raw_edges, nodes, renamed, merged)

    links = link_tests(nodes, (edge for edge in edges if edge["type"] == "tested_by"))
    nodes |= links.tagged
    merged.warnings += [
        f"Dropped {_describe(edge)}: it does not join a production file and a test"
        for edge in links.dropped
    ]
    unique = heaviest_edges([edge for edge in edges if edge["type"] != "tested_by"] + links.edges)
    merged.cross_batch_edges_added = _add_missing_imports(unique, nodes, import_map)
    merged.nodes = [nodes[id] for id in sorted(nodes)]
    merged.edges = [unique[key] for key in sorted(unique)]
    return merged


def _read_in_order(batches: Mapping[str, object], warnings: list[str]) -> Iterator[Json]:
    for name in _names_in_order(batches, warnings):
        content = batches[name]
        if isinstance(content, str | bytes):
            try:
                content = json.loads(
                    content.removeprefix("\ufeff") if isinstance(content, str) else content
                )
            except (ValueError, RecursionError) as error:
                warnings.append(f"Skipped {name}: it is not valid JSON ({error})")
                continue
        if isinstance(content, dict) and all(
            isinstance(content.get(key), list) for key in ("nodes", "edges")
        ):
            yield content
        else:
            warnings.append(f"Skipped {name}: it lacks a nodes array or an edges array")


def _names_in_order(batches: Mapping[str, object], warnings: list[str]) -> list[str]:
    numbered = []
    parts = defaultdict(set)
    for name in sorted(batches):
        if match := _BATCH_NAME.fullmatch(name):
            index, part = int(match[1]), int(match[2] or 0)
            numbered.append((index, part, name))
            if part:
                parts[index].add(part)
        elif name.startswith("batch-") and name != RETAINED_BATCH:
            warnings.append(f"Skipped {name}: name it batch-N.json or batch-N-part-K.json")
    warnings += [
        f"Batch {index} lacks some of its parts: found only {sorted(found)}"
        for index, found in sorted(parts.items())
        if max(found) != len(found)
    ]
    retained = [RETAINED_BATCH] if RETAINED_BATCH in batches else []
    return retained + [name for _, _, name in sorted(numbered)]


def _merge_nodes(
    raw_nodes: list[Json], raw_edges: list[Json], merged: Merged
) -> tuple[dict[str, NodeDict], dict[str, str]]:
    """The nodes by canonical id, and the canonical id for each one that was written otherwise."""
    named = [node for node in raw_nodes if _has_id(node)]
    if nameless := len(raw_nodes) - len(named):
        merged.warnings.append(f"Dropped nodes that have no id: {nameless}")
    flow_slugs = _flow_slugs_by_step(named, raw_edges)
    nodes, renamed = {}, {}
    for node in named:
        written, type_ = node["id"], node.get("type")
        if isinstance(type_, str) and (word := _resolve(type_, NODE_TYPE_ALIASES)) != type_:
            node = node | {"type": word}
            merged.types_remapped += 1
        flow = flow_slugs.get(written)
        id = normalize_id(written, node | {"parentFlowSlug": flow} if flow else node)
        if id != written:
            node = node | {"id": id}
            renamed[written] = id
            merged.nodes_recovered += 1
        if (complexity := _complexity(node.get("complexity"))) != node.get("complexity"):
            node = node | {"complexity": complexity}
            merged.complexity_remapped += 1
        nodes[id] = node
    return nodes, renamed


def _has_id(node: object) -> bool:
    return isinstance(node, dict) and isinstance(node.get("id"), str) and bool(node["id"].strip())


def _has_ends(edge: object) -> bool:
    return (
        isinstance(edge, dict)
        and isinstance(edge.get("source"), str)
        and isinstance(edge.get("target"), str)
    )


def _flow_slugs_by_step(nodes: list[Json], edges: list[Json]) -> dict[str, str]:
    flows = {
        node["id"]: slug(node["name"])
        for node in nodes
        if node.get("type") == "flow" and isinstance(node.get("name"), str)
    }
    if not flows:
        return {}
    return {
        edge["target"]: flows[edge["source"]]
        for edge in edges
        if _has_ends(edge) and edge.get("type") == "flow_step" and edge["source"] in flows
    }


def _resolve(word: str, aliases: dict[str, str]) -> str:
    word = word.lower()
    return aliases.get(word, word)


def _complexity(value: object) -> str:
    if isinstance(value, str):
        return _COMPLEXITY_WORDS.get(value.strip().lower(), "moderate")
    if isinstance(value, int | float) and not isinstance(value, bool):
        if 1 <= value <= MAX_SIMPLE_SCORE:
            return "simple"
        if value > MAX_MODERATE_SCORE:
            return "complex"
    return "moderate"


def _merge_edges(
    raw_edges: list[Json], nodes: dict[str, NodeDict], renamed: dict[str, str], merged: Merged
) -> list[EdgeDict]:
    edges = []
    for edge in raw_edges:
        try:
            is_sound = (
                edge["source"] in nodes
                and edge["target"] in nodes
                and edge["type"] in EDGE_WEIGHTS
                and edge["direction"] in DIRECTIONS
            )
        except (KeyError, TypeError):
            is_sound = False
        if is_sound:
            edges.append(edge)
        elif corrected := _correct_edge(edge, nodes, renamed, merged):
            edges.append(corrected)
    return edges


def _correct_edge(
    edge: Json, nodes: dict[str, NodeDict], renamed: dict[str, str], merged: Merged
) -> Json | None:
    if not _has_ends(edge):
        merged.warnings.append("Dropped an edge that lacks a source or a target")
        return None
    type_, direction = edge.get("type"), edge.get("direction")
    corrected = edge | {
        "type": _resolve(type_, EDGE_TYPE_ALIASES)
        if type_ and type(type_) is str
        else "depends_on",
        "direction": _DIRECTION_WORDS.get(
            direction.lower() if isinstance(direction, str) else "", "forward"
        ),
    }
    for end in ("source", "target"):
        id = edge[end]
        if id not in nodes:
            corrected[end] = renamed.get(id) or normalize_id(id, {"type": "file"})
            if corrected[end] not in nodes:
                merged.warnings.append(f"Dropped {_describe(corrected | {end: id})}: no such {end}")
                return None
    merged.types_remapped += corrected["type"] != type_
    merged.edges_restored += any(corrected[end] != edge[end] for end in ("source", "target"))
    return corrected


def _describe(edge: JsonView) -> str:
    return f"the {edge['type']} edge from {edge['source']!r} to {edge['target']!r}"


def _add_missing_imports(
    edges: dict[EdgeKey, EdgeDict],
    nodes: dict[str, NodeDict],
    import_map: Mapping[str, Sequence[str]],
) -> int:
    before = len(edges)
    files = {
        id.removeprefix("file:"): id
        for id, node in nodes.items()
        if id.startswith("file:") and node.get("type") == "file"
    }
    for path, imported in import_map.items():
        if source := files.get(path):
            for target in map(files.get, imported):
                if target and target != source and (source, target, "imports") not in edges:
                    edges[source, target, "imports"] = make_edge(source, target, "imports")
    return len(edges) - before
