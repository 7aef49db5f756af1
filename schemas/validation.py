"""Validate a graph from any source, keeping as much of it as can be kept.

Four tiers: tidy silently, repair and say so, drop broken entries, refuse what is not a graph.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal, cast

from pydantic import BaseModel, ValidationError

from ._graph_types import GraphDict
from ._json import Json
from ._repairs import Report, is_plain_edge, repair_edge, repair_node, without_nulls
from ._vocabulary import GRAPH_KINDS, GRAPH_VERSION
from .graph import Edge, Layer, Node, Project, TourStep

__all__ = ["Issue", "ValidationResult", "validate_graph"]

_Fatal = Literal["not_object", "invalid_collection", "invalid_project", "no_valid_nodes"]
_FATAL_MESSAGES = {
    "not_object": "The graph is not a JSON object",
    "invalid_collection": "nodes, edges, layers and tour must be arrays",
    "invalid_project": (
        "project must be an object with name, description, analyzedAt and gitCommitHash as "
        "strings, and languages and frameworks as arrays of strings"
    ),
    "no_valid_nodes": "The graph has no valid node",
}


@dataclass(frozen=True, slots=True)
class Issue:
    """Something that was repaired, dropped or refused, at a `path` such as `nodes[3].tags`."""

    level: Literal["auto-corrected", "dropped", "fatal"]
    category: str
    message: str
    path: str

    def to_json(self) -> Json:
        return {
            "level": self.level,
            "category": self.category,
            "message": self.message,
            "path": self.path,
        }


@dataclass(frozen=True, slots=True)
class ValidationResult:
    """The usable graph in `data`, or in `fatal` the code that says why there is none."""

    success: bool
    data: GraphDict | None
    fatal: _Fatal | None
    issues: list[Issue]

    @property
    def fatal_message(self) -> str | None:
        """The code in `fatal`, as a sentence."""
        return _FATAL_MESSAGES[self.fatal] if self.fatal else None

    def to_json(self) -> Json:
        return {
            "success": self.success,
            "data": self.data,
            "fatal": self.fatal,
            "issues": [issue.to_json() for issue in self.issues],
            "errors": [issue.message for issue in self.issues],
        }


def validate_graph(value: object) -> ValidationResult:
    """Validate any JSON value. It is never changed, though `data` may share parts with it."""
    issues: list[Issue] = []

    def refuse(code: _Fatal) -> ValidationResult:
        return ValidationResult(success=False, data=None, fatal=code, issues=issues)

    if not isinstance(value, dict):
        return refuse("invalid_project" if isinstance(value, list) else "not_object")
    graph = without_nulls(value, "layers", "tour")
    nodes = _repair_each(graph, "nodes", repair_node, issues)
    edges = _repair_each(graph, "edges", _repair_edge_if_needed, issues)
    for key in ("nodes", "edges", "layers", "tour"):
        if not isinstance(graph.get(key, []), list):
            issues.append(Issue("fatal", "invalid-collection", f"{key} is not an array", key))
            return refuse("invalid_collection")
    if _fault(Project, graph.get("project")):
        return refuse("invalid_project")
    nodes = [n for at, n in enumerate(nodes) if _admit(Node, n, "nodes", at, issues)]
    if not nodes:
        return refuse("no_valid_nodes")

    ids = {node["id"] for node in nodes}
    steps = [
        without_nulls(step, "languageLesson") if isinstance(step, dict) else step
        for step in graph.get("tour", [])
    ]
    version = graph.get("version")
    data = {
        "version": version if isinstance(version, str) else GRAPH_VERSION,
        **({"kind": graph["kind"]} if graph.get("kind") in GRAPH_KINDS else {}),
        "project": _known_fields(Project, graph["project"]),
        "nodes": nodes,
        "edges": list(_valid_edges(edges, ids, issues)),
        "layers": list(_valid_groups(Layer, graph.get("layers", []), "layers", ids, issues)),
        "tour": list(_valid_groups(TourStep, steps, "tour", ids, issues)),
    }
    return ValidationResult(success=True, data=cast(GraphDict, data), fatal=None, issues=issues)


def _repair_edge_if_needed(edge: Json, report: Report) -> Json:
    return edge if is_plain_edge(edge) else repair_edge(edge, report)


def _repair_each(
    graph: Json, key: str, repair: Callable[[Json, Report], Json], issues: list[Issue]
) -> list[Json]:
    def report(at: int, category: str, field: str, what: str) -> None:
        path = f"{key}[{at}].{field}"
        issues.append(Issue("auto-corrected", category, f"{path} {what}", path))

    entries = graph.get(key)
    return [
        repair(entry, partial(report, at)) if isinstance(entry, dict) else entry
        for at, entry in enumerate(entries if isinstance(entries, list) else [])
    ]


def _valid_edges(edges: list[Json], ids: set[str], issues: list[Issue]) -> Iterator[Json]:
    for at, edge in enumerate(edges):
        if not (isinstance(edge, dict) and is_plain_edge(edge)):
            if not _admit(Edge, edge, "edges", at, issues):
                continue
            edge = _known_fields(Edge, edge)
        if edge["source"] in ids and edge["target"] in ids:
            yield edge
            continue
        end = "target" if edge["source"] in ids else "source"
        message = f"edges[{at}] was dropped: its {end} {edge[end]!r} is not a node"
        issues.append(Issue("dropped", "invalid-reference", message, f"edges[{at}].{end}"))


def _valid_groups(
    model: type[BaseModel], groups: list[Json], key: str, ids: set[str], issues: list[Issue]
) -> Iterator[Json]:
    for at, group in enumerate(groups):
        if _admit(model, group, key, at, issues):
            members = [id for id in group["nodeIds"] if id in ids]
            yield _known_fields(model, group) | {"nodeIds": members}


_DROP_CATEGORIES = {
    "nodes": "invalid-node",
    "edges": "invalid-edge",
    "layers": "invalid-layer",
    "tour": "invalid-tour-step",
}


def _admit(model: type[BaseModel], entry: object, key: str, at: int, issues: list[Issue]) -> bool:
    """Whether the entry fits its model; if not, record that it is dropped."""
    fault = _fault(model, entry)
    if fault:
        path = f"{key}[{at}]"
        issues.append(Issue("dropped", _DROP_CATEGORIES[key], f"{path} was dropped: {fault}", path))
    return not fault


def _fault(model: type[BaseModel], entry: object) -> str | None:
    if not isinstance(entry, dict):
        return "it is not an object"
    try:
        model.model_validate(entry)
    except ValidationError as error:
        first = error.errors(include_url=False, include_input=False)[0]
        return ": ".join([*map(str, first["loc"][:1]), first["msg"]])
    return None


def _known_fields(model: type[BaseModel], entry: Json) -> Json:
    fields = model.model_fields
    return {key: value for key, value in entry.items() if key in fields}
