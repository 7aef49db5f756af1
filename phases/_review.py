"""Review: check the whole graph, and repair it once if it has issues."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import cast

from ..schemas._artifact_types import ReviewResult
from ..schemas._graph_types import GraphDict, ProjectDict
from ..schemas._json import JsonView
from ..schemas._vocabulary import GRAPH_VERSION
from ..storage._artifacts import Artifact
from ._patch import PATCHED
from ._preflight import derived_description
from ._rules.review import repair_graph, review_graph
from ._run import Run


def review(run: Run, *parts: Artifact) -> Artifact:
    """`parts` are the scan, the assembled graph, the layers and the tour."""

    def make() -> ReviewResult:
        if is_patched(parts):
            return {"issues": [], "warnings": []}
        paths = [file.path for file in run.inventory.files]
        return findings(whole_graph(run, *parts), run.options.review, paths)

    inputs = [*parts, run.options.review]
    reviewed = run.produce("review.json", inputs, make)
    if not (run.prose and run.options.review):
        return reviewed
    remarks = run.prose.second_opinion(whole_graph(run, *parts), run.load(reviewed))
    return run.amend(reviewed, inputs, {"remarks": remarks}) if remarks else reviewed


def is_patched(parts: Sequence[Artifact]) -> bool:
    """A patch is made only if what it adds needs no repair and holds no absolute path."""
    return any(part.name == PATCHED for part in parts)


def findings(graph: GraphDict, thorough: bool = False, paths: Collection[str] = ()) -> ReviewResult:
    """The review of a graph, or if it has issues, of the graph as it will be once repaired."""
    check = partial(review_graph, thorough=thorough, scanned_paths=paths)
    found = check(graph)
    if not found["issues"]:
        return found
    return {**check(repair_graph(graph)), "repaired": found["issues"]}


def stamped(run: Run, project: JsonView) -> ProjectDict:
    now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    stamps = {"analyzedAt": now, "gitCommitHash": run.checkout.commit}
    return cast(ProjectDict, {**project, **stamps})


def whole_graph(
    run: Run, scanned: Artifact, assembled: Artifact, layers: Artifact, tour: Artifact
) -> GraphDict:
    scan, graph = run.load(scanned), run.load(assembled)
    project = {
        "name": scan["projectName"],
        "languages": scan["languages"],
        "frameworks": scan["frameworks"],
        "description": (run.prose and run.prose.description) or derived_description(scan),
    }
    return {
        "version": GRAPH_VERSION,
        "kind": "codebase",
        "project": stamped(run, project),
        "nodes": graph["nodes"],
        "edges": graph["edges"],
        "layers": run.load(layers)["layers"],
        "tour": run.load(tour)["steps"],
    }
