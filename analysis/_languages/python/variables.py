"""What gives a Python variable its value: assignments, patterns and `isinstance`."""

from functools import reduce

from tree_sitter import Node

from ..._facts.expressions import (
    ANY,
    TYPE,
    UNKNOWN,
    VALUE,
    Alias,
    Defined,
    Name,
    Ref,
    Text,
    Without,
)
from ..._facts.model import ASSIGNED, END, NONE
from ..._facts.uses import Role
from ..._lowering.narrowing import implied_tests
from ..._lowering.syntax import field, first_line, first_operand
from ..._lowering.syntax import operands_and_errors as operands
from .annotations import annotation, type_parameters, with_metadata
from .declarations import declaration_of
from .modules import note_listed
from .walker import PythonWalker

STARRED = frozenset({"list_splat", "dictionary_splat", "list_splat_pattern"})
_EMPTY = frozenset({"[]", "{}", "()", "list()", "dict()", "set()", "deque()"})
_UNPACKING = frozenset({"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list"})


def assign(
    walk: PythonWalker,
    target: Node,
    value: Ref,
    at: int,
    declared: bool = False,
    statement: Node | None = None,
) -> None:
    """Bind every name and attribute in the target of an assignment, from the byte `at`."""
    out, kind = walk.out, target.type
    if kind == "identifier":
        walk.bind_name(target, value, at, ANY, declared, declaration_of(walk, target, statement))
    elif kind == "attribute":
        parts = target.named_children
        frame, name = walk.frame, parts[-1]
        walk.member(walk.visit(parts[0]), name)
        walk.mark(name, Role.WRITE)
        if frame.receiver and walk.text(parts[0]) == frame.receiver:
            # Any method may run last, so no assignment to an attribute hides another.
            binding = walk.bind_in(frame.attributes, name, value, at, at, ANY, declared, ASSIGNED)
            if frame.attributes == walk.definitions[frame.owner].members:
                frame.assigned.append((walk.definition, statement or target, name, binding))
    elif kind in _UNPACKING:
        element, parts, behind_star = walk.element(value), operands(target), 0
        for position, part in enumerate(parts):
            behind_star = len(parts) if part.type in STARRED else behind_star
            item = out.first_of(out.item(value, position - behind_star), element)
            walk.descend(assign, walk, part, item, at, False, statement)
    elif kind in STARRED or kind in ("parenthesized_expression", "as_pattern_target"):
        for part in operands(target):
            walk.descend(
                assign, walk, part, UNKNOWN if kind in STARRED else value, at, False, statement
            )
    elif kind == "subscript":
        table, *keys = walk.visit_each(operands(target))
        if keys and isinstance(entry := walk.facts.expressions[keys[0]], Text) and not entry.parts:
            out.store(out.member(table, entry.pieces[0]), value, first_line(target))
    else:
        walk.visit_children(target)


def on_assignment(walk: PythonWalker, node: Node) -> Ref:
    target, type_, right = node.named_children[0], field(node, "type"), field(node, "right")
    name = walk.text(target) if target.type == "identifier" else ""
    is_alias = name and right and _is_alias(walk, name, type_, right)
    aliased, metadata = with_metadata(walk, right) if is_alias else (UNKNOWN, [])
    value = walk.out.collection(UNKNOWN, metadata) if metadata else walk.visit(right)
    at, in_class = node.end_byte, walk.frame.members != NONE
    if name == "__all__" and right:
        note_listed(walk, right)
    if is_alias:
        annotation(walk, type_)
        # `LIMIT = sizes[0]` has the shape of an alias too, but not the name of one.
        kind = None if name.isupper() and not type_ else "type_alias"
        declaration = declaration_of(walk, target, node, kind)
        walk.bind_name(name, aliased, at, TYPE, False, declaration)
        walk.bind_name(name, value, at, VALUE, False, declaration)
    elif type_ and name:
        stated = walk.out.holding(walk.out.first_of(annotation(walk, type_), value), value)
        declaration = declaration_of(walk, target, node)
        walk.bind_name(name, stated, at, VALUE, True, declaration)
        # An empty collection says less than the annotation does.
        if walk.out.type_of(value) and walk.text(right) not in _EMPTY:
            walk.bind_name(name, value, at + 1, VALUE, False, declaration)
    elif type_:
        assign(walk, target, walk.out.first_of(annotation(walk, type_), value), at, True, node)
    elif name and in_class and name[0] != "_" and walk.definitions[walk.frame.owner].role == "enum":
        member = walk.out.instance(walk.out.add(Defined(walk.frame.owner)))
        walk.bind_name(
            name, member, at, ANY, False, declaration_of(walk, target, node, "enum_member")
        )
    elif walk.scope == 0 and right and _wraps(walk, name, right):
        declaration_of(walk, target, node)
    else:
        assign(walk, target, value, at, False, node)
    return walk.mention(value, node, first_line(node)) if in_class or not name else value


def _wraps(walk: PythonWalker, name: str, right: Node) -> bool:
    """`f = wrapper(f)` after `def f` is a decorator written out, and leaves `f` what it was."""
    bindings = walk.facts.scopes[0].names.get(name)
    defined = bindings and isinstance(walk.facts.expressions[bindings[-1].value], Defined)
    return bool(defined) and right.type == "call" and walk.text(right).endswith(f"({name})")


def _is_alias(walk: PythonWalker, name: str, type_: Node | None, right: Node) -> bool:
    if type_:
        return walk.text(type_).endswith("TypeAlias")
    if not name.lstrip("_")[:1].isupper():
        return False
    if right.type == "subscript" and walk.last_name(right.named_children[0]) == "Annotated":
        return True
    is_union = right.type == "binary_operator" and walk.field_text(right, "operator") == "|"
    return (is_union or right.type == "subscript") and "(" not in walk.text(right)


def on_type_alias_statement(walk: PythonWalker, node: Node) -> None:
    left, right = operands(node)[0].named_children[0], operands(node)[-1]
    name, *listed = left.named_children if left.type == "generic_type" else [left]
    with walk.inside(walk.out.scope(walk.scope)):
        parameters = type_parameters(walk, listed[-1] if listed else None)
        aliased, metadata = with_metadata(walk, right)
        alias = walk.out.add(Alias(tuple(parameters), aliased))
    declaration = declaration_of(walk, name, node, "type_alias")
    walk.bind_name(name, alias, node.end_byte, TYPE if metadata else ANY, False, declaration)
    if metadata:
        value = walk.out.collection(UNKNOWN, metadata)
        walk.bind_name(name, value, node.end_byte, VALUE, False, declaration)


def on_augmented_assignment(walk: PythonWalker, node: Node) -> None:
    target, right = node.named_children[0], node.named_children[-1]
    if (name := walk.text(target)) == "__all__":
        note_listed(walk, right)
    if walk.last_name(target):
        walk.mark(target, Role.WRITE)
    before, added = walk.visit(target), walk.visit(right)
    if not added or target.type != "identifier" or walk.field_text(node, "operator") != "+=":
        return
    if walk.frame.members == NONE and name not in walk.frame.rebound:
        # A list that grows in a branch is read with all that it may hold.
        until = END if walk.scope == 0 and right.type != "string" else walk.branch_end
        total = walk.out.sum(before, (before, added))
        walk.bind_in(walk.scope, name, total, node.end_byte, until, declaration=ASSIGNED)


def on_named_expression(walk: PythonWalker, node: Node) -> Ref:
    value = walk.visit(field(node, "value"))
    assign(walk, node.named_children[0], value, node.end_byte)
    return value


def on_global_statement(walk: PythonWalker, node: Node) -> None:
    outer = 0 if node.type == "global_statement" else walk.facts.scopes[walk.scope].parent
    if walk.scope != 0:
        walk.frame.rebound |= {walk.text(name): outer for name in operands(node)}
        for name in operands(node) if outer == 0 else ():
            walk.use(name, walk.out.add(Name(walk.text(name), 0, END)))


on_nonlocal_statement = on_global_statement


def on_case_pattern(walk: PythonWalker, node: Node) -> Ref:
    """Bind what a pattern captures, and give the type that it matches."""
    parts, matched = operands(node), UNKNOWN
    if node.type == "class_pattern":
        first, *rest = operands(parts.pop(0))
        matched = walk.final_name(first, TYPE)
        for name in rest:
            matched = walk.member(matched, name)
        for keyword in filter(None, map(_keyword_in, parts)):
            walk.member(walk.out.instance(matched), keyword)
    elif node.type == "keyword_pattern":
        parts = parts[1:]
    options: list[Ref] = []
    for part in parts:
        if part.type not in ("dotted_name", "identifier"):
            options.append(walk.descend(on_case_pattern, walk, part))
        elif "." not in walk.text(part):
            assign(walk, first_operand(part) or part, walk.out.either(options), part.end_byte)
        elif names := operands(part):
            reduce(walk.member, names[1:], walk.name(names[0]))
    if node.type in ("case_pattern", "union_pattern", "as_pattern"):
        return walk.out.either(options)
    return walk.out.instance(matched)


def _keyword_in(pattern: Node) -> Node | None:
    """The `x` of `Point(x=0)`."""
    inner = first_operand(pattern) if pattern.type == "case_pattern" else pattern
    return first_operand(inner) if inner and inner.type == "keyword_pattern" else None


def may_narrow(walk: PythonWalker, condition: Node | None) -> bool:
    return condition is not None and walk.contains(condition, b"isinstance")


def narrow(walk: PythonWalker, condition: Node | None, holds: bool, at: int, until: int) -> None:
    """Record what `isinstance` says between two bytes, where a condition holds or fails."""
    for test, passes in implied_tests(condition, holds) if may_narrow(walk, condition) else ():
        if test.type != "call" or walk.text(test.child(0)) != "isinstance":
            continue
        arguments = operands(test.named_children[-1])
        if len(arguments) == 2 and arguments[1].type != "call":
            subject, type_ = arguments[0], annotation(walk, arguments[1])
            if passes:
                narrow_to(walk, subject, type_, at, until)
            elif subject.type == "identifier":
                rest = walk.out.add(Without(walk.name(subject), type_))
                narrow_to(walk, subject, rest, at, until)


def narrow_to(walk: PythonWalker, subject: Node, type_: Ref, at: int, until: int) -> None:
    """Give a name or an attribute a type between two bytes."""
    if subject.type == "attribute":
        walk.narrowed_paths.add(walk.text(subject))
    if subject.type in ("attribute", "identifier"):
        walk.constants.pop(walk.text(subject), None)
        walk.narrow(subject, type_, at, until, ANY)
