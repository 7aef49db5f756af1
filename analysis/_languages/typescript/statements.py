"""Blocks and control flow."""

from tree_sitter import Node

from ..._facts.expressions import UNKNOWN
from ..._lowering.syntax import child_of, field, first_operand, last_operand
from .narrowing import narrow, narrow_by_guard
from .patterns import bind_pattern
from .syntax import called_name
from .variables import assigner, declarer
from .walker import ELEMENT, Hint, ScriptWalker

_JUMPS = frozenset({"return_statement", "throw_statement", "continue_statement", "break_statement"})
_IS_MAIN = frozenset({"(require.main === module)", "(!module.parent)", "(import.meta.main)"})
# Any call might assert a type, but a scope for each would cost more than it finds.
_ASSERTIONS = ("assert", "ensure")


def on_statement_block(walk: ScriptWalker, node: Node) -> None:
    with walk.block():
        walk.visit_branch(node)


on_for_statement = on_switch_body = on_statement_block


def on_switch_case(walk: ScriptWalker, node: Node) -> None:
    with walk.branch(node):
        walk.visit_children(node)


on_switch_default = on_switch_case


def on_expression_statement(walk: ScriptWalker, node: Node) -> None:
    inner = first_operand(node)
    if inner is not None and inner.type == "assignment_expression":
        walk.visit_with(inner, Hint(whole=node))
        return
    walk.visit(inner)
    if inner and walk.typed and walk.text(called_name(inner)).startswith(_ASSERTIONS):
        narrow_by_guard(walk, inner, "@asserted")


def on_for_in_statement(walk: ScriptWalker, node: Node) -> None:
    iterated = walk.visit(right := field(node, "right"))
    over_values = walk.field_text(node, "operator") == "of"
    element = walk.out.member(iterated, ELEMENT) if over_values else UNKNOWN
    if child_of(node, "await"):
        element = walk.awaited(element)
    keyword, at = walk.field_text(node, "kind"), (right or node).end_byte
    with walk.block():
        bind = declarer(walk, keyword, at) if keyword else assigner(walk, at)
        bind_pattern(walk, field(node, "left"), element, bind)
        _branch(walk, field(node, "body"))


def on_catch_clause(walk: ScriptWalker, node: Node) -> None:
    with walk.block():
        bind_pattern(walk, field(node, "parameter"), UNKNOWN, declarer(walk, "const", 0))
        walk.visit(field(node, "body"))


def on_if_statement(walk: ScriptWalker, node: Node) -> None:
    after, all_leave = walk.scope, True
    link: Node | None = node
    # A ladder of `else if` nests in the tree, and is walked without recursion.
    while link is not None and link.type == "if_statement":
        condition, body = field(link, "condition"), field(link, "consequence")
        walk.visit(condition)
        if walk.frame.block == 0 and walk.text(condition) in _IS_MAIN:
            walk.facts.is_script = True
        _branch(walk, body, condition)
        link, all_leave = first_operand(field(link, "alternative")), all_leave and _leaves(body)
        if link or all_leave:
            narrow(walk, condition, False)
        after = walk.scope if all_leave else after
    _branch(walk, link)
    walk.scope = after


def on_while_statement(walk: ScriptWalker, node: Node) -> None:
    walk.visit(condition := field(node, "condition"))
    _branch(walk, field(node, "body"), condition)


def _branch(walk: ScriptWalker, body: Node | None, condition: Node | None = None) -> None:
    """Visit code that may not run, and runs only when the condition holds."""
    if body is not None:
        with walk.branch(body):
            narrow(walk, condition, True)
            walk.visit(body)


def _leaves(body: Node | None) -> bool:
    last = last_operand(body) if body and body.type == "statement_block" else body
    return last is not None and last.type in _JUMPS
