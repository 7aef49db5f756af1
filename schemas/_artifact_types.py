"""Types of the artifacts that a build's phases hand on, as they are in `intermediate/`.

A batch's graph and the assembled graph are each a `Subgraph`, in `_graph_types.py`.
"""

from typing import NotRequired, TypedDict

from ._graph_types import LayerDict, TourStepDict

SCAN_RESULT = "scan-result.json"


class ScannedFile(TypedDict):
    path: str
    language: str
    sizeLines: int
    fileCategory: str


class NoteDict(TypedDict):
    path: str
    reason: str


class ScanResult(TypedDict):
    """`scan-result.json`."""

    projectName: str
    projectDescription: str
    derivedDescription: NotRequired[str]
    """The scan's own description, kept when a model's takes its place."""
    languages: list[str]
    frameworks: list[str]
    entryPoints: list[str]
    complexity: str
    filteredByIgnore: int
    files: list[ScannedFile]
    importMap: dict[str, list[str]]
    resolvedImports: int
    unresolvedImports: list[NoteDict]
    problems: list[NoteDict]
    application: dict[str, object]
    """As in the build's report."""


def derived_description(scan: ScanResult) -> str:
    """The project's description as the scan found it, before any model's took its place."""
    return scan.get("derivedDescription", scan["projectDescription"])


class BatchNeighbor(TypedDict):
    """A file in another batch that imports a batch's file, or is imported by it."""

    path: str
    batchIndex: int
    symbols: list[str]


class BatchDict(TypedDict):
    batchIndex: int
    batchFiles: list[ScannedFile]
    batchImportData: dict[str, list[str]]
    neighborMap: dict[str, list[BatchNeighbor]]


class BatchesResult(TypedDict):
    """`batches.json`."""

    batches: list[BatchDict]


class AssembleReview(TypedDict):
    """`assemble-review.json`: what merging the batches had to correct."""

    fixedSectionOk: bool
    nodesRecovered: int
    edgesRestored: int
    crossBatchEdgesAdded: int
    typesRemapped: int
    complexityRemapped: int
    notes: list[str]
    remarks: NotRequired[list[str]]
    """A model's."""


class LayersResult(TypedDict):
    """`layers.json`."""

    layers: list[LayerDict]


class TourResult(TypedDict):
    """`tour.json`."""

    steps: list[TourStepDict]


class ReviewStats(TypedDict):
    totalNodes: int
    totalEdges: int
    totalLayers: int
    tourSteps: int
    nodeTypes: dict[str, int]
    edgeTypes: dict[str, int]


class ReviewResult(TypedDict):
    """`review.json`. Issues need repair, and warnings do not."""

    issues: list[str]
    warnings: list[str]
    stats: NotRequired[ReviewStats]
    """Absent in an inline update, whose review is not written."""
    approved: NotRequired[bool]
    """Only in a thorough review."""
    repaired: NotRequired[list[str]]
    """The issues found at first. The other keys then describe the repaired graph."""
    remarks: NotRequired[list[str]]
    """A model's."""


class FileChanges(TypedDict):
    """The paths of two sets of fingerprints, sorted by how far each file changed."""

    newFiles: list[str]
    deletedFiles: list[str]
    structurallyChangedFiles: list[str]
    cosmeticOnlyFiles: list[str]
    unchangedFiles: list[str]
