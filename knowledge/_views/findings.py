"""The overlays of what `hotspots`, `unused` and `check` find."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field

from ...schemas._errors import InsightError
from ...schemas._json import Json
from .._answers.parts import Symbol
from .._queries.context import DEFAULT_LIMIT, Context
from .graph import LoadedGraph
from .marks import Marks, marked_in, marks_of
from .responses import Label, Row


@dataclass(frozen=True)
class Findings:
    rows: list[Row] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    problem: str = ""
    """Why the question could not be asked, such as a bad rule."""

    def marks(self, graph: LoadedGraph) -> Marks:
        return marks_of(graph, self.rows)


def find(context: Context, overlay: str) -> Findings:
    if overlay not in _FINDERS:
        raise InsightError(f"The overlay must be one of: {', '.join(_FINDERS)}.")
    try:
        return _FINDERS[overlay](context)
    except InsightError as error:
        return Findings(problem=str(error))


def findings_in(graph: LoadedGraph, id: str, findings: Findings, limit: int) -> Json:
    rows = marked_in(graph.item(id), findings.marks(graph))
    return {
        "total": len(rows),
        "items": rows[:limit],
        "notices": findings.notices,
        "problem": findings.problem,
    }


def _hotspots(context: Context) -> Findings:
    """The hottest files only, since every file that has ever changed has a score."""
    from .._queries.hotspots import hotspots

    found = hotspots(context, (), None, DEFAULT_LIMIT)
    rows = [
        _row(
            each,
            f"score {each.score:.0f}: commits {each.commits:,}, complexity {each.complexity:,}, "
            f"dependants {each.dependants:,}",
        )
        for each in found.results
    ]
    return Findings(rows, found.notices)


def _unused(context: Context) -> Findings:
    from .._queries.unused import unused

    found = unused(context, (), False, sys.maxsize)
    rows = [_row(each, f"{each.confidence}: {each.reason}") for each in found.results]
    return Findings(rows, found.notices)


def _violations(context: Context) -> Findings:
    from .._queries.check import check

    found, files = check(context, True, sys.maxsize), context.index.file_nodes
    rows = [
        Row(
            **Label(id=file.id, kind=file.type, name=file.path, path=file.path),
            summary=f"{each.rule}: {each.message}",
            at=f"{each.file_path}:{each.line}",
        )
        for each in found.violations
        for file in [files[each.file_path]]
    ]
    excused = [f"In the baseline, and not marked: {found.baseline_total:,}."]
    return Findings(rows, found.notices + excused * bool(found.baseline_total))


def _row(found: Symbol, summary: str) -> Row:
    path = found.file_path or ""
    at = f"{path}:{found.line_range[0]}" if found.line_range and found.name != path else ""
    return Row(id=found.id, kind=found.type, name=found.name, path=path, summary=summary, at=at)


_FINDERS: dict[str, Callable[[Context], Findings]] = {
    "hotspots": _hotspots,
    "unused": _unused,
    "violations": _violations,
}
