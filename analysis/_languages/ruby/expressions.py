"""Ruby's variables, assignments and operators."""

from tree_sitter import Node

from ..._facts.expressions import TYPE, UNKNOWN, VALUE, Member, Ref
from ..._facts.model import NONE
from ..._facts.uses import Role
from ..._lowering.syntax import field, first_operand
from ..._lowering.syntax import operands_and_errors as operands
from .declarations import assign_global, declare_constant, note_variable, writer_key
from .definitions import define_by_assignment
from .walker import ON_CLASS, RubyWalker

_LISTS = ("left_assignment_list", "destructured_left_assignment", "destructured_parameter")
_RESTS = ("rest_assignment", "splat_parameter")

on_self = RubyWalker.visit_this


def on_undef(walk: RubyWalker, node: Node) -> None:
    for each in operands(node):
        walk.use(each, UNKNOWN)


def on_constant(walk: RubyWalker, node: Node) -> Ref:
    if walk.constant_path(node):
        return walk.constant(node)
    return walk.member(walk.visit(field(node, "scope")), field(node, "name"), TYPE)


on_scope_resolution = on_constant


def on_instance_variable(walk: RubyWalker, node: Node) -> Ref:
    frame = walk.frame
    note_variable(walk, node)
    if frame.opening is None:
        return walk.name(node, VALUE)
    if node.type == "class_variable":
        return walk.member(frame.opening.value, node, ON_CLASS)
    return walk.member(frame.this, node, frame.self_space)


on_class_variable = on_instance_variable


def assign(walk: RubyWalker, target: Node | None, value: Ref, at: int) -> None:
    """Bind everything in the target of an assignment, from the byte `at`."""
    if target is None:
        return
    kind = target.type
    if kind == "identifier":
        walk.bind_variable(target, value, at)
    elif kind in ("instance_variable", "class_variable"):
        note_variable(walk, target, is_assigned=True)
        _set_field(walk, target, value, at)
    elif kind == "global_variable":
        assign_global(walk, target)
    elif walk.constant_path(target):
        declare_constant(walk, target, value)
    elif kind == "scope_resolution":
        walk.visit_unrun(target)
    elif kind in _LISTS:
        for position, part in enumerate(operands(target)):
            value = UNKNOWN if part.type in _RESTS else value
            walk.descend(assign, walk, part, walk.out.item(value, position), at)
    elif kind in _RESTS:
        walk.descend(assign, walk, first_operand(target), UNKNOWN, at)
    elif kind in ("call", "element_reference") and (parts := operands(target)):
        name = walk.text(parts[-1]) if kind == "call" else "[]"
        walk.visit_each(parts[1:] if kind != "call" else ())
        owner = walk.visit(parts[0])
        walk.operate(setter := walk.method_of(parts[0], owner, f"{name}="), target, value)
        if kind == "call":
            attribute = walk.method_of(parts[0], owner, writer_key(name))
            walk.refer(parts[-1], walk.out.first_of(setter, attribute), Role.WRITE)
        if parts[0].type == "self" and kind == "call":
            _set_field(walk, f"@{name}", value, at)


def _set_field(walk: RubyWalker, name: Node | str, value: Ref, at: int) -> None:
    scope, spaces = walk.holder(walk.word(name)[:2] == "@@" or walk.frame.self_space == ON_CLASS)
    if scope == NONE:
        walk.bind(name, value, at)
    elif walk.out.type_of(value):  # Any method may run last, so no assignment hides another.
        walk.bind_in(scope, name, value, at, at, spaces)


def on_assignment(walk: RubyWalker, node: Node) -> Ref:
    target, right = field(node, "left"), field(node, "right")
    if (path := walk.constant_path(target)) and (made := define_by_assignment(walk, node, path)):
        return made
    if target is not None and target.type == "identifier":
        walk.frame.variables.setdefault(walk.text(target), walk.scope)
    assign(walk, target, value := walk.visit(right), node.end_byte)
    return value


def on_operator_assignment(walk: RubyWalker, node: Node) -> Ref:
    if (target := field(node, "left")) is None:
        return UNKNOWN
    is_local = target.type == "identifier"
    if is_local and walk.text(target) not in walk.frame.variables:
        walk.bind_variable(target, UNKNOWN, node.start_byte)
    before, value = walk.visit(target), walk.visit(field(node, "right"))
    _note_update(walk, target)
    if walk.field_text(node, "operator") != "||=":
        return before
    if target.type not in ("call", "element_reference"):
        assign(walk, target, walk.out.either((value, is_local and before)), node.end_byte)
    return walk.out.first_of(value, before)


def _note_update(walk: RubyWalker, target: Node) -> None:
    """`a.b += 1` writes `b`, and may do so through a method `b=`."""
    if target.type != "element_reference":
        walk.mark(target, Role.WRITE)
    if target.type == "call" and (name := field(target, "method")):
        use = walk.log.noted.get(name.end_byte)
        reader = walk.facts.expressions[use.expression if use else UNKNOWN]
        if type(reader) is Member:
            setter = walk.out.member(reader.of, f"{reader.name}=", reader.space)
            walk.also_use(name, setter, Role.REDECLARE)


def on_element_reference(walk: RubyWalker, node: Node) -> Ref:
    values = walk.visit_each(parts := operands(node))
    if not parts or parts[-1].type == "range":
        return values[0] if values else UNKNOWN
    return walk.operate(walk.method_of(parts[0], values[0], "[]"), parts[0], *values[1:])


def on_binary(walk: RubyWalker, node: Node) -> Ref:
    left, symbol = field(node, "left"), walk.field_text(node, "operator")
    first, second = walk.visit(left), walk.visit(field(node, "right"))
    if symbol in ("&&", "and") or left is None:
        return second
    if symbol in ("||", "or"):
        return walk.out.either((first, second))
    if (
        symbol == "<<"
        and walk.out.type_of(second)
        and left.type in ("identifier", "instance_variable")
    ):
        _note_item(walk, left, second)
    result = walk.operate(walk.method_of(left, first, symbol), left, second)
    return walk.out.sum(result, (first, second)) if symbol == "+" else result


def _note_item(walk: RubyWalker, target: Node, item: Ref) -> None:
    """`items << x` says what an array holds, where it was last assigned a literal one."""
    name = walk.text(target)
    if target.type == "identifier":
        scope = walk.frame.variables.get(name, NONE)
    else:
        scope = walk.holder(walk.frame.self_space == ON_CLASS)[0]
    bindings = walk.facts.scopes[scope].names.get(name) if scope != NONE else None
    if bindings and walk.out.type_of(bindings[-1].value) == walk.out.builtin("Array"):
        bindings[-1].value = walk.out.builtin("Array", item)
