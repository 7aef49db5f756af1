"""Types of a graph and its parts as they move through the pipeline, where they are plain dicts.

They mirror the pydantic models in `graph.py`, but check nothing at run time. A dict's keys are
written in the order in which they were added, which need not be the order here.
"""

from typing import Literal, NotRequired, TypedDict


class DomainMetaDict(TypedDict, total=False):
    entities: list[str]
    businessRules: list[str]
    crossDomainInteractions: list[str]
    entryPoint: str
    entryType: str
    furtherCalls: int


class KnowledgeMetaDict(TypedDict, total=False):
    wikilinks: list[str]
    backlinks: list[str]
    category: str
    content: str


class NodeExtras(TypedDict, total=False):
    """The keys that a node may lack. Another tool's node can have more."""

    filePath: str
    lineRange: list[int]
    languageNotes: str
    summarySource: str
    """`doc`, `derived` or `model`."""
    # On a node that a model has described.
    stale: bool
    summaryOf: str
    summaryBy: str
    summaryDue: bool
    modelEdges: list[list[str]]
    # In a domain graph.
    domainMeta: DomainMetaDict
    codeNode: str
    fileDigest: str
    # In a wiki's graph.
    knowledgeMeta: KnowledgeMetaDict
    readOf: str
    readBy: str


class NodeDict(NodeExtras):
    id: str
    type: str
    name: str
    summary: str
    tags: list[str]
    complexity: str


class EdgeDict(TypedDict):
    source: str
    target: str
    type: str
    direction: str
    weight: float
    description: NotRequired[str]


class LayerDict(TypedDict):
    id: str
    name: str
    description: str
    nodeIds: list[str]


class TourStepDict(TypedDict):
    order: float
    title: str
    description: str
    nodeIds: list[str]
    languageLesson: NotRequired[str]


class ProjectDict(TypedDict):
    name: str
    languages: list[str]
    frameworks: list[str]
    description: str
    analyzedAt: str
    gitCommitHash: str


class Subgraph(TypedDict):
    """Some nodes and edges: the content of `batch-N.json` and of `assembled-graph.json`."""

    nodes: list[NodeDict]
    edges: list[EdgeDict]


class GraphDict(Subgraph):
    """A whole graph file."""

    version: str
    kind: NotRequired[Literal["codebase", "knowledge"]]
    project: ProjectDict
    layers: list[LayerDict]
    tour: list[TourStepDict]
