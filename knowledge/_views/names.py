"""The names in a file's source that can be clicked, and what a click shows."""

from ...schemas._json import Json
from .._answers.parts import Declaration, Use
from .._queries.context import Context
from .._queries.references import references
from .._queries.resolve import resolve

Name = tuple[int, int, str, str]
"""A line, a column, the name that is written there, and the id of what it means."""


def names_in(context: Context, path: str, first: int, last: int) -> list[Name]:
    """Resolved uses and declarations in some lines. A file that has changed has none."""
    index = context.index
    if context.has_changed(path):
        return []
    nodes = index.in_files([path]) + index.declared_in([path])
    found = {
        (line, column): (line, column, node.name, node.id)
        for node in nodes
        if node.first <= last and node.last >= first
        for line, column in index.details(node).names_at
    }
    # Where a name is both, as in `{ total }`, it leads to what is used.
    found |= {
        (each.line, each.column): (each.line, each.column, each.name, each.target)
        for each in index.uses_in(path)
        if each.target
    }
    return sorted(each for each in found.values() if first <= each[0] <= last)


def uses_of_name(context: Context, id: str, limit: int) -> Json:
    """What `insight references` says."""
    node = resolve(context, id)
    found = references(context, node, (), limit)

    def listed(total: int, places: list[Use] | list[Declaration]) -> Json:
        return {"total": total, "items": [_place(each) for each in places]}

    return {
        "name": found.node.name,
        "kind": node.type,
        "summary": found.node.summary,
        "isInMap": node.is_in_graph,
        "declarations": listed(found.declaration_total, found.declarations),
        "uses": listed(found.total, found.results),
        "indirect": listed(found.indirect_total, found.indirect),
        "possible": listed(found.possible_total, found.possible),
        "staleFiles": found.stale_files,
        "notices": found.notices,
    }


def _place(found: Use | Declaration) -> Json:
    role = found.role if isinstance(found, Use) else ""
    return {"path": found.file_path, "line": found.line, "role": role, "text": found.text}
