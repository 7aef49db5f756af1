"""Go's expressions and statements: values, calls, local variables and their blocks."""

from tree_sitter import Node

from ..._facts.expressions import ANY, UNKNOWN, Call, Function, Item, ParameterOf, Ref
from ..._facts.model import LOCAL, Signature
from ..._facts.uses import Role
from ..._lowering.syntax import child_of, children_of, field, fields, left_chain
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
_NAMED_TYPES = ("type_identifier", "qualified_type", "generic_type")
_PREDECLARED = frozenset({
    "any", "append", "bool", "byte", "cap", "clear", "close", "complex", "complex64", "complex128",
    "copy", "delete", "error", "float32", "float64", "imag", "int", "int8", "int16", "int32",
    "int64", "len", "make", "max", "min", "new", "panic", "print", "println", "real", "recover",
    "rune", "string", "uint", "uint8", "uint16", "uint32", "uint64", "uintptr",
})  # fmt: skip


def on_parenthesized_expression(walk: GoWalker, node: Node) -> Ref:
    return walk.out.first_of(*walk.visit_each(parts(node)))


on_variadic_argument = on_parenthesized_expression


def on_unary_expression(walk: GoWalker, node: Node) -> Ref:
    value = walk.visit(field(node, "operand"))
    receives = walk.field_text(node, "operator") == "<-"
    return walk.out.member(value, "_item") if receives else value


def on_binary_expression(walk: GoWalker, node: Node) -> Ref:
    first, steps = left_chain(node)
    values = [walk.visit(first)]
    for step in steps:
        right = walk.visit(field(step, "right"))
        operator = walk.field_text(step, "operator")
        if operator in _COMPARISONS:
            values = []
        elif operator not in ("<<", ">>"):
            values.append(right)
    return walk.out.first_of(*values)


def on_index_expression(walk: GoWalker, node: Node) -> Ref:
    value = walk.visit(field(node, "operand"))
    walk.visit(field(node, "index"))
    return walk.out.member(value, "_item")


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
    walk.visit_as(field(node, "body"), value)
    return value


def on_literal_value(walk: GoWalker, node: Node) -> None:
    literal, keys = walk.expected_of(node), UNKNOWN
    for element in parts(node):
        *before, last = parts(element) if element.type == "keyed_element" else [element]
        for key in before:
            if (name := key.child(0)) is not None and name.type == "identifier":
                keys = keys or _keys_of(walk, literal)
                _bare_key(walk, name, literal, keys)
            else:
                _element(walk, key, literal, "_first")
        walk.mention(_element(walk, last, literal, "_item"), last)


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


def read_function(walk: GoWalker, node: Node) -> Signature:
    """Read a function, whose type parameters go in the current scope, and give its signature."""
    type_parameters = declare_type_parameters(walk, field(node, "type_parameters"))
    # In `func(url url.URL)`, the type is not hidden by the parameter.
    body_scope = walk.out.scope(walk.scope)
    signature = read_signature(walk, node, body_scope)
    signature.type_parameters, walk.scope = type_parameters, body_scope
    if body := field(node, "body"):
        walk.visit_children(body)
    return signature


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
    value = walk.record_call(call, name, written)
    walk.routes.read_call(value, call, arguments)
    return value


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


on_block = on_if_statement = on_for_statement = GoWalker.visit_block
on_expression_switch_statement = GoWalker.visit_block
on_expression_case = on_default_case = on_communication_case = GoWalker.visit_block


def on_type_switch_statement(walk: GoWalker, node: Node) -> None:
    with walk.block():
        walk.visit(field(node, "initializer"))
        subject, alias = walk.visit(field(node, "value")), field(node, "alias")
        for case in children_of(node, "type_case", "default_case"):
            types = [type_of(walk, each) for each in fields(case, "type") if each.is_named]
            with walk.block():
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
    _assign(walk, parts(field(node, "left")))
    walk.visit_all_stored(parts(field(node, "right")))


def on_inc_statement(walk: GoWalker, node: Node) -> None:
    _assign(walk, parts(node))


on_dec_statement = on_inc_statement


def _assign(walk: GoWalker, targets: list[Node]) -> None:
    for each in targets:
        walk.visit(each)
        if each.type in ("identifier", "selector_expression"):
            walk.mark(each, Role.WRITE)


def on_return_statement(walk: GoWalker, node: Node) -> None:
    for listed in parts(node):
        walk.visit_all_stored(parts(listed))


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
        if walk.text(name) not in declared:  # Otherwise `:=` only assigns, and the type stays.
            walk.bind(name, value, node.end_byte, ANY, LOCAL)


def values_of(walk: GoWalker, nodes: list[Node], count: int) -> list[Ref]:
    """What `count` variables get from some expressions, or from one with several results."""
    values = walk.visit_all_stored(nodes)
    is_call = len(nodes) == 1 and nodes[0].type.startswith(("call", "type_conversion"))
    if is_call and count > 1:
        return [walk.out.add(Item(values[0], position)) for position in range(count)]
    # A variable can be given another function later, so it stands for no particular one.
    return [walk.out.instance(each) for each in values] + [UNKNOWN] * (count - len(values))
