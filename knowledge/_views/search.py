"""Search as someone types, search of the whole text, and the chain between two nodes."""

import heapq
from itertools import pairwise

from ...schemas._json import Json
from .._answers.parts import Match
from .._index.rows import Node
from .._queries.context import MAX_SUMMARY_CHARACTERS, Context, clipped
from .._queries.filters import Filter
from .._queries.names import by_names
from .._queries.neighbours import CALLING
from .._queries.path import connect
from .._queries.resolve import resolve
from .._queries.search import search
from .graph import LoadedGraph
from .labels import reference_to

SUGGESTIONS = 12
MAX_STEPS = 60
_RUNNING = CALLING | {"is overridden by", "reads_from", "writes_to"}


def suggest(context: Context, graph: LoadedGraph, text: str) -> Json:
    """List matches for partly typed text: names that contain it, then those of its words."""
    typed = text.strip().lower()
    if not typed:
        return {"results": []}

    def closeness(node: Node) -> tuple[object, ...]:
        name = node.name.lower()
        return (
            node.purpose != "source" and name != typed,
            typed not in (name, node.qualified.lower()),
            not name.lstrip("_").startswith(typed.lstrip("_")),
            node.purpose != "source",
            -round(graph.item_of[node.key].weight, 3),
            node.id,
        )

    holding = (node for name, node in graph.lowered_names if typed in name)
    found = heapq.nsmallest(SUGGESTIONS, holding, key=closeness)
    in_source = [node for node in found if node.purpose == "source"]
    if len(in_source) < SUGGESTIONS:
        by_words = [node for node, _ in by_names(context, text, SUGGESTIONS)[0]]
        found = [*(in_source or found[: SUGGESTIONS // 2]), *by_words, *found]
    distinct = list({node.id: node for node in found}.values())[:SUGGESTIONS]
    return {"results": [_described(node) for node in distinct]}


def matches_for(context: Context, graph: LoadedGraph, text: str, limit: int) -> Json:
    """What `insight search` finds. For a bug report, that is what `insight locate` does."""
    found = search(context, text, Filter(context), limit)

    def shown(match: Match) -> Json:
        path = match.file_path or ""
        # A field or a constant is not in the map, so its file stands for it.
        item = graph.find(match.id) or graph.files[path]
        return {
            "id": item.id,
            "kind": match.type,
            "name": match.name,
            "path": path,
            "summary": match.summary,
            "why": match.why,
            "line": match.line or (None if item.id == match.id else (match.line_range or [1])[0]),
            "text": match.text,
            "provenance": match.provenance,
        }

    return {
        "total": found.total,
        "items": [shown(each) for each in found.results],
        "isWeak": found.weak,
        "staleFiles": found.stale_files,
        "notices": found.notices,
    }


def chain_between(context: Context, graph: LoadedGraph, source: str, target: str) -> Json:
    found = connect(context, resolve(context, source), resolve(context, target), MAX_STEPS)
    nodes = [node for each in found.nodes if (node := graph.item(each.id).node)]
    steps = []
    for (here, there), step in zip(pairwise(found.nodes), found.steps, strict=True):
        start, end = (here, there) if step.source == here.name else (there, here)
        at = f"{step.file_path}:{step.line}" if step.line else ""
        # What a framework runs of a class is its methods.
        is_entered = bool(steps) and step.relation == "contains" and start.type == "class"
        runs = step.relation in _RUNNING or (is_entered and found.direction != "mixed")
        steps.append(
            {"source": start.id, "target": end.id, "type": step.relation, "at": at, "runs": runs}
        )
    return {
        "direction": found.direction,
        "total": found.total,
        "nodes": [_described(n) | {"tint": graph.tint_of(graph.item_of[n.key])} for n in nodes],
        "steps": steps,
    }


def _described(node: Node) -> Json:
    return {**reference_to(node), "summary": clipped(node.summary, MAX_SUMMARY_CHARACTERS)}
