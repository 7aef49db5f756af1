"""Swift's statements, conditions and patterns."""

from tree_sitter import Node

from ..._facts.expressions import TYPE, UNKNOWN, VALUE, Ref
from ..._lowering.syntax import child_of, children_of, field, operands
from .types import type_in, type_of
from .walker import SwiftWalker


def payload_name(case: str, position: int) -> str:
    """The member of an enum that holds one associated value of one of its cases."""
    return f"{case}.{position}"


def on_statements(walk: SwiftWalker, node: Node) -> Ref:
    """A block has the value of its last statement, which may be a `return`."""
    contents = operands(node)
    with walk.block():
        if len(contents) == 1:
            return walk.visit_as(contents[0], walk.expected_of(node))
        return walk.visit_each(contents)[-1] if contents else UNKNOWN


def on_control_transfer_statement(walk: SwiftWalker, node: Node) -> Ref:
    values = [walk.visit_as(each, walk.frame.returns) for each in operands(node)]
    return values[-1] if values else UNKNOWN


def on_guard_statement(walk: SwiftWalker, node: Node) -> None:
    walk.visit(child_of(node, "statements"))
    _conditions(walk, node)


def on_if_statement(walk: SwiftWalker, node: Node) -> None:
    outer = walk.scope
    with walk.block():
        _conditions(walk, node)
        for each in children_of(node, "else", "statements", "if_statement"):
            if each.type == "else":
                walk.scope = outer
            else:
                walk.visit(each)


on_while_statement = on_if_statement


def _conditions(walk: SwiftWalker, node: Node) -> None:
    """The grammar lays all the clauses out flat, as the statement's own children."""
    clause: list[Node] = []
    depth = 0
    for each in node.children[1:]:
        if each.type in ("{", "else"):
            break
        depth += (each.type == "(") - (each.type == ")")
        if each.type == "," and not depth:
            _condition(walk, clause)
            clause = []
        elif not each.is_extra:
            clause.append(each)
    _condition(walk, clause)


def _condition(walk: SwiftWalker, clause: list[Node]) -> None:
    if not clause or clause[0].type not in ("case", "value_binding_pattern"):
        for each in clause:
            walk.visit(each)
        return
    split = next((n for n, each in enumerate(clause) if each.type == "="), len(clause))
    pattern, given = clause[:split], [each for each in clause[split:] if each.is_named]
    if split == len(clause):  # `if let x` unwraps the `x` that is already there.
        given = [each for each in pattern if each.type == "simple_identifier"]
    value = walk.out.first_of(*[walk.visit(each) for each in given])
    if pattern[-1].type == "type_annotation":
        value = type_in(walk, pattern.pop())
    bind_pattern(walk, pattern, value, clause[-1].end_byte)


def bind_pattern(
    walk: SwiftWalker, nodes: list[Node], value: Ref, at: int = 0, binds: bool = False
) -> None:
    """Bind the names in a pattern, given as its tokens. `binds` is set under `let` or `var`."""
    binds = binds or any(each.type == "value_binding_pattern" for each in nodes)
    kinds = [each.type for each in nodes]
    inner = [each for each in nodes if each.type == "pattern"]
    names = [each for each in nodes[: _index(kinds, "(")] if each.type == "simple_identifier"]
    case = walk.word(names[-1]) if names else "some"
    subject = value
    if "is" in kinds:
        with walk.aside():
            type_of(walk, nodes[-1])
    if "as" in kinds:
        value = type_of(walk, nodes[-1])
    for position, each in enumerate(inner):
        item = value
        if case != "some":
            item = walk.out.member(value, payload_name(case, position), VALUE)
        elif "(" in kinds and len(inner) > 1:
            item = walk.out.item(value, position)
        walk.descend(bind_pattern, walk, each.children, item, at, binds)
    if binds and len(names) == 1 and not inner and "." not in kinds:
        walk.local(names[0], value, at)
    elif names:
        _compared(walk, nodes[: _index(kinds, "(")], subject)
    for each in nodes:
        if each.type.endswith("_expression"):
            walk.visit(each)


def _compared(walk: SwiftWalker, path: list[Node], subject: Ref) -> None:
    """Record the case or the constant that a pattern names, as `.a`, `E.a` or `a`."""
    holder, is_member = subject, False
    with walk.aside():
        for each in path:
            if each.type == "user_type":
                holder = type_of(walk, each)
            elif each.type == "simple_identifier" and is_member:
                holder = walk.member(holder, each, VALUE | TYPE)
            elif each.type == "simple_identifier":
                holder = walk.name(each, VALUE | TYPE)
            is_member |= each.type == "."


def on_for_statement(walk: SwiftWalker, node: Node) -> None:
    collection, item = field(node, "collection"), field(node, "item")
    element = walk.out.member(walk.visit(collection), "_element")
    with walk.block():
        if item is not None:
            bind_pattern(walk, item.children, element, binds=True)
        walk.visit(child_of(node, "where_clause"))
        walk.visit(child_of(node, "statements"))


def on_switch_statement(walk: SwiftWalker, node: Node) -> None:
    subject = walk.visit(field(node, "expr"))
    for entry in children_of(node, "switch_entry"):
        _matched_block(walk, entry, subject)


def on_catch_block(walk: SwiftWalker, node: Node) -> None:
    with walk.block():
        walk.local("error", walk.out.builtin("Error"))
        _matched_block(walk, node, walk.out.builtin("Error"))


def _matched_block(walk: SwiftWalker, node: Node, subject: Ref) -> None:
    with walk.block():
        for each in operands(node):
            if each.type in ("switch_pattern", "pattern"):
                bind_pattern(walk, each.children, subject)
            else:
                walk.visit(each)


def _index(items: list[str], wanted: str) -> int:
    return items.index(wanted) if wanted in items else len(items)
