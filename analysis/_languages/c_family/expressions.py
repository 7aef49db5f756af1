"""Expressions and statements: values, calls and blocks."""

from tree_sitter import Node

from ..._facts.expressions import TYPE, UNKNOWN, VALUE, Call, Ref
from ..._facts.uses import Role
from ..._lowering.syntax import child_of, field, fields, first_operand, left_chain
from ..._lowering.walker import positional
from .namespaces import OBJECTS, OWN_NAMESPACE
from .types import (
    Declarator,
    declare_template_parameters,
    parameters_of,
    path_of,
    pointer_to,
    read_declarator,
    trailing_type,
    type_arguments_of,
    type_of,
    value_of_path,
)
from .walker import CWalker

_CASTS = frozenset({"static_cast", "dynamic_cast", "const_cast", "reinterpret_cast"})
_MAKERS = frozenset({"make_unique", "make_shared"})
_COMPARISONS = frozenset({"==", "!=", "<", "<=", ">", ">=", "&&", "||"})
_NAMED = ("identifier", "qualified_identifier", "template_function")


def on_identifier(walk: CWalker, node: Node) -> Ref:
    value, word = walk.name(node, VALUE), walk.text(node)
    if word[:1].isupper() and not word.isupper() and (use := walk.log.noted[node.end_byte]):
        # What is given to `sizeof` or to a macro may be a type.
        as_type = walk.look_up(word, TYPE, node.start_byte)
        use.expression = walk.out.first_of(value, as_type)
    return value


def on_type_identifier(walk: CWalker, node: Node) -> None:
    """A type that no other rule has read, as in `sizeof`. The grammar may have mistaken it."""
    walk.name(node, VALUE | TYPE)
    walk.mark(node, Role.TYPE)


on_statement_identifier = CWalker.no_use


def on_qualified_identifier(walk: CWalker, node: Node) -> Ref:
    return value_of_path(walk, path_of(node), VALUE)


on_template_function = on_qualified_identifier


def on_this(walk: CWalker, node: Node) -> Ref:
    return pointer_to(walk, walk.frame.this)


def _literal(walk: CWalker, name: str) -> Ref:
    """Only overloads care about a literal's type."""
    return walk.out.builtin(name) if walk.is_cpp else UNKNOWN


def on_number_literal(walk: CWalker, node: Node) -> Ref:
    return _literal(walk, "_real" if "." in walk.text(node) else "_integer")


def on_string_literal(walk: CWalker, node: Node) -> Ref:
    return _literal(walk, "_literal")


on_raw_string_literal = on_concatenated_string = on_string_literal


def on_char_literal(walk: CWalker, node: Node) -> Ref:
    return _literal(walk, "_character")


def on_true(walk: CWalker, node: Node) -> Ref:
    return _literal(walk, "_boolean")


on_false = on_true


def _last_child(walk: CWalker, node: Node) -> Ref:
    values = walk.visit_each(node.named_children)
    return values[-1] if values else UNKNOWN


on_parenthesized_expression = on_comma_expression = _last_child


def on_update_expression(walk: CWalker, node: Node) -> Ref:
    walk.mark(field(node, "argument"), Role.WRITE)
    return _last_child(walk, node)


def on_conditional_expression(walk: CWalker, node: Node) -> Ref:
    return walk.out.first_of(*walk.visit_each(node.named_children)[1:])


def on_assignment_expression(walk: CWalker, node: Node) -> Ref:
    target = walk.visit(field(node, "left"))
    walk.mark(field(node, "left"), Role.WRITE)
    visit_initial(walk, field(node, "right"), target)
    return target


def visit_initial(walk: CWalker, node: Node | None, type_: Ref) -> Ref:
    """Visit a value that is stored in an object of a type, whose fields a list may name."""
    is_list = node is not None and node.type == "initializer_list"
    return walk.visit_stored(node, type_ if is_list else UNKNOWN)


def on_initializer_list(walk: CWalker, node: Node) -> None:
    whole = walk.expected_of(node)
    element = walk.out.member(whole, "_target")
    for each in node.named_children:
        if each.type == "initializer_pair":
            visit_initial(walk, field(each, "value"), _designated(walk, each, whole))
        else:
            visit_initial(walk, each, element)


def _designated(walk: CWalker, pair: Node, part: Ref) -> Ref:
    """The type of the part of an object that `.a[1].b =` names."""
    for each in fields(pair, "designator"):
        if each.type.startswith("subscript"):
            walk.visit_unrun(each)
            part = walk.out.member(part, "_target")
        else:
            part = walk.member(part, first_operand(each) or each, VALUE)
            walk.mark(each, Role.WRITE)
    return part


def on_binary_expression(walk: CWalker, node: Node) -> Ref:
    first, steps = left_chain(node)
    value = walk.visit(first)
    for step in steps:
        walk.visit_each(step.named_children[1:])
        operator = walk.field_text(step, "operator")
        if operator in _COMPARISONS:
            value = _literal(walk, "_boolean")
        elif walk.is_cpp:
            result = walk.out.result_of(value, f"operator{operator}")
            value = walk.out.first_of(result, value if operator == "+" else UNKNOWN)
        else:
            value = UNKNOWN
    return value


def on_pointer_expression(walk: CWalker, node: Node) -> Ref:
    operand = field(node, "argument")
    if walk.text(node.child(0)) == "&":
        return pointer_to(walk, walk.visit_stored(operand))
    return _through(walk, walk.visit(operand), "operator*")


def _through(walk: CWalker, value: Ref, operator: str) -> Ref:
    """What a pointer points to, or else what a class's operator gives."""
    out = walk.out
    if not walk.is_cpp:
        return out.member(value, "_target")
    result = out.result_of(value, operator)
    if operator == "operator->":
        result = out.member(result, "_target")
    return out.first_of(out.member(value, "_target"), result)


def on_subscript_expression(walk: CWalker, node: Node) -> Ref:
    values = walk.visit_each(node.named_children)
    return _through(walk, values[0], "operator[]") if values else UNKNOWN


def on_field_expression(walk: CWalker, node: Node) -> Ref:
    owner, name = walk.visit(field(node, "argument")), field(node, "field")
    if name is None:
        return UNKNOWN
    if len((path := path_of(name)).steps) > 1:
        return value_of_path(walk, path, VALUE)
    if walk.field_text(node, "operator") == "->":
        owner = _through(walk, owner, "operator->")
    return walk.member(owner, path.steps[0], VALUE)


def on_cast_expression(walk: CWalker, node: Node) -> Ref:
    walk.visit(field(node, "value"))
    return type_of(walk, field(node, "type"))


def on_compound_literal_expression(walk: CWalker, node: Node) -> Ref:
    value = type_of(walk, written := field(node, "type"))
    construct(walk, written, field(node, "value"), node, value)
    return value


def on_new_expression(walk: CWalker, node: Node) -> Ref:
    written = field(node, "type")
    walk.visit(field(node, "placement"))
    walk.visit(field(node, "declarator"))
    made = type_of(walk, written)
    # The grammar ends `new T*[n]` before the star. It makes pointers, and no `T`.
    if written and walk.source[written.end_byte : written.end_byte + 2].lstrip()[:1] == b"*":
        return UNKNOWN
    construct(walk, written, field(node, "arguments"), node, made)
    walk.mark(written, Role.CALL)
    return pointer_to(walk, made)


def construct(
    walk: CWalker, written: Node | None, arguments: Node | None, at: Node, made: Ref = UNKNOWN
) -> None:
    """Record that an object of a written type is made. `made` is that type, for designators."""
    listed = arguments.named_children if arguments else ()
    values = tuple(_visit_argument(walk, each, made) for each in listed)
    named = walk.is_cpp and written and written.type.endswith(("identifier", "template_type"))
    cls = value_of_path(walk, path_of(written), TYPE) if written and named else UNKNOWN
    walk.record_call(Call(cls, values), "", at)


def _visit_argument(walk: CWalker, node: Node, made: Ref) -> Ref:
    if node.type != "initializer_pair":
        return walk.visit(node)
    visit_initial(walk, field(node, "value"), _designated(walk, node, made))
    return UNKNOWN


def on_call_expression(walk: CWalker, node: Node) -> Ref:
    function, listed = field(node, "function"), field(node, "arguments")
    while function and function.type == "parenthesized_expression" and function.named_child_count:
        function = function.named_children[0]
    # Outside a function, what looks like a call in C is a macro for a constant.
    if function is None or listed is None or not (walk.frame.in_body or walk.is_cpp):
        walk.visit_children(node)
        return UNKNOWN
    out, is_named = walk.out, function.type in _NAMED
    named = function if is_named else field(function, "field")
    last = path_of(named).steps[-1] if named else None
    name, types = (walk.word(last), type_arguments_of(walk, last)) if last else ("", ())
    if name in _CASTS and types:
        walk.visit(listed)
        return types[0]
    if function.type == "identifier":
        callee = walk.names.callee(name, function.start_byte)
        walk.name(function, VALUE | TYPE if walk.is_cpp else VALUE)
    elif is_named:
        callee = value_of_path(walk, path_of(function), VALUE | TYPE)
    else:
        callee = walk.visit(function)
    if last and name in _MAKERS and types:
        made = field(last.named_children[-1].named_children[0], "type")
        construct(walk, made, None, node)
    spread = child_of(listed, "parameter_pack_expansion") is not None
    call, place = walk.lower_call(callee, positional(listed.named_children), types, spread)
    if function.type == "identifier" and walk.is_cpp:
        # A function is also looked for in the namespaces of its arguments' classes.
        homes = (out.member(each, OWN_NAMESPACE) for each in call.arguments)
        call.callee = out.first_of(callee, *(out.member(each, name, VALUE) for each in homes))
    if listed.has_error or not walk.is_cpp:
        # C has no overloads to choose from, and macros can hide the number of arguments.
        for each in call.arguments:
            walk.mention(each, listed)
        call.arguments, call.spread = (), True
    result = walk.record_call(call, name, listed, place)
    if last:
        walk.log.calls[last.end_byte] = result
    return result


def on_lambda_expression(walk: CWalker, node: Node) -> Ref:
    out, expected, declarator = walk.out, walk.expected_of(node), field(node, "declarator")
    with walk.function_body() as frame:
        frame.in_body = True
        walk.visit(field(node, "captures"))
        declare_template_parameters(walk, field(node, "template_parameters"))
        parameters = parameters_of(walk, declarator)
        for position, each in enumerate(parameters):
            walk.local(each.name, each.type or out.parameter_of(expected, position), 0, OBJECTS)
        walk.visit(field(node, "body"))
        returns = (declarator and trailing_type(walk, declarator)) or out.first_of(*frame.results)
    return out.function(parameters, returns)


def on_lambda_capture_initializer(walk: CWalker, node: Node) -> None:
    value = walk.out.instance(walk.visit(field(node, "right")))
    walk.local(field(node, "left"), value, node.end_byte, OBJECTS)


def on_return_statement(walk: CWalker, node: Node) -> None:
    walk.frame.results += [walk.visit_stored(each) for each in node.named_children]


def on_compound_statement(walk: CWalker, node: Node) -> None:
    with walk.block() as frame:
        frame.in_body = True
        walk.visit_children(node)


on_for_statement = on_while_statement = on_switch_statement = on_compound_statement


def on_if_statement(walk: CWalker, node: Node) -> None:
    # A chain of `else if` is followed in a loop, so that it does not count as nesting.
    waiting = node.named_children[::-1]
    with walk.block():
        while waiting:
            each = waiting.pop()
            if each.type == "else_clause" and each.named_child_count == 1:
                each = each.named_children[0]
                if each.type == "if_statement":
                    waiting += each.named_children[::-1]
                    continue
            walk.visit(each)


def on_catch_clause(walk: CWalker, node: Node) -> None:
    with walk.block():
        for each in parameters_of(walk, node):
            walk.local(each.name, each.type, spaces=OBJECTS)
        walk.visit(field(node, "body"))


def on_for_range_loop(walk: CWalker, node: Node) -> None:
    out, body = walk.out, field(node, "body")
    with walk.block():
        walk.visit(field(node, "initializer"))
        items = walk.visit(field(node, "right"))
        first = _through(walk, out.result_of(items, "begin"), "operator*")
        element = out.first_of(out.member(items, "_element"), first)
        found = read_declarator(walk, field(node, "declarator"), type_of(walk, field(node, "type")))
        value = element if is_deduced(node) else found.type
        bind_local(walk, found, value, (body or node).start_byte)
        walk.visit(body)


def bind_local(walk: CWalker, declarator: Declarator, value: Ref, at: int) -> None:
    if (name := declarator.name) is None:
        return
    if name.type != "structured_binding_declarator":
        walk.local(name, value, at, spaces=OBJECTS)
        return
    members = [walk.out.member(value, each) for each in ("first", "second")]
    for position, each in enumerate(name.named_children):
        part = members[position] if position < len(members) else UNKNOWN
        walk.local(each, part, at, spaces=OBJECTS)


def is_deduced(declaration: Node) -> bool:
    written = field(declaration, "type")
    return written is not None and written.type == "placeholder_type_specifier"
