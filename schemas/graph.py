"""Pydantic models of `knowledge-graph.json`, `domain-graph.json` and `diff-overlay.json`.

Fields are named as in the files. The models are strict: nothing is coerced, and an optional field
is either present or omitted, never null. `validation.validate_graph` repairs what they refuse.
"""

from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StrictFloat, StrictInt

from ._vocabulary import Complexity, Direction, EdgeType, GraphKind, NodeType

__all__ = [
    "DiffOverlay",
    "DomainMeta",
    "Edge",
    "KnowledgeGraph",
    "KnowledgeMeta",
    "Layer",
    "Node",
    "Project",
    "TourStep",
]


def _refuse_null(value: object) -> object:
    if value is None:
        raise ValueError("omit this field instead of writing null")
    return value


_T = TypeVar("_T")
_Omittable = Annotated[
    _T | None, AfterValidator(_refuse_null), Field(exclude_if=lambda value: value is None)
]
_Number = StrictInt | Annotated[StrictFloat, Field(allow_inf_nan=False)]
_LineRange = Annotated[list[_Number], Field(min_length=2, max_length=2)]


class _Closed(BaseModel):
    model_config = ConfigDict(strict=True, extra="ignore")


class _Open(BaseModel):
    model_config = ConfigDict(strict=True, extra="allow")


class Project(_Closed):
    """What was analysed, and when."""

    name: str
    languages: list[str]
    frameworks: list[str]
    description: str
    analyzedAt: str
    gitCommitHash: str


class DomainMeta(_Open):
    """Details of a business domain or flow. Unknown keys are kept."""

    entities: _Omittable[list[str]] = None
    businessRules: _Omittable[list[str]] = None
    crossDomainInteractions: _Omittable[list[str]] = None
    entryPoint: _Omittable[str] = None
    entryType: _Omittable[Literal["http", "cli", "event", "cron", "manual"]] = None


class KnowledgeMeta(_Open):
    """Details of a wiki article. Unknown keys are kept."""

    wikilinks: _Omittable[list[str]] = None
    backlinks: _Omittable[list[str]] = None
    category: _Omittable[str] = None
    content: _Omittable[str] = None


class Node(_Open):
    """A file, a definition or an idea. Unknown keys are kept."""

    id: str
    type: NodeType
    name: str
    filePath: _Omittable[str] = None
    lineRange: _Omittable[_LineRange] = None
    summary: str
    tags: list[str]
    complexity: Complexity
    languageNotes: _Omittable[str] = None
    domainMeta: _Omittable[DomainMeta] = None
    knowledgeMeta: _Omittable[KnowledgeMeta] = None


class Edge(_Closed):
    """A relation that reads "source *type* target"."""

    source: str
    target: str
    type: EdgeType
    direction: Direction
    weight: Annotated[_Number, Field(ge=0, le=1)]
    description: _Omittable[str] = None


class Layer(_Closed):
    """A part of the architecture, and the nodes in it."""

    id: str
    name: str
    description: str
    nodeIds: list[str]


class TourStep(_Closed):
    """One stop of the guided tour."""

    order: _Number
    title: str
    description: str
    nodeIds: list[str]
    languageLesson: _Omittable[str] = None


class KnowledgeGraph(_Closed):
    """A whole graph file. References between its parts are checked by validation, not here."""

    version: str
    kind: _Omittable[GraphKind] = None
    project: Project
    nodes: list[Node]
    edges: list[Edge]
    layers: list[Layer]
    tour: list[TourStep]


class DiffOverlay(_Closed):
    """The nodes that a change touches, and those one edge away."""

    version: _Omittable[str] = None
    baseBranch: _Omittable[str] = None
    generatedAt: _Omittable[str] = None
    changedFiles: _Omittable[list[str]] = None
    changedNodeIds: list[str]
    affectedNodeIds: list[str]
