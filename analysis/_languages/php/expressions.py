"""PHP's variables, members and calls."""

from itertools import islice

from msgspec.structs import replace
from tree_sitter import Node

from ..._facts.expressions import METHOD, UNKNOWN, VALUE, Ref, TypeOf
from ..._facts.model import MENTIONS
from ..._facts.uses import Role
from ..._lowering.narrowing import implied_tests
from ..._lowering.syntax import child_of, field, first_line, first_operand, lines_of
from ..._lowering.syntax import operands_and_errors as operands
from ..._lowering.walker import Argument
from .quoted_names import note_name_in
from .walker import ARRAY, FOLDER, NAMES, PhpWalker, constant_key, last_name

_MAX_TESTS = 32
"""How many tests of one condition are searched for `instanceof`."""
_PROPERTIES = ("member_access_expression", "scoped_property_access_expression")
# Built-in functions that the prelude would declare exactly as it does another.
_TYPED_LIKE = {
    **dict.fromkeys(["array_pop", "array_shift", "end", "next", "prev", "reset"], "current"),
    **dict.fromkeys(
        ["array_merge", "array_reverse", "array_slice", "array_unique", "array_values"],
        "array_filter",
    ),
    **dict.fromkeys(["iterator_to_array", "uasort", "usort"], "array_filter"),
}

on_text_interpolation = PhpWalker.skip
on_goto_statement = on_named_label_statement = PhpWalker.skip


def on_name(walk: PhpWalker, node: Node) -> Ref:
    """A name that no other rule has read is a constant's."""
    constant = walk.function_or_constant(node, VALUE)
    if walk.text(node) == FOLDER:
        return walk.out.text(UNKNOWN, (FOLDER,))
    return walk.out.holding(UNKNOWN, constant)


on_qualified_name = on_relative_name = on_name


def on_named_type(walk: PhpWalker, node: Node) -> None:
    for each in operands(node):
        walk.class_named(each, Role.TYPE)


def attributes(walk: PhpWalker, groups: Node | None) -> list[tuple[Ref, tuple[int, int]]]:
    """Attributes as calls, with their lines. Only reflection makes them, so they have no sites."""
    found: list[tuple[Ref, tuple[int, int]]] = []
    for node in (each for group in operands(groups) for each in operands(group)):
        if (name := first_operand(node)) is not None:
            cls, listed = walk.class_named(name, Role.DECORATE), field(node, "parameters")
            _note_keywords(walk, cls, listed)
            sites = len(walk.facts.sites)
            made, _ = walk.lower_call(UNKNOWN, _arguments(walk, listed))
            del walk.facts.sites[sites:]
            found.append((walk.out.add(replace(made, callee=cls)), lines_of(node)))
    return found


def on_attribute_list(walk: PhpWalker, node: Node) -> None:
    attributes(walk, node)


def on_argument(walk: PhpWalker, node: Node) -> None:
    walk.visit_each(operands(node)[-1:])


def _note_keywords(walk: PhpWalker, callee: Ref, listed: Node | None) -> None:
    """A named argument of a constructor is a use of the property that it is promoted to."""
    for each in operands(listed):
        walk.also_use(field(each, "name"), callee, Role.KEYWORD)


def on_variable_name(walk: PhpWalker, node: Node) -> Ref:
    name = walk.text(node)
    return (name == "$this" and walk.frame.this) or walk.look_up(name, VALUE, node.start_byte)


def assign(walk: PhpWalker, target: Node | None, value: Ref, at: int) -> None:
    """Bind every variable and property in the target of an assignment, from the byte `at`."""
    if target is None:
        return
    out, kind, parts = walk.out, target.type, operands(target)
    if kind == "variable_name":
        walk.bind(target, value, at)
    elif kind == "by_ref" and parts:
        walk.descend(assign, walk, parts[0], value, at)
    elif kind == "list_literal":
        # Keys and gaps make positions uncertain.
        is_plain = target.child_count <= 2 * len(parts) + 2 and not walk.contains(target, b"=>")
        for position, part in enumerate(parts):
            walk.descend(assign, walk, part, out.item(value, position) if is_plain else UNKNOWN, at)
    elif kind == "subscript_expression" and parts:
        walk.visit_children(target)
        value = out.type_of(value)
        if value and parts[0].type == "variable_name":
            array = out.first_of(
                walk.look_up(parts[0], VALUE, parts[0].start_byte), out.builtin(ARRAY, value)
            )
            walk.bind_in(walk.scope, parts[0], array, at, spaces=VALUE)
        elif value:
            _store(walk, parts[0], out.builtin(ARRAY, value))
    else:
        walk.visit(target)
        _mark_written(walk, target)
        _store(walk, target, value)


def _mark_written(walk: PhpWalker, target: Node | None) -> None:
    if target is not None and target.type in _PROPERTIES:
        walk.mark(target, Role.WRITE)


def on_update_expression(walk: PhpWalker, node: Node) -> None:
    for each in operands(node):
        walk.visit(each)
        _mark_written(walk, each)


on_unset_statement = on_update_expression


def _store(walk: PhpWalker, target: Node, value: Ref) -> None:
    """Note what is stored in a property, if it is one of the current class."""
    own, parts = walk.frame.own_class, operands(target)
    if own and target.type in _PROPERTIES and len(parts) == 2 and value:
        is_named = (parts[1].type == "name") == (target.type == _PROPERTIES[0])
        if is_named and walk.text(parts[0]) in ("$this", "self", "static"):
            own.assigned.setdefault("$" + walk.text(parts[1]).lstrip("$"), []).append(value)


def on_assignment_expression(walk: PhpWalker, node: Node) -> Ref:
    value = walk.visit(field(node, "right"))
    assign(walk, field(node, "left"), value, node.end_byte)
    return value


on_reference_assignment_expression = on_assignment_expression


def on_augmented_assignment_expression(walk: PhpWalker, node: Node) -> Ref:
    value, before = walk.visit(field(node, "right")), walk.visit(target := field(node, "left"))
    _mark_written(walk, target)
    operator = walk.field_text(node, "operator")
    if target is not None and operator == ".=" and target.type == "variable_name":
        assign(walk, target, walk.out.sum(UNKNOWN, (before, value)), node.end_byte)
    if target is None or operator != "??=":
        return UNKNOWN
    if target.type == "variable_name":
        assign(walk, target, walk.out.either((before, value)), node.end_byte)
    _store(walk, target, value)
    return walk.out.first_of(value, before)


def on_member_access_expression(walk: PhpWalker, node: Node) -> Ref:
    owner, name = walk.visit(field(node, "object")), field(node, "name")
    if name is None or name.type != "name":
        walk.visit(name)
        return UNKNOWN
    return walk.as_narrowed(node, walk.member(owner, name, VALUE, f"${walk.text(name)}"))


on_nullsafe_member_access_expression = on_member_access_expression


def class_of(walk: PhpWalker, node: Node, role: Role = Role.READ) -> Ref:
    """What stands before `::` or after `new`: a class's name, or a value that gives one."""
    if node.type in (*NAMES, "relative_scope"):
        return walk.class_named(node, role)
    value = walk.visit(node)
    return value and walk.out.add(TypeOf(walk.out.instance(value)))


def on_scoped_property_access_expression(walk: PhpWalker, node: Node) -> Ref:
    if len(parts := operands(node)) != 2:
        return UNKNOWN
    owner, name, written = class_of(walk, parts[0]), parts[1], walk.text(parts[1])
    if written.lower() == "class":
        return owner
    if name.type == "variable_name":
        return walk.member(owner, last_name(name), VALUE, written)
    if name.type == "name" and not name.named_child_count:
        walk.member(owner, name, METHOD, constant_key(written))
    else:
        walk.visit_unrun(name)
    return walk.member(owner, written, VALUE)


on_class_constant_access_expression = on_scoped_property_access_expression


def on_member_call_expression(walk: PhpWalker, node: Node) -> Ref:
    scope, name, listed = field(node, "scope"), field(node, "name"), field(node, "arguments")
    owner = class_of(walk, scope) if scope else walk.visit(field(node, "object"))
    if name is None or name.type != "name":
        walk.visit(name)
        return call(walk, UNKNOWN, "", node, listed)
    written = walk.text(name)
    callee = walk.member(owner, name, METHOD, written.lower())
    if written == "__construct":
        _note_keywords(walk, callee, listed)
    return call(walk, callee, written, name, listed)


on_nullsafe_member_call_expression = on_scoped_call_expression = on_member_call_expression


def on_function_call_expression(walk: PhpWalker, node: Node) -> Ref:
    function, listed = field(node, "function"), field(node, "arguments")
    if function is None or function.type not in NAMES:
        return call(walk, walk.visit(function), "", node, listed)
    name, callee = (
        walk.text(function).rpartition("\\")[2],
        walk.function_or_constant(function, METHOD),
    )
    if name == "define" and (named := first_operand(first_operand(listed))) and walk.literal(named):
        walk.declare_constant(node.parent or node, last_name(named), walk.literal(named), UNKNOWN)
    if like := _TYPED_LIKE.get(name):
        callee = walk.out.first_of(callee, walk.symbol(like, METHOD))
    return call(walk, callee, name, function, listed)


def construct(walk: PhpWalker, node: Node, written: Node) -> Ref:
    """Record `new` of the class that `written` names or gives."""
    cls, listed = class_of(walk, written, Role.CALL), child_of(node, "arguments")
    _note_keywords(walk, cls, listed)
    name = walk.text(written).rpartition("\\")[2] if written.type in NAMES else ""
    return call(walk, cls, name, node, listed)


def call(walk: PhpWalker, callee: Ref, name: str, at: Node, listed: Node | None) -> Ref:
    """Record a call with the arguments in a list, unless that is `(...)`, which makes a closure."""
    nodes = operands(listed)
    if nodes and nodes[0].type == "variadic_placeholder":
        walk.out.relate(MENTIONS, walk.definition, callee, first_line(at))
        return callee
    arguments = _arguments(walk, listed)
    spread = any(value.type == "variadic_unpacking" for _, value in arguments)
    for _, value in arguments:
        note_name_in(walk, value)
    return walk.call(callee, name, at, arguments, spread=spread)


def _arguments(walk: PhpWalker, listed: Node | None) -> list[Argument]:
    return [(walk.field_text(n, "name"), (operands(n) or [n])[-1]) for n in operands(listed)]


def on_subscript_expression(walk: PhpWalker, node: Node) -> Ref:
    values = walk.visit_each(operands(node))
    return walk.out.result_of(values[0], "offsetget") if values else UNKNOWN


def last_value(walk: PhpWalker, node: Node) -> Ref:
    """Visit a node's parts, and give the value of the last."""
    return [UNKNOWN, *map(walk.visit, operands(node))][-1]


on_parenthesized_expression = on_clone_expression = last_value
on_error_suppression_expression = on_match_default_expression = last_value
on_match_conditional_expression = on_match_expression = last_value


def on_cast_expression(walk: PhpWalker, node: Node) -> Ref:
    return walk.out.holding(UNKNOWN, walk.visit(field(node, "value")))


def on_match_block(walk: PhpWalker, node: Node) -> Ref:
    return walk.out.either(walk.visit_each(operands(node)))


def on_binary_expression(walk: PhpWalker, node: Node) -> Ref:
    left, right, operator = (
        field(node, "left"),
        field(node, "right"),
        walk.field_text(node, "operator"),
    )
    if operator.lower() == "instanceof" and right is not None:
        walk.visit(left)
        class_of(walk, right, Role.TYPE)
        return UNKNOWN
    values = (walk.visit(left), walk.visit(right))
    if right is not None and operator in ("&&", "and", "||", "or"):
        narrow(walk, left, operator in ("&&", "and"), right.start_byte, right.end_byte)
    if operator == ".":
        return walk.out.sum(UNKNOWN, values)
    return walk.out.either(values) if operator == "??" else UNKNOWN


def on_conditional_expression(walk: PhpWalker, node: Node) -> Ref:
    condition, body = field(node, "condition"), field(node, "body")
    first = walk.visit(condition)
    if body is not None:
        narrow(walk, condition, True, body.start_byte, body.end_byte)
        first = walk.visit(body)
    return walk.out.either((first, walk.visit(field(node, "alternative"))))


def narrow(walk: PhpWalker, condition: Node | None, holds: bool, at: int, until: int) -> None:
    """Record what `instanceof` says between two bytes, where a condition holds or fails."""
    for test, passes in islice(implied_tests(condition, holds), _MAX_TESTS):
        subject, cls = field(test, "left"), field(test, "right")
        if not (passes and subject and cls and cls.type in NAMES and child_of(test, "instanceof")):
            continue
        if subject.type == "member_access_expression":
            walk.narrowed_paths.add(walk.text(subject))
        if subject.type in ("member_access_expression", "variable_name"):
            walk.narrow(subject, walk.out.instance(walk.class_named(cls)), at, until)


def on_yield_expression(walk: PhpWalker, node: Node) -> None:
    value, delegates = last_value(walk, node), any(c.type.endswith("from") for c in node.children)
    walk.frame.yields.append(walk.element(value) if delegates else value)
