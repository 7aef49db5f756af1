"""What is named at a line and a column."""

from typing import NamedTuple

from .._index.rows import Node
from .context import Context


class Named(NamedTuple):
    """The name at a position, what it declares, and what it refers to. Any may be empty."""

    name: str
    declared: list[Node]
    used: list[Node]


def named_at(context: Context, path: str, line: int, column: int) -> Named:
    index = context.index

    def covers(at_line: int, start: int, name: str) -> bool:
        return at_line == line and start <= column < start + len(name)

    declared = [
        node
        for node in index.in_files([path]) + index.declared_in([path])
        if any(covers(*at, node.name) for at in index.details(node).names_at)
    ]
    uses = [each for each in index.uses_in(path) if covers(each.line, each.column, each.name)]
    used = sorted(index.find({each.target for each in uses}).values(), key=lambda n: n.place)
    name = next((each.name for each in (*uses, *declared)), "")
    return Named(name, sorted(declared, key=lambda node: node.place), used)


def why_nothing_is_at(context: Context, position: str, name: str) -> str:
    if not context.index.origin.analysis:
        return "The graph file alone has no columns. Run `insight build`."
    if name:
        return f'What "{name}" at {position} refers to could not be resolved.'
    return (
        f"Nothing that the project declares is named at {position}. Columns count characters "
        "from 1. Locals, parameters, modules and names from outside the project are not indexed."
    )
