"""Go's expressions and statements: values, calls, local variables and their blocks."""

import re

from tree_sitter import Node

from ..._facts.expressions import ANY, UNKNOWN, Call, Function, Item, ParameterOf, Ref, Text, Tuple
from ..._facts.model import END, LOCAL, Signature
from ..._facts.uses import Role
from ..._lowering.syntax import child_of, children_of, field, fields, first_line, left_chain
from ..._lowering.walker import positional
from .types import (
    NAMES,
    declare_type_parameters,
    last_name,
    name_in,
    parts,
    read_signature,
    type_arguments_of,
    type_of,
)
from .walker import GoWalker

_COMPARISONS = frozenset({"==", "!=", "<", "<=", ">", ">=", "&&", "||"})
_ESCAPE = re.compile(r'\\([nrt"\\])')
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_NAMED_TYPES = ("type_identifier", "qualified_type", "generic_type")
_PREDECLARED = frozenset({
    "any", "append", "bool", "byte", "cap", "clear", "close", "complex", "complex64", "complex128",
    "copy", "delete", "error", "float32", "float64", "imag", "int", "int8", "int16", "int32",
    "int64", "len", "make", "max", "min", "new", "panic", "print", "println", "real", "recover",
    "rune", "string", "uint", "uint8", "uint16", "uint32", "uint64", "uintptr",
})  # fmt: skip
# Later assignments to a variable are not followed, which keeps its look-ups cheap.
_MAX_ASSIGNMENTS = 32


def on_interpreted_string_literal(walk: GoWalker, node: Node) -> Ref:
    text = _ESCAPE.sub(lambda each: _ESCAPED.get(each[1], each[1]), walk.text(node)[1:-1])
    return walk.out.text(UNKNOWN, (text,))


def on_raw_string_literal(walk: GoWalker, node: Node) -> Ref:
    return walk.out.text(UNKNOWN, (walk.text(node)[1:-1],))


def on_parenthesized_expression(walk: GoWalker, node: Node) -> Ref:
    return walk.out.first_of(*walk.visit_each(parts(node)))


on_variadic_argument = on_parenthesized_expression


def on_unary_expression(walk: GoWalker, node: Node) -> Ref:
    value = walk.visit(field(node, "operand"))
    receives = walk.field_text(node, "operator") == "<-"
    return walk.out.member(value, "_item") if receives else value


def on_binary_expression(walk: GoWalker, node: Node) -> Ref:
    first, steps = left_chain(node)
    values, is_sum = [walk.visit(first)], True
    for step in steps:
        right = walk.visit(field(step, "right"))
        operator = walk.field_text(step, "operator")
        is_sum &= operator == "+"
        if operator in _COMPARISONS:
            values = []
        elif operator not in ("<<", ">>"):
            values.append(right)
    type_ = walk.out.first_of(*map(walk.out.type_of, values))
    return walk.out.sum(type_, values) if is_sum else type_


def on_index_expression(walk: GoWalker, node: Node) -> Ref:
    value = walk.visit(field(node, "operand"))
    out, key = walk.out, walk.visit(field(node, "index"))
    # To the tracer it is a call, so that a rule can read the key.
    look_up = value and key and out.add(Call(out.member(value, "_index"), (key,)))
    return out.holding(out.member(value, "_item"), look_up)


def on_slice_expression(walk: GoWalker, node: Node) -> Ref:
    values = walk.visit_each(parts(node))
    return values[0]


def on_type_assertion_expression(walk: GoWalker, node: Node) -> Ref:
    walk.visit(field(node, "operand"))
    return type_of(walk, field(node, "type"))


def on_composite_literal(walk: GoWalker, node: Node) -> Ref:
    written = field(node, "type")
    value = type_of(walk, written)
    if written is not None and written.type in _NAMED_TYPES:
        named = field(written, "type") or written
        walk.call(walk.visit(named), "", node)
        walk.mark(named, Role.CALL)
    return walk.visit_as(field(node, "body"), value) or value


def on_literal_value(walk: GoWalker, node: Node) -> Ref:
    out, literal, in_scope = walk.out, walk.expected_of(node), UNKNOWN
    items: list[Ref] = []
    keys: list[Ref] = []
    for element in parts(node):
        *before, last = parts(element) if element.type == "keyed_element" else [element]
        target = UNKNOWN
        for key in before:
            if (name := key.child(0)) is not None and name.type == "identifier":
                in_scope = in_scope or _keys_of(walk, literal)
                _bare_key(walk, name, literal, in_scope)
                keys.append(out.text(UNKNOWN, (walk.text(name),)))
                target = out.member(literal, walk.text(name), NAMES)
            else:
                keys.append(_element(walk, key, literal, "_first"))
        items.append(walk.mention(_element(walk, last, literal, "_item"), last))
        out.store(target, items[-1], first_line(last))
    return out.collection(literal, items, keys) if items else literal


def _element(walk: GoWalker, node: Node, literal: Ref, part: str) -> Ref:
    """A key or an item. One that is only `{…}` takes its type from that part of the container."""
    inner = node.child(0) if node.type == "literal_element" else node
    is_elided = inner is not None and inner.type == "literal_value"
    return walk.visit_as(inner, walk.out.member(literal, part) if is_elided else UNKNOWN)


def _keys_of(walk: GoWalker, literal: Ref) -> Ref:
    """The file's scope if a literal turns out to be a map, a slice or an array, else nothing."""
    return literal and walk.out.add(Call(walk.out.member(literal, "_keys"), (walk.file_scope,)))


def _bare_key(walk: GoWalker, name: Node, literal: Ref, keys: Ref) -> None:
    """A field of a struct, or a name in scope. Only the literal's type can tell which."""
    out, word = walk.out, walk.text(name)
    in_scope = out.member(keys, word, NAMES) if walk.local_value(word) is None else UNKNOWN
    walk.also_use(name, out.first_of(out.member(literal, word, NAMES), in_scope), Role.KEY)


def on_func_literal(walk: GoWalker, node: Node) -> Ref:
    with walk.function_body():
        return walk.out.add(Function(walk.out.signature(read_function(walk, node))))


def read_function(
    walk: GoWalker, node: Node, receiver: Node | None = None, receiver_type: Ref = UNKNOWN
) -> Signature:
    """Read a function, whose type parameters go in the current scope, and give its signature."""
    type_parameters = declare_type_parameters(walk, field(node, "type_parameters"))
    # In `func(url url.URL)`, the type is not hidden by the parameter.
    body_scope = walk.out.scope(walk.scope)
    signature = read_signature(walk, node, body_scope)
    signature.type_parameters, walk.scope = type_parameters, body_scope
    if receiver is not None:
        signature.receiver = walk.text(receiver)
        walk.bind(receiver, receiver_type, node.start_byte, ANY, LOCAL)
    if body := field(node, "body"):
        walk.branch_end = END if node.type != "func_literal" else body.end_byte
        walk.visit_children(body)
        _note_results(walk, signature)
    return signature


def _note_results(walk: GoWalker, signature: Signature) -> None:
    """Keep what the body returns. Of several results, only the first says anything useful."""
    out, declared = walk.out, walk.facts.expressions[signature.returns]
    signature.result = out.either(walk.frame.results)
    if isinstance(declared, Tuple) and declared.items:
        declared.items = (out.holding(declared.items[0], signature.result), *declared.items[1:])


def on_call_expression(walk: GoWalker, node: Node) -> Ref:
    function, written = field(node, "function"), field(node, "arguments")
    arguments, name = parts(written), last_name(walk, function)
    if function is None or written is None:
        walk.visit_children(node)
        return UNKNOWN
    built_in = function.type == "identifier" and name in _PREDECLARED
    if built_in and name in ("make", "new") and arguments and walk.local_value(name) is None:
        for size in arguments[1:]:
            walk.visit(size)
        return type_of(walk, arguments[0])
    types = type_arguments_of(walk, field(node, "type_arguments"))
    if function.type == "index_expression":
        callee = _instantiated(walk, field(function, "operand"))
        types = (type_of(walk, field(function, "index")),)
    else:
        callee = walk.visit(function)
    walk.mark(name_in(function), Role.CALL)
    if built_in:
        name = ""  # A call of a built-in is not worth listing as unresolved.
    call, _ = walk.lower_call(callee, positional(arguments), types)
    return walk.record_call(call, name, written)


def _instantiated(walk: GoWalker, node: Node | None) -> Ref:
    """What `f[x]` calls: an item of the collection `f`, or else the generic function."""
    value = walk.visit(node)
    return walk.out.first_of(walk.out.member(value, "_item"), value)


def on_type_conversion_expression(walk: GoWalker, node: Node) -> Ref:
    written, operand = field(node, "type"), field(node, "operand")
    argument = walk.visit(operand)
    if written is None or written.type != "generic_type":
        return type_of(walk, written)
    # The grammar reads the call `f[T](x)` as a conversion.
    callee = _instantiated(walk, field(written, "type"))
    types = type_arguments_of(walk, field(written, "type_arguments"))
    call = Call(callee, (argument,), type_arguments=types)
    walk.mark(name_in(written), Role.CALL)
    return walk.record_call(call, last_name(walk, written), node)


def on_block(walk: GoWalker, node: Node) -> None:
    outer, walk.branch_end = walk.branch_end, node.end_byte
    walk.visit_block(node)
    walk.branch_end = outer


on_expression_case = on_default_case = on_communication_case = on_block
on_if_statement = on_for_statement = on_expression_switch_statement = GoWalker.visit_block


def on_type_switch_statement(walk: GoWalker, node: Node) -> None:
    with walk.block():
        walk.visit(field(node, "initializer"))
        subject, alias = walk.visit(field(node, "value")), field(node, "alias")
        for case in children_of(node, "type_case", "default_case"):
            types = [type_of(walk, each) for each in fields(case, "type") if each.is_named]
            with walk.block():
                walk.branch_end = case.end_byte
                if alias is not None:
                    walk.bind(alias, types[0] if len(types) == 1 else subject, 0, ANY, LOCAL)
                for each in parts(case)[len(types) :]:
                    walk.visit(each)


def on_short_var_declaration(walk: GoWalker, node: Node) -> None:
    names, right = parts(field(node, "left")), field(node, "right")
    written = parts(right) if right and right.type == "expression_list" else [right]
    _declare_all(walk, node, names, values_of(walk, [w for w in written if w], len(names)))


on_receive_statement = on_short_var_declaration


def on_assignment_statement(walk: GoWalker, node: Node) -> None:
    out, targets = walk.out, parts(field(node, "left"))
    before, operator = _assign(walk, targets), walk.field_text(node, "operator")
    values = _results(walk, parts(field(node, "right")), len(targets))
    for target, old, value in zip(targets, before, values, strict=False):
        if operator == "+=":
            value = out.sum(UNKNOWN, (old, value))
        elif operator != "=":
            continue
        if target.type == "identifier" and walk.local_value(walk.text(target)) is not None:
            _rebind(walk, walk.text(target), value, node.end_byte)
        elif target.type in ("identifier", "selector_expression"):
            out.store(old, value, first_line(node))


def _rebind(walk: GoWalker, name: str, value: Ref, at: int) -> None:
    """Give a local variable another value. It keeps its type."""
    scope = walk.scope_with(name, walk.scope)
    earlier = walk.scopes[scope].names[name]
    if len(earlier) <= _MAX_ASSIGNMENTS:
        held = walk.out.holding(walk.out.type_of(earlier[0].value), value)
        walk.bind_in(scope, name, held, at, walk.branch_end, declaration=LOCAL)


def on_inc_statement(walk: GoWalker, node: Node) -> None:
    _assign(walk, parts(node))


on_dec_statement = on_inc_statement


def _assign(walk: GoWalker, targets: list[Node]) -> list[Ref]:
    values = walk.visit_each(targets)
    for each in targets:
        if each.type in ("identifier", "selector_expression"):
            walk.mark(each, Role.WRITE)
    return values


def on_return_statement(walk: GoWalker, node: Node) -> None:
    for listed in parts(node):
        first, *others = walk.visit_all_stored(parts(listed)) or [UNKNOWN]
        # In `return "", err` the text only fills a place.
        if not (others and walk.facts.expressions[first] == Text(UNKNOWN, ("",))):
            walk.frame.results.append(first)


def on_range_clause(walk: GoWalker, node: Node) -> None:
    out, subject = walk.out, walk.visit(field(node, "right"))
    yields = out.add(ParameterOf(subject, 0))
    values = [
        out.first_of(out.member(subject, member), out.add(ParameterOf(yields, position)))
        for position, member in enumerate(("_first", "_second"))
    ]
    _declare_all(walk, node, parts(field(node, "left")), values)


def _declare_all(walk: GoWalker, node: Node, names: list[Node], values: list[Ref]) -> None:
    if not child_of(node, ":="):
        _assign(walk, names)
        return
    declared = walk.facts.scopes[walk.scope].names
    for name, value in zip(names, values, strict=False):
        if walk.text(name) not in declared:
            walk.bind_in(walk.scope, name, value, node.end_byte, declaration=LOCAL)
        else:
            _rebind(walk, walk.text(name), value, node.end_byte)


def values_of(walk: GoWalker, nodes: list[Node], count: int) -> list[Ref]:
    """What `count` variables get from some expressions, or from one with several results."""
    out, values = walk.out, _results(walk, nodes, count)
    if len(nodes) == 1 and count > 1 and values[-1]:
        return values
    # A variable can be given another function later, so it stands for no particular one.
    return [out.holding(out.instance(out.type_of(each)), each) for each in values]


def _results(walk: GoWalker, nodes: list[Node], count: int) -> list[Ref]:
    values = walk.visit_all_stored(nodes)
    is_call = len(nodes) == 1 and nodes[0].type.startswith(("call", "type_conversion"))
    if is_call and count > 1:
        return [walk.out.add(Item(values[0], position)) for position in range(count)]
    return values + [UNKNOWN] * (count - len(values))
