"""Every use of a name, and the declaration that a use names."""

from collections.abc import Collection, Iterable, Iterator
from typing import get_args

from ...schemas._errors import InsightError
from .._answers.answers import Definitions, References
from .._answers.parts import Declaration, Role, Use
from .._index.rows import Link, Node
from .._index.uses import Occurrence
from .application import unsure_links
from .context import MAX_NAME_CHARACTERS, Context, clipped, symbol
from .dispatch import override_family
from .excerpts import MAX_LINE_CHARACTERS
from .positions import named_at, why_nothing_is_at
from .resolve import position_in
from .uses import possible_uses, same_family

_LINK_ROLES = {
    "calls": "call",
    "constructs": "call",
    "may request": "call",
    "publishes": "call",
    "reads_from": "read",
    "writes_to": "write",
    "configures": "write",
    "defines_schema": "type",
    "imports": "import",
    "inherits": "inherit",
    "implements": "inherit",
}
_NOT_USES = frozenset({"contains", "exports", "overrides", "tested_by"})
_CHARACTERS_BEFORE = 60


def references(
    context: Context, node: Node, roles: Collection[str], limit: int | None
) -> References:
    if unknown := sorted(set(roles) - set(get_args(Role))):
        raise InsightError(f'"{unknown[0]}" is not a role. Give {", ".join(get_args(Role))}.')
    index = context.index
    relatives = {
        each.id: each for each in _merged_with(context, node) + override_family(context, node)
    }
    direct = index.uses_of([node.id])
    places = {each[:3] for each in direct}
    indirect = [each for each in index.uses_of(relatives) if each[:3] not in places]
    unnamed = _unnamed_uses(context, node, {each.source for each in direct})
    # A file, a table or a route has no name in code, so its links are all the uses that it has.
    (indirect if index.details(node).names_at else direct).extend(unnamed)
    direct, indirect, possible = (
        _in_order(context, (each for each in found if not roles or each.role in roles))
        for found in (
            direct,
            indirect,
            [*possible_uses(context, node), *_unsure_uses(context, node)],
        )
    )
    declared = list(_declarations(context, [node, *_constructors(context, node)]))
    declared += _declarations(context, relatives.values())
    if not index.origin.analysis:
        context.notices.append("The graph file does not hold uses of names, so none is listed.")

    def make(most: int) -> References:
        fewer = most if limit else max(1, most // 3)
        return References(
            node=symbol(node),
            roles=sorted(set(roles)),
            declaration_total=len(declared),
            declarations=[_declaration(context, *each) for each in declared[:fewer]],
            total=len(direct),
            results=_shown(context, direct[:most], {}),
            indirect_total=len(indirect),
            indirect=_shown(context, indirect[:fewer], relatives),
            possible_total=len(possible),
            possible=_shown(context, possible[:fewer], {}),
        )

    return context.bounded(make, limit, usual=40)


def definition(context: Context, position: str, limit: int | None) -> Definitions:
    if not (found := position_in(context, position)):
        shown = clipped(position, MAX_NAME_CHARACTERS)
        raise InsightError(f"Give a position as path:line:column, not {shown!r}.")
    index, (path, line, column) = context.index, found
    name, declared, used = named_at(context, path, line, column)
    results, possible = list(_declarations(context, used or declared)), []
    if not results:
        context.notices.append(why_nothing_is_at(context, f"{path}:{line}:{column}", name))
        namesakes = index.named(name) + index.declared_named(name)
        fitting = (n for n in namesakes if n.name == name and same_family(n.path, path))
        possible = list(_declarations(context, sorted(fitting, key=lambda each: each.place)))
    return context.bounded(
        lambda most: Definitions(
            file_path=path,
            line=line,
            column=column,
            name=name,
            total=len(results),
            results=[_declaration(context, *each) for each in results[:most]],
            possible_total=len(possible),
            possible=[_declaration(context, *each) for each in possible[:most]],
        ),
        limit,
    )


def _unnamed_uses(context: Context, node: Node, naming: set[str]) -> Iterator[Occurrence]:
    """Links from code that does not name the node, as a call of a class runs its constructor."""
    links: list[Link] = [e for e in context.index.links_to([node.key]) if e.kind not in _NOT_USES]
    sources = context.index.nodes(each.source for each in links)
    for link in links:
        source, role = sources[link.source].id, _role(link, node)
        for line in set(link.lines) if source not in naming or link.kind == "constructs" else ():
            yield Occurrence(link.path, line, 1, "", role, source, node.id)


def _unsure_uses(context: Context, node: Node) -> Iterator[Occurrence]:
    links = unsure_links(context, [node])
    sources = context.index.nodes(each.source for each in links)
    for link in links:
        source, role = sources[link.source].id, _role(link, node)
        yield from (Occurrence(link.path, line, 1, "", role, source, "") for line in link.lines)


def _role(link: Link, target: Node) -> str:
    is_variable = target.type == "config" and not target.is_file
    return _LINK_ROLES.get(link.kind, "read" if is_variable else "value")


def _merged_with(context: Context, node: Node) -> list[Node]:
    """What else has its qualified name in its file, as a type and a value may in TypeScript."""
    index = context.index
    found = [
        each
        for each in index.named(node.name) + index.declared_named(node.name)
        if (each.path, each.qualified) == (node.path, node.qualified) and each.id != node.id
    ]
    return sorted(found, key=lambda each: each.place)


def _constructors(context: Context, node: Node) -> list[Node]:
    """The members that bear a class's own name, and so must be renamed with it."""
    index = context.index
    members = index.nodes(each.target for each in index.links_from([node.key], "contains"))
    found = (each for each in members.values() if node.type == "class" and each.name == node.name)
    return sorted(found, key=lambda each: each.place)


def _in_order(context: Context, uses: Iterable[Occurrence]) -> list[Occurrence]:
    """Source first, and each place once."""
    purposes = context.index.purposes
    distinct = {(each[:3], each.role): each for each in sorted(uses, reverse=True)}
    return sorted(distinct.values(), key=lambda each: (purposes[each.path] != "source", each))


def _shown(context: Context, uses: list[Occurrence], relatives: dict[str, Node]) -> list[Use]:
    sources = context.index.find({each.source for each in uses})
    return [
        Use(
            file_path=each.path,
            line=each.line,
            column=each.column,
            role=each.role,
            id=each.source,
            name=clipped(sources[each.source].qualified, MAX_NAME_CHARACTERS),
            text=_text(context, each.path, each.line, each.column),
            through=relatives[each.target].qualified if each.target in relatives else "",
        )
        for each in uses
    ]


def _declarations(context: Context, nodes: Iterable[Node]) -> Iterator[tuple[Node, int, int]]:
    for node in nodes:
        for line, column in context.index.details(node).names_at or [(node.first or 1, 1)]:
            yield node, line, column


def _declaration(context: Context, node: Node, line: int, column: int) -> Declaration:
    text = _text(context, node.path, line, column)
    return symbol(node, Declaration, brief=True, line=line, column=column, text=text)


def _text(context: Context, path: str, line: int, column: int) -> str:
    """A line without its secrets, or of a long one the part around a column."""
    text = "".join(context.lines(path)[line - 1 : line])
    if len(text.strip()) > MAX_LINE_CHARACTERS and column > 2 * _CHARACTERS_BEFORE:
        text = f"…{text[column - _CHARACTERS_BEFORE :]}"
    return clipped(text.strip(), MAX_LINE_CHARACTERS)
