"""Review: check the whole graph, and repair it once if it has issues."""

from collections.abc import Sequence
from datetime import UTC, datetime

from ..schemas._json import Json
from ..schemas._vocabulary import GRAPH_VERSION
from ..storage._artifacts import Artifact
from ._patch import PATCHED
from ._preflight import derived_description
from ._rules.review import repair_graph, review_graph
from ._run import Run


def review(run: Run, *parts: Artifact) -> Artifact:
    """`parts` are the scan, the assembled graph, the layers and the tour."""
    paths = [file.path for file in run.inventory.files]

    def check(graph: Json) -> Json:
        return review_graph(graph, thorough=run.options.review, scanned_paths=paths)

    def make() -> Json:
        if is_patched(parts):
            return {"issues": [], "warnings": []}
        graph = whole_graph(run, *parts)
        found = check(graph)
        return (
            check(repair_graph(graph)) | {"repaired": found["issues"]} if found["issues"] else found
        )

    inputs = [*parts, run.options.review]
    reviewed = run.produce("review.json", inputs, make)
    if not (run.prose and run.options.review):
        return reviewed
    remarks = run.prose.second_opinion(whole_graph(run, *parts), run.load(reviewed))
    return run.amend(reviewed, inputs, {"remarks": remarks}) if remarks else reviewed


def is_patched(parts: Sequence[Artifact]) -> bool:
    """A patch is made only if what it adds needs no repair and holds no absolute path."""
    return any(part.name == PATCHED for part in parts)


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
            "description": (run.prose and run.prose.description) or derived_description(scan),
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
