"""Python's control flow."""

from tree_sitter import Node

from ..._lowering.syntax import field, first_line, last_operand
from ..._lowering.syntax import operands_and_errors as operands
from .annotations import annotation
from .expressions import on_parenthesized_expression
from .variables import assign, may_narrow, narrow, narrow_to
from .walker import PythonWalker

_JUMPS = frozenset({"return_statement", "raise_statement", "continue_statement", "break_statement"})

on_block = PythonWalker.visit_branch


def on_return_statement(walk: PythonWalker, node: Node) -> None:
    value = on_parenthesized_expression(walk, node)
    walk.frame.results.append(walk.mention(value, node, first_line(node)))


def on_assert_statement(walk: PythonWalker, node: Node) -> None:
    walk.visit_children(node)
    narrow(walk, node.named_children[0], True, node.end_byte, walk.branch_end)


def on_if_statement(walk: PythonWalker, node: Node) -> None:
    condition, body = field(node, "condition"), field(node, "consequence") or field(node, "body")
    if walk.scope == 0 and walk.text(condition).replace("'", '"') == '__name__ == "__main__"':
        walk.facts.is_script = True
    walk.visit_children(node)
    if body is None or not may_narrow(walk, condition):
        return
    narrow(walk, condition, True, body.start_byte, body.end_byte)
    leaves = node.type == "if_statement" and (last := last_operand(body)) and last.type in _JUMPS
    narrow(walk, condition, False, body.end_byte, walk.branch_end if leaves else node.end_byte)


on_elif_clause = on_while_statement = on_if_statement


def on_for_statement(walk: PythonWalker, node: Node) -> None:
    target, iterable, *blocks = operands(node)
    element = walk.loop_value(iterable, walk.starts_with(node, b"async"))
    assign(walk, target, element, iterable.end_byte)
    walk.visit_each(blocks)


def on_with_statement(walk: PythonWalker, node: Node) -> None:
    enter = "__aenter__" if walk.starts_with(node, b"async") else "__enter__"
    for part in operands(node):
        if part.type != "with_clause":
            walk.visit_children(part)  # The body always runs, so it is no branch.
            continue
        for item in operands(part):
            while item.type in ("with_item", "parenthesized_expression") and operands(item):
                item = operands(item)[0]
            if item.type == "as_pattern":
                entered = walk.out.result_of(walk.visit(item.named_children[0]), enter)
                assign(walk, item.named_children[-1], entered, item.end_byte)
            else:
                walk.visit(item)


def on_except_clause(walk: PythonWalker, node: Node) -> None:
    with walk.branch(node):
        for part in operands(node):
            if part.type == "as_pattern":
                caught = annotation(walk, part.named_children[0])
                assign(walk, part.named_children[-1], caught, part.end_byte)
            else:
                walk.visit(part)


def on_match_statement(walk: PythonWalker, node: Node) -> None:
    *subjects, body = operands(node)
    walk.visit_each(subjects)
    for case in operands(body):
        with walk.branch(case):
            for part in operands(case):
                if (matched := walk.visit(part)) and len(subjects) == 1:
                    narrow_to(walk, subjects[0], matched, part.end_byte, case.end_byte)
