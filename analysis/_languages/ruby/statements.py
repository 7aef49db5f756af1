"""Ruby's control flow and patterns, and the file as a whole."""

import re

from tree_sitter import Node

from ..._facts.expressions import UNKNOWN, Ref
from ..._facts.model import NONE
from ..._lowering.syntax import comment_text, field, fields
from ..._lowering.syntax import operands_and_errors as operands
from .comments import without_directives
from .definitions import close_class
from .expressions import assign
from .literals import on_array
from .walker import RubyWalker

_TYPE_TESTS = frozenset({"instance_of?", "is_a?", "kind_of?"})
_IS_MAIN = re.compile(rb"__FILE__ == \$|\$(?:0|PROGRAM_NAME) == __FILE__")


def on_root(walk: RubyWalker, node: Node) -> None:
    facts, walk.root = walk.facts, node
    facts.doc = walk.opening_comment(
        node, lambda text: without_directives(comment_text(text)) or None
    )
    facts.is_script = walk.source.startswith(b"#!") or bool(_IS_MAIN.search(walk.source))
    walk.visit_children(node)
    if node.type == "program":
        for opening in walk.openings.values():
            close_class(walk, opening)
        facts.exports = [d.name for d in facts.definitions if d.exported and d.parent == NONE]


def on_body_statement(walk: RubyWalker, node: Node) -> Ref:
    """Statements give the value of the last, or of a `rescue` or `else` clause."""
    last, alternatives = UNKNOWN, []
    for child in node.named_children:
        value = walk.visit(child)
        if child.type in ("rescue", "else"):
            alternatives.append(value)
        elif child.type != "ensure" and not child.is_extra:
            last = value
    return walk.out.either([last, *alternatives])


on_block_body = on_begin = on_parenthesized_statements = on_body_statement


def on_then(walk: RubyWalker, node: Node) -> Ref:
    with walk.branch(node):
        return on_body_statement(walk, node)


on_else = on_do = on_then


def on_if(walk: RubyWalker, node: Node) -> Ref:
    condition, body = field(node, "condition"), field(node, "consequence")
    walk.visit(condition)
    if node.type != "unless":
        _narrow(walk, condition, body)
    return walk.out.either([walk.visit(body), walk.visit(field(node, "alternative"))])


on_elsif = on_unless = on_conditional = on_if


def on_if_modifier(walk: RubyWalker, node: Node) -> Ref:
    condition, body = field(node, "condition"), field(node, "body")
    with walk.branch(node):
        value = walk.visit(body)
    walk.visit(condition)
    if node.type == "if_modifier":
        _narrow(walk, condition, body)
    return value


on_unless_modifier = on_while_modifier = on_until_modifier = on_if_modifier


def _narrow(walk: RubyWalker, test: Node | None, body: Node | None) -> None:
    if test and test.type == "call" and walk.field_text(test, "method") in _TYPE_TESTS:
        _narrow_to(walk, field(test, "receiver"), operands(field(test, "arguments")), body)


def _narrow_to(
    walk: RubyWalker, subject: Node | None, classes: list[Node], body: Node | None
) -> None:
    name = walk.text(subject) if subject and subject.type == "identifier" else ""
    if (
        body is None
        or name not in walk.frame.variables
        or not all(map(walk.constant_path, classes))
    ):
        return
    # `when LIMIT` compares with a value, which says nothing of the subject's class.
    if named := [each for each in classes if not walk.text(each).rpartition("::")[2].isupper()]:
        value = walk.out.either([walk.out.instance(walk.constant(each)) for each in named])
        with walk.nested() as frame:
            walk.scope = frame.variables[name]
            walk.narrow(subject, value, body.start_byte, body.end_byte)


def on_case(walk: RubyWalker, node: Node) -> Ref:
    subject, values = field(node, "value"), []
    walk.visit(subject)
    for clause in operands(node):
        if clause.type in ("when", "in_clause"):
            patterns, body = fields(clause, "pattern"), field(clause, "body")
            for pattern in patterns:
                walk.descend(RubyWalker.visit if clause.type == "when" else _pattern, walk, pattern)
            walk.visit(field(clause, "guard"))
            classes = [p for each in patterns if each.type == "pattern" for p in operands(each)]
            _narrow_to(walk, subject, classes, body)
            values.append(walk.visit(body))
        elif clause.type == "else":
            values.append(walk.visit(clause))
    return walk.out.either(values)


on_case_match = on_case


def on_match_pattern(walk: RubyWalker, node: Node) -> None:
    walk.visit(field(node, "value"))
    if pattern := field(node, "pattern"):
        walk.descend(_pattern, walk, pattern)


on_test_pattern = on_match_pattern


def _pattern(walk: RubyWalker, node: Node) -> Ref:
    """Bind what a pattern captures, and give the type that it matches."""
    parts = operands(node)
    if walk.constant_path(node):
        return walk.out.instance(walk.constant(node))
    if node.type == "identifier" or (node.type == "keyword_pattern" and len(parts) == 1):
        walk.visit_each(parts)  # `in {name:}` may read an attribute.
        walk.bind_variable(parts[0] if parts else node, UNKNOWN, node.end_byte)
    elif node.type == "as_pattern" and len(parts) == 2:
        assign(walk, parts[1], walk.descend(_pattern, walk, parts[0]), node.end_byte)
    elif node.type.endswith("symbol"):
        walk.visit(node)
    elif node.type.endswith("_reference_pattern"):
        walk.visit_children(node)
    else:
        for part in parts:
            walk.descend(_pattern, walk, part)
    return UNKNOWN


def on_rescue(walk: RubyWalker, node: Node) -> Ref:
    classes = walk.visit_each(operands(field(node, "exceptions")))
    caught = walk.out.either([walk.out.instance(each) for each in classes])
    with walk.branch(node):
        for variable in operands(field(node, "variable")):
            assign(walk, variable, caught, variable.end_byte)
        return walk.visit(field(node, "body"))


def on_for(walk: RubyWalker, node: Node) -> None:
    listed = field(node, "value")
    item = walk.out.result_of(walk.out.either(walk.visit_each(operands(listed))), "first")
    assign(walk, field(node, "pattern"), item, (listed or node).end_byte)
    walk.visit(field(node, "body"))


def on_return(walk: RubyWalker, node: Node) -> None:
    for listed in operands(node):
        values = operands(listed)
        value = walk.visit(values[0]) if len(values) == 1 else on_array(walk, listed)
        walk.frame.results.append(value)
