"""Swift's expressions.

Labels are part of a function's name, which is how a project's `present(error:)` differs from
UIKit's `present(_:animated:)`. A function is bound under each first label that a call of it could
have, and a call asks for its own. The linker chooses among what is left.
"""

from collections.abc import Iterator

from tree_sitter import Node

from ..._facts.expressions import (
    METHOD,
    TRAILING,
    TYPE,
    UNKNOWN,
    VALUE,
    Call,
    Member,
    Ref,
    Super,
    Tuple,
    TypeOf,
)
from ..._facts.model import CALLS, MENTIONS, Parameter
from ..._facts.uses import Role
from ..._lowering.syntax import child_of, field, fields, last_line, last_operand, operands
from ..._lowering.visitor import literal
from .statements import payload_name
from .types import note_use, or_outside, type_in, type_of, types_in
from .walker import SwiftWalker

NO_LABEL = "_"
ADDED_INIT = "extension init"
"""An initialiser from an extension, which may be all that the project has of the type."""

_ESCAPED = {"\\n": "\n", "\\r": "\r", "\\t": "\t"}

_Argument = tuple[str, Node | None]
"""A label and a value. In the name `load(from:)` there is no value."""

# The grammar reads `a + b.f()` as `(a + b).f()`, so what follows these belongs to their last part.
_OPERATIONS = frozenset(
    f"{kind}_expression"
    for kind in (
        *("additive", "multiplicative", "comparison", "equality", "conjunction", "disjunction"),
        *("infix", "range", "open_start_range", "prefix", "try", "await", "nil_coalescing"),
        "ternary",
    )
) | {"bitwise_operation"}


def labelled(name: str, first_label: str) -> str:
    return f"{name}({first_label}"


def _is_implicit_member(node: Node) -> bool:
    return node.type == "prefix_expression" and node.children[0].type == "."


def _is_variable(walk: SwiftWalker, node: Node) -> bool:
    """Whether an identifier is a local variable or a parameter."""
    name, scope, scopes = walk.word(node), walk.scope, walk.facts.scopes
    while scope > 0:
        bindings = scopes[scope].names.get(name)
        if bindings and bindings[0].spaces == VALUE and bindings[0].at <= node.start_byte:
            return True
        scope = scopes[scope].parent
    return False


def on_simple_identifier(walk: SwiftWalker, node: Node) -> Ref:
    name = walk.word(node)
    if name[:1] == "$" and name[1:].isdecimal() and len(name) <= 3:
        walk.no_use(node)
        return walk.out.parameter_of(walk.frame.closure_type, int(name[1:]))
    value = walk.name(node, VALUE | TYPE, name)
    return or_outside(walk, name, note_use(walk, name, value)) if name[:1].isupper() else value


def on_super_expression(walk: SwiftWalker, node: Node) -> Ref:
    return walk.out.add(Super(walk.look_up("Self", TYPE)))


def on_user_type(walk: SwiftWalker, node: Node) -> Ref:
    return walk.out.add(TypeOf(type_of(walk, node)))


def _last_term(walk: SwiftWalker, node: Node | None) -> Node | None:
    """Visit all but the last part of an operation, and give that part."""
    while node is not None and node.type in _OPERATIONS and not _is_implicit_member(node):
        *others, node = operands(node) or [None]
        for each in others:
            walk.visit(each)
    return node


def _holder(walk: SwiftWalker, node: Node, expected: Ref) -> tuple[Ref, Node | None]:
    """What stands before the dot, and the name after it."""
    if _is_implicit_member(node):
        return expected, node.children[-1]
    target = _last_term(walk, field(node, "target"))
    return walk.visit_as(target, expected), last_operand(field(node, "suffix"))


def on_navigation_expression(walk: SwiftWalker, node: Node) -> Ref:
    holder, named = _holder(walk, node, walk.expected_of(node))
    if (name := walk.word(named)) == "self":
        walk.no_use(named)
        return holder
    if name.isdecimal() and len(name) <= 2:
        return walk.out.item(holder, int(name))
    return walk.member(holder, named, VALUE | TYPE)


def on_prefix_expression(walk: SwiftWalker, node: Node) -> Ref:
    if _is_implicit_member(node):
        return on_navigation_expression(walk, node)
    if walk.starts_with(node, b"&"):
        walk.mark(node, Role.WRITE)
    return walk.visit_last(node)


on_try_expression = on_await_expression = on_directly_assignable_expression = SwiftWalker.visit_last
on_self_expression = SwiftWalker.visit_this
on_integer_literal = literal("Int")
on_boolean_literal = literal("Bool")


def on_line_string_literal(walk: SwiftWalker, node: Node) -> Ref:
    pieces, parts = [""], []
    for each in operands(node):
        if each.type == "interpolated_expression":
            parts.append(walk.visit(field(each, "value")))
            pieces.append("")
        else:
            text = walk.text(each)
            pieces[-1] += _ESCAPED.get(text, text[1:]) if each.type == "str_escaped_char" else text
    return walk.out.text(walk.out.builtin("String"), pieces, parts)


on_multi_line_string_literal = on_line_string_literal


def on_additive_expression(walk: SwiftWalker, node: Node) -> Ref:
    return walk.out.sum(UNKNOWN, walk.visit_operands(node))


def on_postfix_expression(walk: SwiftWalker, node: Node) -> Ref:
    return walk.visit(_last_term(walk, field(node, "target")))


def on_nil_coalescing_expression(walk: SwiftWalker, node: Node) -> Ref:
    value = walk.visit(field(node, "value"))
    return walk.out.first_of(value, walk.visit_as(field(node, "if_nil"), value))


def on_equality_expression(walk: SwiftWalker, node: Node) -> None:
    """In `a == .b`, the case is one of the type of `a`."""
    value = UNKNOWN
    for each in operands(node):
        value = walk.visit_as(each, value if _is_implicit_member(each) else UNKNOWN)


def on_key_path_expression(walk: SwiftWalker, node: Node) -> None:
    for each in operands(node):
        if each.type == "type_identifier":
            walk.name(each, TYPE)
        else:
            walk.visit(each)


def on_ternary_expression(walk: SwiftWalker, node: Node) -> Ref:
    expected = walk.expected_of(node)
    walk.visit(field(node, "condition"))
    branches = [walk.visit_as(field(node, each), expected) for each in ("if_true", "if_false")]
    return walk.out.first_of(*branches)


def on_as_expression(walk: SwiftWalker, node: Node) -> Ref:
    walk.visit(field(node, "expr"))
    return type_in(walk, node)


def on_tuple_expression(walk: SwiftWalker, node: Node) -> Ref:
    items = tuple(walk.visit(each) for each in fields(node, "value") if each.is_named)
    return items[0] if len(items) == 1 else walk.out.add(Tuple(items))


def on_array_literal(walk: SwiftWalker, node: Node) -> Ref:
    element = walk.out.member(walk.expected_of(node), "_element")
    values = [walk.visit_as(each, element) for each in operands(node)]
    return walk.out.builtin("Array", *map(walk.out.instance, values[:1]))


def on_dictionary_literal(walk: SwiftWalker, node: Node) -> Ref:
    values = walk.visit_operands(node)
    return walk.out.builtin("Dictionary", *map(walk.out.instance, values[:2]))


def on_interpolated_expression(walk: SwiftWalker, node: Node) -> None:
    walk.visit(field(node, "value"))


def on_assignment(walk: SwiftWalker, node: Node) -> None:
    target = walk.visit(field(node, "target"))
    walk.mark(field(node, "target"), Role.WRITE)
    value = walk.visit_as(field(node, "result"), target)
    if type(walk.facts.expressions[target]) is Member:
        walk.out.store(target, walk.out.holding(UNKNOWN, value), last_line(node))


def on_selector_expression(walk: SwiftWalker, node: Node) -> None:
    for each in operands(node):
        _mention(walk, each)


def _mention(walk: SwiftWalker, node: Node) -> None:
    """Record a function that is passed by its bare name."""
    if node.type == "navigation_expression" and (target := node.child(0)) is not None:
        if target.type in ("self_expression", "simple_identifier"):
            holder, name = _holder(walk, node, UNKNOWN)
            walk.mention(walk.member(holder, name, METHOD), target)
    elif node.type == "simple_identifier" and not _is_variable(walk, node):
        walk.mention(walk.look_up(node, METHOD), node)


def on_lambda_literal(walk: SwiftWalker, node: Node) -> Ref:
    out, expected, written = walk.out, walk.expected_of(node), field(node, "type")
    with walk.block() as frame:
        for each in operands(field(node, "captures")):
            if (given := field(each, "value")) is not None:
                walk.local(field(each, "name"), walk.visit(given), each.end_byte)
            elif (name := field(each, "name")) and walk.word(name) != "self":
                walk.name(name, VALUE)
        listed = operands(child_of(written, "lambda_function_type_parameters"))
        for position, each in enumerate(listed):
            value = type_in(walk, each)
            if expected and not types_in(each):
                value = out.parameter_of(expected, position)
                if len(listed) > 1:  # `{ key, value in … }` may take one tuple apart.
                    value = out.first_of(out.item(out.parameter_of(expected, 0), position), value)
            walk.local(field(each, "name"), value)
        frame.returns, frame.closure_type = type_in(walk, written), expected
        body = walk.visit_as(child_of(node, "statements"), frame.returns)
    return out.function([Parameter("") for _ in listed], out.first_of(frame.returns, body))


def on_call_expression(walk: SwiftWalker, node: Node) -> Ref:
    out, expected, children = walk.out, walk.expected_of(node), operands(node)
    if len(children) < 2:
        return UNKNOWN
    function, suffixes = _last_term(walk, children[0]), [children[-1]]
    # In some places the grammar makes a second call of a trailing closure.
    if function is not None and function.type == node.type and walk.starts_with(children[-1], b"{"):
        inner = operands(function)
        if len(inner) > 1 and walk.starts_with(inner[-1], b"("):
            function, suffixes = _last_term(walk, inner[0]), [inner[-1], *suffixes]
    if function is None:
        return UNKNOWN
    arguments = [each for suffix in suffixes for each in _arguments_of(walk, suffix)]
    if walk.starts_with(suffixes[0], b"["):
        return _subscript(walk, function, arguments)
    if function.type in ("array_literal", "dictionary_literal"):
        return walk.visit(function)
    name = walk.word(function) if function.type == "simple_identifier" else ""
    if name == "type" and [label for label, _ in arguments] == ["of"]:
        return out.add(TypeOf(walk.visit(arguments[0][1])))
    if name == "defer":
        walk.visit_children(suffixes[0])
        return UNKNOWN
    callee, name = _callee(walk, function, arguments[0][0] if arguments else "", expected)
    if name[:1].isupper() or name == "init":  # A memberwise initialiser's labels are properties.
        for argument in (each for part in suffixes for each in _listed(part)):
            walk.refer(field(argument, "name"), callee, Role.KEYWORD)
    if arguments and all(value is None for _, value in arguments):  # `load(from:)` is a name.
        out.relate(MENTIONS, walk.definition, callee, last_line(function))
        return callee
    value = _call(walk, callee, name, function, arguments)
    return or_outside(walk, name, value) if name[:1].isupper() else value


def _subscript(walk: SwiftWalker, container: Node, arguments: list[_Argument]) -> Ref:
    out, subject = walk.out, walk.visit(container)
    keys = tuple(walk.visit(value) for _, value in arguments)
    if subject and len(keys) == 1 and container.type == "navigation_expression":
        # Framework rules see `a.b[key]` as a call. The linker does not, and so makes no edge.
        hidden = out.member(out.holding(UNKNOWN, subject), "subscript", METHOD)
        out.relate(CALLS, walk.definition, out.add(Call(hidden, keys)), last_line(container))
    return subject and out.add(Call(out.member(subject, "subscript", METHOD), keys))


on_constructor_expression = on_call_expression


def on_macro_invocation(walk: SwiftWalker, node: Node) -> Ref:
    arguments = _arguments_of(walk, node.children[-1])
    values = [walk.visit(value) for _, value in arguments]
    return values[0] if values and walk.starts_with(node, b"#require") else UNKNOWN


def _listed(suffix: Node) -> list[Node]:
    return operands(child_of(suffix, "value_arguments"))


def _arguments_of(walk: SwiftWalker, suffix: Node) -> list[_Argument]:
    found: list[_Argument] = []
    closure_label = TRAILING
    for each in operands(suffix):
        if each.type == "simple_identifier":
            closure_label = walk.word(each)
        elif each.type == "lambda_literal":
            found.append((closure_label, each))
        for argument in operands(each) if each.type == "value_arguments" else ():
            walk.no_use(label := field(argument, "name"))
            found.append((walk.word(label) or NO_LABEL, field(argument, "value")))
    return found


def _may_be_value(name: str, first_label: str) -> bool:
    """Whether a callee may be a type or a stored closure. The latter takes no labels."""
    return name[:1].isupper() or first_label in ("", NO_LABEL, TRAILING)


def _callee(walk: SwiftWalker, function: Node, label: str, expected: Ref) -> tuple[Ref, str]:
    out = walk.out
    if function.type == "simple_identifier":
        name = walk.word(function)
        value = walk.visit(function)
        if _is_variable(walk, function) or name[:1] == "$":
            return value, name
        named = note_use(walk, labelled(name, label), walk.look_up(labelled(name, label), METHOD))
        case = walk.look_up(payload_name(name, 0), VALUE)
        walk.refer(function, out.first_of(named, value if _may_be_value(name, label) else case))
        if name == "Self":
            value = out.add(TypeOf(value))
    elif function.type == "navigation_expression" or _is_implicit_member(function):
        holder, member = _holder(walk, function, expected)
        name = walk.word(member)
        named = walk.member(holder, member, METHOD, labelled(name, label))
        value = walk.member(holder, member, VALUE | TYPE)
        case = out.member(holder, payload_name(name, 0), VALUE)
        walk.refer(member, out.first_of(named, value if _may_be_value(name, label) else case))
        if name == "init" and not walk.starts_with(function, (b"self.", b"super.")):
            value = out.add(TypeOf(out.instance(holder)))
    elif function.type == "user_type":
        named, value = UNKNOWN, walk.visit(function)
        name = walk.word(child_of(function, "type_identifier"))
    else:
        return walk.visit(function), ""
    added = out.member(value, labelled(ADDED_INIT, label)) if name[:1].isupper() else UNKNOWN
    return out.first_of(named, added, value), name


def _mentioning(walk: SwiftWalker, arguments: list[_Argument]) -> Iterator[_Argument]:
    """The arguments. Each is recorded as a possible function once the caller has visited it."""
    for label, value in arguments:
        yield label, value
        if value is not None:
            _mention(walk, value)


def _call(walk: SwiftWalker, callee: Ref, name: str, at: Node, arguments: list[_Argument]) -> Ref:
    call, place = walk.lower_call(callee, _mentioning(walk, arguments))
    labels = [label for label, _ in arguments]
    while labels and labels[0] == NO_LABEL:
        del labels[0]
    # Keywords must be the last arguments. Failing that, all are matched by position.
    call.keywords = () if NO_LABEL in labels or TRAILING in labels[:-1] else tuple(labels)
    return walk.record_call(call, name, at, place)
