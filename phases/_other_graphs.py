"""What the phases of the domain graph and of a wiki's graph have in common.

Their artifacts stay in `intermediate/`, so a run with nothing new to do is cached throughout.
"""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import cast

from ..schemas._artifact_types import ReviewResult
from ..schemas._errors import InsightError
from ..schemas._graph_types import GraphDict, Subgraph
from ..schemas._json import Json
from ..schemas._vocabulary import GRAPH_VERSION
from ..storage._artifacts import Artifact
from ..storage._atomic import write_atomic
from ._prose.annotations import MODEL
from ._prose.paid_work import PaidWork
from ._run import Run
from ._saving import final_graph, findings, stamped


def review(run: Run, assembled: Artifact[Json]) -> Artifact[ReviewResult]:
    """The phase that checks and validates either kind of graph."""

    def make() -> ReviewResult:
        from ..schemas.validation import validate_graph

        graph = _whole(run, assembled)
        found, validated = findings(graph), validate_graph(graph)
        return {**found, "issues": found["issues"] + [i.message for i in validated.issues]}

    return run.artifacts.produce(assembled.name.replace("graph", "review"), [assembled], make)


def save_graph(
    run: Run,
    paid: PaidWork,
    assembled: Artifact[Json],
    reviewed: Artifact[ReviewResult],
    path: Path,
    write: Callable[[GraphDict], str],
) -> Artifact:
    """`write` saves the graph at `path` if it differs from the one there, and gives its digest."""
    graph, report = final_graph(run, _whole(run, assembled), reviewed.content), run.report
    report.nodes, report.edges = len(graph["nodes"]), len(graph["edges"])
    report.node_types = dict(Counter(node["type"] for node in graph["nodes"]))
    report.stale = sum(bool(node.get("stale")) for node in graph["nodes"])
    paid.close()
    digest = write(graph)
    if not (report.saved or run.options.dry_run):
        report.action, report.reason = "SKIP", "nothing in the graph has changed"
    paid.finish(path)
    return Artifact(path.name, digest, cached=not report.saved)


def check_replaceable(run: Run, saved: Json | None, path: Path) -> None:
    """Refuse to replace what may have been paid for, and say why the graph is being made."""
    run.report.reason = "--full was given" if run.options.full else "there is no saved graph"
    if saved is None and (data := run.output.read(path)) and not run.options.dry_run:
        write_atomic(run.output.tmp / path.name, data)
        run.report.notices.append(
            f"{path.name} was not readable JSON, and a copy is in {run.output.tmp.name}/. "
            "The prose and replies in the cache are used again."
        )
    if saved is None or run.options.full:
        return
    if is_ours(saved):
        run.report.reason = "the saved graph was out of date"
        return
    raise InsightError(f"{run.report.graph} was made by another tool. Add --full to replace it.")


def is_ours(saved: Json | None) -> bool:
    """Whether a saved graph is readable, and was not made by another tool."""
    nodes = saved and saved.get("nodes")
    return isinstance(nodes, list) and any(
        isinstance(node, dict) and "summarySource" in node for node in nodes
    )


def saved_prose(run: Run, saved: Json | None) -> Subgraph:
    """The saved graph made safe to read, for the prose that a model has written in it."""
    nodes = saved.get("nodes") if saved and not run.options.no_cache else None
    if isinstance(nodes, list) and any(
        isinstance(node, dict) and (node.get("summarySource") == MODEL or "readBy" in node)
        for node in nodes
    ):
        from ..schemas.validation import validate_graph

        if graph := validate_graph(saved).data:
            return graph
    return {"nodes": [], "edges": []}


def _whole(run: Run, assembled: Artifact[Json]) -> GraphDict:
    graph: Json = {"version": GRAPH_VERSION} | assembled.content
    return cast(GraphDict, graph | {"project": stamped(run, graph["project"])})
