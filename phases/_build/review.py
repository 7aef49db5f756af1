"""Review: check that the layers and the tour fit the graph, and repair them once if not."""

from dataclasses import dataclass

from ...knowledge._index.graph import StoredGraph
from ...schemas._artifact_types import LayersResult, ReviewResult, TourResult, derived_description
from ...schemas._graph_types import GraphDict
from ...schemas._json import Json
from ...schemas._vocabulary import GRAPH_VERSION
from ...storage._artifacts import Artifact
from .._rules.review import repair_graph, without_edges
from .._run import Run
from .._saving import findings, stamped
from .assemble import Assembled
from .scan import Scan


@dataclass(frozen=True)
class Reviewed:
    artifact: Artifact[ReviewResult]
    graph: Json
    """As it is to be saved. Its nodes and edges are still in the store."""


def review(
    run: Run,
    scanned: Scan,
    assembled: Assembled,
    layers: Artifact[LayersResult],
    tour: Artifact[TourResult],
) -> Reviewed:
    scan, prose, thorough = scanned.artifact.content, scanned.prose, run.options.review
    project = {
        "name": scan["projectName"],
        "languages": scan["languages"],
        "frameworks": scan["frameworks"],
        "description": (prose and prose.description) or derived_description(scan),
    }
    stored = assembled.graph
    outline: GraphDict = {
        "version": GRAPH_VERSION,
        "kind": "codebase",
        "project": stamped(run, project),
        "nodes": [],
        "edges": [],
        "layers": layers.content["layers"],
        "tour": tour.content["steps"],
    }

    def make() -> ReviewResult:
        if thorough:
            return findings(_whole(outline, stored), True, stored.tallies.keys())
        warnings = [without_edges(id) for id in stored.unconnected()]
        if not scanned.artifacts.writes:  # An inline update skips the check, for speed.
            return {"issues": [], "warnings": warnings}
        found = findings(_with_listed_nodes(outline, stored))
        nodes, edges = (dict(sorted(each.items())) for each in stored.type_counts())
        found["stats"]["totalNodes"], found["stats"]["nodeTypes"] = sum(nodes.values()), nodes
        found["stats"]["totalEdges"], found["stats"]["edgeTypes"] = sum(edges.values()), edges
        return {**found, "warnings": warnings}

    inputs = [scanned.artifact, assembled.artifact, layers, tour, thorough]
    reviewed = scanned.artifacts.produce("review.json", inputs, make)
    if (
        prose
        and thorough
        and (remarks := prose.second_opinion(_whole(outline, stored), reviewed.content))
    ):
        reviewed = run.artifacts.amend(reviewed, inputs, {"remarks": remarks})
    if "repaired" in reviewed.content:
        outline = repair_graph(_with_listed_nodes(outline, stored))
    return Reviewed(reviewed, {**outline, "nodes": stored.nodes, "edges": stored.edges})


def _with_listed_nodes(outline: GraphDict, stored: StoredGraph) -> GraphDict:
    """A file's nodes and edges are sound as they are made, so only this much can have an issue."""
    listed = (id for group in (*outline["layers"], *outline["tour"]) for id in group["nodeIds"])
    return {**outline, "nodes": stored.nodes_among(listed)}


def _whole(outline: GraphDict, stored: StoredGraph) -> GraphDict:
    return {**outline, "nodes": stored.whole["nodes"], "edges": stored.whole["edges"]}
