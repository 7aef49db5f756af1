"""Review: check the whole graph, and repair it once if it has issues."""

from datetime import UTC, datetime

from ..schemas._json import Json
from ..schemas._vocabulary import GRAPH_VERSION
from ..storage._artifacts import Artifact
from ._rules.review import repair_graph, review_graph
from ._run import Run


def review(run: Run, *parts: Artifact) -> Artifact:
    """`parts` are the scan, the assembled graph, the layers and the tour."""
    paths = [file.path for file in run.inventory.files]

    def check(graph: Json) -> Json:
        return review_graph(graph, thorough=run.options.review, scanned_paths=paths)

    def make() -> Json:
        graph = whole_graph(run, *parts)
        found = check(graph)
        return (
            check(repair_graph(graph)) | {"repaired": found["issues"]} if found["issues"] else found
        )

    return run.produce("review.json", [*parts, run.options.review], make)


def whole_graph(
    run: Run, scanned: Artifact, assembled: Artifact, layers: Artifact, tour: Artifact
) -> Json:
    scan, graph = run.load(scanned), run.load(assembled)
    return {
        "version": GRAPH_VERSION,
        "kind": "codebase",
        "project": {
            "name": scan["projectName"],
            "languages": scan["languages"],
            "frameworks": scan["frameworks"],
            "description": scan["projectDescription"],
            "analyzedAt": datetime.now(UTC)
            .isoformat(timespec="milliseconds")
            .replace("+00:00", "Z"),
            "gitCommitHash": run.checkout.commit,
        },
        "nodes": graph["nodes"],
        "edges": graph["edges"],
        "layers": run.load(layers)["layers"],
        "tour": run.load(tour)["steps"],
    }
