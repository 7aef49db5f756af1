"""Rust's expressions: what each calls, and what type it has."""

import re

from tree_sitter import Node

from ..._facts.expressions import METHOD, TYPE, UNKNOWN, VALUE, Call, FirstOf, Ref, Tuple, TypeOf
from ..._facts.model import Parameter
from ..._facts.uses import Role
from ..._lowering.syntax import field, first_line, last_line, left_chain
from ..._lowering.visitor import literal
from ..._lowering.walker import positional
from .paths import (
    SLICE,
    last_name,
    parts,
    trait_method,
    type_arguments_of,
    type_of,
    value_of_path,
    value_of_prefix,
)
from .patterns import assign, bind_pattern, bind_untyped, field_named, learn, untyped_key
from .walker import Preamble, RustWalker

_OPERATORS = {"+": "add", "-": "sub", "*": "mul", "/": "div", "|": "bitor", "&": "bitand"}
# Whatever the type, these give something that has the receiver's members.
_KEEP_TYPE = frozenset({"clone", "to_owned", "borrow", "borrow_mut", "by_ref"})
# To the tracer, a value is the same inside these wrappers and out of them.
_WRAPPING = frozenset({"Ok", "Some", "String::from", "Arc::new", "Box::new", "Rc::new"})
_UNWRAPPING = frozenset({"unwrap", "expect", "clone", "map_err", "context"})
_ADD_ELEMENT = frozenset({"push", "push_back", "push_front", "insert"})
_STARTS_EMPTY = re.compile(
    rb"None$|vec!\[\]|(?:Vec|VecDeque|BinaryHeap|(?:Hash|BTree)(?:Map|Set))::(?:new|with_capacity)\("
)
_ESCAPE = re.compile(r'\\(?:([nrt"\\])|\r?\n\s*)')
_ESCAPED: dict[str | None, str] = {"n": "\n", "r": "\r", "t": "\t"}
_PLACEHOLDER = re.compile(r"\b_\b")


def read_statements(walk: RustWalker, node: Node, expected: Ref = UNKNOWN) -> Ref:
    """Visit the contents of a file, a block or a body, and give the last one's value."""
    value, preamble, previous_line = UNKNOWN, Preamble(), 0
    last = parts(node)[-1:] if expected else []
    keeps_macros = any(walk.text(each) == "macro_use" for each in walk.preamble.attributes)
    with walk.nested() as frame:
        if node.type != "source_file" and not keeps_macros:
            frame.macros_end = node.end_byte
        for child in node.named_children:
            if child.type in ("line_comment", "block_comment"):
                line = first_line(child)
                if preamble.comments and line > last_line(preamble.comments[-1]) + 1:
                    preamble.comments.clear()
                if line != previous_line and not field(child, "inner"):
                    preamble.comments.append(child)
            elif child.type == "attribute_item":
                preamble.attributes += parts(child)
            elif child.type != "inner_attribute_item":
                walk.preamble, preamble, previous_line = preamble, Preamble(), last_line(child)
                value = walk.visit_as(child, expected if child in last else UNKNOWN)
    return value


def on_block(walk: RustWalker, node: Node) -> Ref:
    with walk.block() as frame:
        frame.block_end = node.end_byte
        return read_statements(walk, node, walk.expected_of(node))


on_parenthesized_expression = on_reference_expression = on_unary_expression = RustWalker.visit_last
on_unsafe_block = on_async_block = on_const_block = on_else_clause = RustWalker.visit_last
on_boolean_literal = literal("bool")


def on_expression_statement(walk: RustWalker, node: Node) -> Ref:
    if node.children[-1].type != ";":
        return walk.visit_last(node)
    walk.visit_children(node)
    return UNKNOWN


def on_return_expression(walk: RustWalker, node: Node) -> None:
    for each in parts(node):
        walk.frame.results.append(walk.visit_as(each, walk.frame.returns))


def on_let_declaration(walk: RustWalker, node: Node) -> None:
    pattern, written, given = field(node, "pattern"), field(node, "type"), field(node, "value")
    declared = type_of(walk, written)
    value = walk.visit_as(given, declared)
    walk.visit(field(node, "alternative"))
    if written is not None and not _PLACEHOLDER.search(walk.text(written)):
        bind_pattern(walk, pattern, walk.out.holding(declared, value), node.end_byte)
        return
    value = _completed(walk, written, value, declared) if written else value
    empty = given is None or _STARTS_EMPTY.match(walk.source, given.start_byte, given.end_byte)
    if empty and pattern is not None and pattern.type == "identifier":
        bind_untyped(walk, pattern, value, node.end_byte)
    else:
        bind_pattern(walk, pattern, value, node.end_byte)


def _completed(walk: RustWalker, written: Node, value: Ref, declared: Ref) -> Ref:
    """A type such as `Vec<_>`, with the gap filled in from what was collected."""
    out, name = walk.out, last_name(walk, written)
    if name in ("Result", "Option"):
        element = out.member(out.member(value, "_item"), "_ok")
        return out.builtin(name, out.builtin("Vec", element))
    return out.first_of(value, declared) if name.startswith("Vec") else declared


def on_let_condition(walk: RustWalker, node: Node) -> None:
    value = walk.visit(field(node, "value"))
    bind_pattern(walk, field(node, "pattern"), value, node.end_byte)


def on_if_expression(walk: RustWalker, node: Node) -> Ref:
    expected = walk.expected_of(node)
    with walk.block():
        walk.visit(field(node, "condition"))
        value = walk.visit_as(field(node, "consequence") or field(node, "body"), expected)
    return _one_of(walk, [value, walk.visit_as(field(node, "alternative"), expected)])


on_while_expression = on_if_expression


def on_for_expression(walk: RustWalker, node: Node) -> None:
    element = walk.out.member(walk.visit(field(node, "value")), "_item")
    with walk.block():
        bind_pattern(walk, field(node, "pattern"), element)
        walk.visit(field(node, "body"))


def on_match_expression(walk: RustWalker, node: Node) -> Ref:
    expected = walk.expected_of(node)
    subject = walk.visit(field(node, "value"))
    return match_arms(walk, node, subject, expected)


def match_arms(walk: RustWalker, node: Node, subject: Ref, expected: Ref = UNKNOWN) -> Ref:
    values: list[Ref] = []
    for arm in parts(field(node, "body")):
        with walk.block() as frame:
            frame.block_end = arm.end_byte
            if pattern := field(arm, "pattern"):
                bind_pattern(walk, pattern.child(0), subject)
                walk.visit(field(pattern, "condition"))
            values.append(walk.visit_as(field(arm, "value"), expected))
    return _one_of(walk, values)


def _one_of(walk: RustWalker, branches: list[Ref]) -> Ref:
    """All branches have one type, but in `(a, None)` and `(None, b)` each shows half of it."""
    out, types = walk.out, list(map(walk.out.type_of, branches))
    known = (walk.facts.expressions[each] for each in types)
    rows = [each.items for each in known if isinstance(each, Tuple)]
    if len(rows) < 2:
        return out.holding(out.first_of(*types), out.either(branches))
    return out.add(Tuple(tuple(out.first_of(*column) for column in zip(*rows, strict=False))))


def on_closure_expression(walk: RustWalker, node: Node) -> Ref:
    out, expected, listed = walk.out, walk.expected_of(node), field(node, "parameters")
    patterns = [c for c in listed.children if c.type == "_" or c.is_named] if listed else []
    patterns = [each for each in patterns if not each.is_extra]
    returns = type_of(walk, field(node, "return_type"))
    with walk.function_body(returns=returns):
        for position, each in enumerate(patterns):
            value = out.parameter_of(expected, position)
            if each.type == "parameter":
                value = out.first_of(type_of(walk, field(each, "type")), value)
            bind_pattern(walk, field(each, "pattern") or each, value)
        result, scope = walk.visit_as(field(node, "body"), returns), walk.scope
    parameters = [Parameter(walk.word(field(each, "pattern") or each)) for each in patterns]
    return out.function(parameters, out.first_of(returns, result), scope)


def on_identifier(walk: RustWalker, node: Node) -> Ref:
    return UNKNOWN if walk.text(node) == "None" else walk.name(node, VALUE)


def on_self(walk: RustWalker, node: Node) -> Ref:
    return walk.look_up(node, VALUE, node.start_byte)


def on_scoped_identifier(walk: RustWalker, node: Node) -> Ref:
    return value_of_path(walk, node, METHOD)


def on_generic_function(walk: RustWalker, node: Node) -> Ref:
    return walk.visit(field(node, "function"))


def on_field_expression(walk: RustWalker, node: Node) -> Ref:
    holder, name = walk.visit(field(node, "value")), walk.field_word(node, "field")
    member = walk.member(holder, name if name.isdecimal() else field(node, "field"), VALUE)
    if holder and name.isdecimal() and len(name) <= 2:
        return walk.out.first_of(walk.out.item(holder, int(name)), member)
    return member


def on_call_expression(walk: RustWalker, node: Node) -> Ref:
    out, expected = walk.out, walk.expected_of(node)
    function = field(node, "function")
    if function is None:
        return UNKNOWN
    generic, types = None, []
    if function.type == "generic_function":
        generic, types = function, type_arguments_of(walk, function, {})
        function = field(function, "function") or function
    if function.type != "field_expression":
        return _path_call(walk, node, function, types, expected)
    subject, named = field(function, "value"), field(function, "field") or function
    receiver, name = walk.visit(subject), walk.word(named)
    callee = walk.member(receiver, named, METHOD)
    if name == "fmt" and parts(field(node, "arguments")):
        # Most types have two of these, and each is used from within its like.
        callee = out.first_of(out.member(receiver, trait_method(walk.frame.trait, name)), callee)
    value, arguments = _call(walk, node, callee, name, named, types)
    if name in _ADD_ELEMENT and any(arguments) and (key := untyped_key(walk, subject)):
        is_map = len(arguments) == 2
        learn(walk, key, out.builtin("HashMap" if is_map else "Vec", *arguments))
    if name == "collect" and generic is not None and types:
        written = parts(field(generic, "type_arguments"))[0]
        has_gap = _PLACEHOLDER.search(walk.text(written))
        return _completed(walk, written, value, types[0]) if has_gap else types[0]
    if name == "push_str":
        assign(walk, subject, out.sum(UNKNOWN, (receiver, *arguments)), node.end_byte)
    value = out.first_of(value, receiver) if name in _KEEP_TYPE else value
    return out.holding(value, receiver) if name in _UNWRAPPING else value


def _path_call(
    walk: RustWalker, node: Node, function: Node, types: list[Ref], expected: Ref
) -> Ref:
    out, name = walk.out, last_name(walk, function)
    written = field(function, "path")
    if name == "default" and last_name(walk, written) == "Default":
        callee = out.member(expected, name, METHOD)
    elif name == "Self":
        walk.visit_all_stored(parts(field(node, "arguments")))
        return walk.look_up(name, TYPE)
    else:
        callee = walk.visit(function)
    trait = last_name(walk, written)
    spelt = f"{trait}::{name}" if trait else name
    chosen = out.reserve() if trait[:1].isupper() and name[:1].islower() else callee
    value, arguments = _call(walk, node, chosen, name, function, types, written is not None)
    if chosen != callee:  # `Trait::method(x)` runs the method of `x`.
        own = out.member(arguments[0], trait_method(trait, name)) if arguments else UNKNOWN
        walk.facts.expressions[chosen] = FirstOf((own, callee))
    if name == "clone" and written is not None and arguments:
        return arguments[0]
    if name in ("default", "from") and written is not None:
        value = out.first_of(value, value_of_prefix(walk, written))
    return out.holding(value, arguments[0]) if arguments and spelt in _WRAPPING else value


def _call(
    walk: RustWalker,
    node: Node,
    callee: Ref,
    name: str,
    at: Node,
    types: list[Ref],
    by_path: bool = False,
) -> tuple[Ref, tuple[Ref, ...]]:
    """A call `by_path`, such as `Type::method(x)`, may count the receiver as an argument."""
    arguments = positional(parts(field(node, "arguments")))
    call, place = walk.lower_call(callee, arguments, types, spread=by_path)
    return walk.record_call(call, name, at, place), call.arguments


def on_struct_expression(walk: RustWalker, node: Node) -> Ref:
    out, named = walk.out, field(node, "name")
    made, name = type_of(walk, named), last_name(walk, named)
    walk.mark(named, Role.CALL)
    for each in parts(field(node, "body")):
        if each.type != "base_field_initializer":
            key = field(each, "field") or next(iter(parts(each)), None)
            walk.also_use(key, field_named(walk, made, name, key), Role.WRITE)
        if each.type == "field_initializer":
            expected = out.member(made, walk.field_word(each, "field"), VALUE)
            value = walk.visit_as(field(each, "value"), expected)
        else:
            value = walk.visit_as(next(iter(parts(each)), None), made)
        walk.mention(value, each)
    if made and name != "Self":
        walk.call(out.add(TypeOf(made)), name, node)
    return made


def on_assignment_expression(walk: RustWalker, node: Node) -> None:
    left = field(node, "left")
    value = walk.visit_as(field(node, "right"), walk.visit(left))
    walk.mark(left, Role.WRITE)
    walk.mention(value, node)
    if key := untyped_key(walk, left):
        learn(walk, key, value)
    assign(walk, left, value, node.end_byte)


def on_compound_assignment_expr(walk: RustWalker, node: Node) -> None:
    walk.visit_children(node)
    walk.mark(field(node, "left"), Role.WRITE)


def on_try_expression(walk: RustWalker, node: Node) -> Ref:
    value = walk.visit_last(node)
    return walk.out.holding(walk.out.member(value, "_ok"), value)


def on_await_expression(walk: RustWalker, node: Node) -> Ref:
    # An `async fn` is taken to give its result directly.
    value = walk.visit_last(node)
    return walk.out.first_of(walk.out.member(value, "_awaited"), value)


def on_index_expression(walk: RustWalker, node: Node) -> Ref:
    written = parts(node)
    values = walk.visit_each(written)
    if not values:
        return UNKNOWN
    if written[-1].type == "range_expression":
        return walk.out.first_of(walk.out.member(values[0], "_sliced"), values[0])
    return walk.out.member(values[0], "_indexed")


def on_binary_expression(walk: RustWalker, node: Node) -> Ref:
    first, chain = left_chain(node)
    terms = [value := walk.visit(first)]
    for each in chain:
        terms.append(right := walk.visit(field(each, "right")))
        method = _OPERATORS.get(walk.field_word(each, "operator"))
        callee = walk.out.member(value, method, METHOD) if method else UNKNOWN
        value = callee and walk.out.add(Call(callee, (right,)))
    is_sum = value and all(walk.field_word(each, "operator") == "+" for each in chain)
    return walk.out.sum(value, terms) if is_sum else value


def on_type_cast_expression(walk: RustWalker, node: Node) -> Ref:
    walk.visit(field(node, "value"))
    return type_of(walk, field(node, "type"))


def on_tuple_expression(walk: RustWalker, node: Node) -> Ref:
    return walk.out.add(Tuple(tuple(walk.visit_all_stored(parts(node)))))


def on_array_expression(walk: RustWalker, node: Node) -> Ref:
    items = walk.visit_all_stored(parts(node))
    return walk.out.collection(walk.out.builtin(SLICE, *items[:1]), items)


def on_range_expression(walk: RustWalker, node: Node) -> Ref:
    ends = walk.visit_each(parts(node))
    return walk.out.builtin("Iterator", walk.out.first_of(*ends))


def on_string_literal(walk: RustWalker, node: Node) -> Ref:
    if walk.starts_with(node, b"b"):
        return walk.out.builtin(SLICE)
    return walk.out.text(walk.out.builtin(walk.string_class), (text_of(walk, node),))


def text_of(walk: RustWalker, literal: Node) -> str:
    """What a string literal says. A backslash at the end of a line also skips the next indent."""
    text = walk.text(literal).partition('"')[2].rpartition('"')[0]
    if literal.type == "raw_string_literal":
        return text
    return _ESCAPE.sub(lambda each: _ESCAPED.get(each[1], each[1] or ""), text)


on_raw_string_literal = on_string_literal


def on_char_literal(walk: RustWalker, node: Node) -> Ref:
    return walk.out.builtin("u8" if walk.starts_with(node, b"b") else "char")
