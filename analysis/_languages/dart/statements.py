"""Dart's local variables, control flow and patterns."""

from tree_sitter import Node

from ..._facts.expressions import UNKNOWN, Ref
from ..._lowering.narrowing import CONNECTIVES, Connective, implied_tests
from ..._lowering.syntax import child_of, children_of, field, last_operand, operands
from .types import declared_type, type_terms
from .walker import TYPES, DartWalker, Term, terms, terms_in

_CONNECTIVES = CONNECTIVES | {
    "logical_and_expression": Connective.AND,
    "logical_or_expression": Connective.OR,
}
_EXITS = ("return_statement", "break_statement", "continue_statement", "throw_expression")


def initial_value(walk: DartWalker, node: Node, declared: Ref) -> Ref:
    """The type of the variable in `name = value`, whose value is visited."""
    children = node.children
    start = next((n for n, each in enumerate(children) if each.type == "="), len(children))
    written = next(iter(terms(children[start:])), None)
    value = walk.mention(walk.value(written, declared), node)
    return declared or value


def on_initialized_variable_definition(walk: DartWalker, node: Node) -> None:
    declared, is_typed = declared_type(walk, node), bool(type_terms(node))
    for each in (node, *children_of(node, "initialized_identifier")):
        value = initial_value(walk, each, declared)
        walk.local(child_of(each, "identifier"), declared if is_typed else value, each.start_byte)


def _connective(node: Node) -> Connective | None:
    is_not = node.type == "unary_expression" and (node.text or b"").startswith(b"!")
    return Connective.NOT if is_not else _CONNECTIVES.get(node.type)


def _promote(walk: DartWalker, condition: Node, holds: bool, at: int, until: int) -> None:
    """Give variables the types that a condition has shown them to have."""
    for test, outcome in implied_tests(condition, holds, _connective):
        parts = operands(test)
        if test.type == "type_test_expression" and len(parts) == 2:
            is_negated = walk.text(child_of(parts[1], "is_operator")).endswith("!")
            if parts[0].type == "identifier" and outcome != is_negated:
                walk.narrow(parts[0], declared_type(walk, parts[1]), at, until)


def on_logical_and_expression(walk: DartWalker, node: Node) -> Ref:
    for term in terms_in(node):
        walk.value(term)
        holds = node.type == "logical_and_expression"
        _promote(walk, term[0], holds, term[-1].end_byte, node.end_byte)
    return walk.out.builtin("bool")


on_logical_or_expression = on_logical_and_expression


def _exits(node: Node | None) -> bool:
    while node and node.type in ("block", "expression_statement"):
        node = last_operand(node)
    return node is not None and node.type in _EXITS


def on_if_statement(walk: DartWalker, node: Node) -> Ref:
    """`if`, as a statement or in a collection, and `a ? b : c`."""
    if not (parts := terms_in(node)):
        return UNKNOWN
    condition, then, otherwise = parts[0], field(node, "consequence"), field(node, "alternative")
    with walk.block() as frame:
        frame.subject = walk.value(condition)
        if then:
            end = otherwise.start_byte if otherwise else node.end_byte
            _promote(walk, condition[0], True, then.start_byte, end - 1)
        if otherwise:
            _promote(walk, condition[0], False, otherwise.start_byte, node.end_byte)
        values = [walk.value(each, walk.expected_of(node)) for each in parts[1:]]
    if _exits(then) and node.parent:
        _promote(walk, condition[0], False, node.end_byte, node.parent.end_byte)
    return walk.out.first_of(*values) if values else UNKNOWN


on_if_element = on_conditional_expression = on_if_statement


def on_for_statement(walk: DartWalker, node: Node) -> Ref:
    with walk.block():
        return walk.last_value(node)


on_for_element = on_for_statement


def on_for_loop_parts(walk: DartWalker, node: Node) -> None:
    if not child_of(node, "in") or not (parts := terms_in(node)):
        walk.visit_children(node)
        return
    element = walk.out.member(walk.value(parts[-1]), "_element")
    if name := field(node, "name"):
        walk.local(name, declared_type(walk, node) if type_terms(node) else element, node.end_byte)
    else:
        _match(walk, parts[:-1], element, is_declaring=True)


def on_try_statement(walk: DartWalker, node: Node) -> None:
    caught, names = UNKNOWN, []
    for term in terms_in(node):
        if term[0].type in TYPES:
            caught = walk.value(term)
        elif term[0].type == "catch_clause":
            names = operands(child_of(term[0], "catch_parameters"))
        else:
            with walk.block():
                for position, name in enumerate(names):
                    walk.local(name, UNKNOWN if position else caught)
                walk.value(term)
            caught, names = UNKNOWN, []


def on_switch_statement(walk: DartWalker, node: Node) -> Ref:
    with walk.nested() as frame:
        frame.subject = walk.visit(condition := field(node, "condition"))
        cases = [walk.visit(each) for each in operands(node) if each != condition]
    return walk.out.first_of(*cases) if cases else UNKNOWN


on_switch_expression = on_switch_statement
on_switch_statement_case = on_switch_expression_case = on_for_statement


def _match(walk: DartWalker, patterns: list[Term], subject: Ref, is_declaring: bool) -> None:
    with walk.nested() as frame:
        frame.subject, frame.is_declaring = subject, is_declaring
        for each in patterns:
            walk.value(each)


def on_pattern_variable_declaration(walk: DartWalker, node: Node) -> None:
    if parts := terms_in(node):
        _match(walk, parts[:-1], walk.value(parts[-1]), is_declaring=True)


def on_variable_pattern(walk: DartWalker, node: Node) -> None:
    value = declared_type(walk, node) if type_terms(node) else walk.frame.subject
    walk.local(child_of(node, "identifier"), value, node.start_byte)


def on_constant_pattern(walk: DartWalker, node: Node) -> None:
    if walk.frame.is_declaring:
        on_variable_pattern(walk, node)
    else:
        walk.visit_children(node)


def on_qualified(walk: DartWalker, node: Node) -> Ref:
    first, *others = operands(node) or [node]
    value = walk.name(first)
    for each in others:
        value = walk.member(value, each)
    return value


def on_object_pattern(walk: DartWalker, node: Node) -> None:
    owner, label = declared_type(walk, node), None
    for term in terms_in(node):
        if term[0].type == "identifier":
            label = term[0]
        elif term[0].type not in TYPES:
            name = walk.text(child_of(term[0], "identifier"))
            subject = walk.member(owner, label or name)
            _match(walk, [term], subject, walk.frame.is_declaring)
            label = None


def on_record_pattern(walk: DartWalker, node: Node) -> None:
    is_positional = not child_of(node, ":")
    for position, term in enumerate(terms_in(node)):
        if term[0].type != "identifier":
            subject = walk.out.item(walk.frame.subject, position) if is_positional else UNKNOWN
            _match(walk, [term], subject, walk.frame.is_declaring)


def on_list_pattern(walk: DartWalker, node: Node) -> None:
    element = walk.out.member(walk.frame.subject, "_element")
    _match(walk, terms_in(node), element, walk.frame.is_declaring)


def on_map_pattern(walk: DartWalker, node: Node) -> None:
    _match(walk, terms_in(node), UNKNOWN, walk.frame.is_declaring)


on_rest_pattern = on_cast_pattern = on_map_pattern
on_block = DartWalker.visit_block
on_break_statement = on_continue_statement = DartWalker.skip
