"""Python's expressions: names, calls, collections and operators."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from ..._facts.expressions import (
    ANY,
    UNKNOWN,
    Call,
    Receiver,
    Ref,
    Super,
    Tuple,
    TypeOf,
    TypeVariable,
)
from ..._facts.uses import Role
from ..._lowering.syntax import first_line, left_chain
from ..._lowering.syntax import operands_and_errors as operands
from ..._lowering.walker import ITEMS_TYPED, Argument
from .annotations import annotation
from .variables import STARRED, assign, narrow
from .walker import PythonWalker

_SPECIAL_NAMES = frozenset(
    {"__import__", "cast", "cls", "import_module", "super", "type", "TypeVar"}
)
_STATEMENT_LISTS = frozenset({"block", "expression_statement", "module"})
_ESCAPE = re.compile(r"""\\(?:([nrt"'\\])|\r?\n)""")
_ESCAPED: dict[str | None, str] = {"n": "\n", "r": "\r", "t": "\t"}


def on_identifier(walk: PythonWalker, node: Node) -> Ref:
    name = walk.source[node.start_byte : node.end_byte].decode()
    return walk.constants.get(name) or walk.name(node, ANY, name)


def on_attribute(walk: PythonWalker, node: Node) -> Ref:
    parts = node.named_children
    owner, name = walk.visit(parts[0]), walk.text(parts[-1])
    if name == "__class__":
        return owner and walk.out.add(TypeOf(owner))
    member = walk.member(owner, parts[-1], ANY, name)
    return walk.as_narrowed(node, member, ANY) if walk.narrowed_paths else member


def on_call(walk: PythonWalker, node: Node) -> Ref:
    out, parts = walk.out, node.named_children
    function, listed = parts[0], parts[-1]
    if function.type == "list_splat":  # The grammar reads `*f()` as a call of `*f`.
        function = function.named_children[-1]
    if function.type == "subscript":
        callee, name = _subscripted_callee(walk, function)
    else:
        callee, name = walk.visit(function), walk.last_name(function)
    nodes = operands(listed) if listed.type == "argument_list" else [listed]
    call, place = walk.lower_call(callee, _arguments(walk, callee, nodes) if nodes else ())
    call.spread = len(call.arguments) < len(nodes)
    if name not in _SPECIAL_NAMES:
        return walk.record_call(call, name, function, place)
    unnamed = call.arguments[: len(call.arguments) - len(call.keywords)]
    if name in ("import_module", "__import__"):
        walk.facts.has_computed_import = True
    elif name == "super" and function.type == "identifier":
        this = unnamed[0] and out.add(Receiver(unnamed[0])) if unnamed else walk.frame.this
        return this and out.add(Super(this))
    elif name == "cls" == walk.frame.receiver:
        # `cls()` makes whichever subclass the method was called on, so it is no sure call.
        walk.mention(callee, function)
        walk.mention(out.member(callee, "__init__"), function)
        return out.instance(callee)
    result = walk.record_call(call, name, function, place)
    return _special_form(walk, name, function, nodes, unnamed) or result


def _subscripted_callee(walk: PythonWalker, function: Node) -> tuple[Ref, str]:
    """What is called, and the name that it is called by."""
    name = walk.last_name(function.named_children[0])
    if name[:1].isupper() and not name.isupper():  # `Box[int]()`, not `HANDLERS[key]()`
        return walk.out.add(TypeOf(annotation(walk, function))), name
    return walk.visit(function), name


def _arguments(walk: PythonWalker, callee: Ref, nodes: list[Node]) -> Iterator[Argument]:
    """The arguments that are passed one by one. Starred ones are only searched for calls."""
    for node in nodes:
        kind = node.type
        if kind == "keyword_argument":
            walk.also_use(keyword := node.child(0), callee, Role.KEYWORD)
            yield walk.text(keyword), node.named_children[-1]
        elif kind in STARRED:
            walk.visit(node)
        else:
            yield "", node


def _special_form(
    walk: PythonWalker, name: str, function: Node, nodes: list[Node], values: Sequence[Ref]
) -> Ref:
    if name == "type" and function.type == "identifier" and len(nodes) == len(values) == 1:
        return walk.out.add(TypeOf(values[0]))
    if name == "cast" and len(nodes) == 2 and nodes[0].type != "call":
        return annotation(walk, nodes[0])
    if name == "TypeVar":
        bounds = (each.named_children[-1] for each in nodes if walk.starts_with(each, b"bound"))
        return walk.out.add(TypeVariable(annotation(walk, next(bounds, None))))
    return UNKNOWN


def on_subscript(walk: PythonWalker, node: Node) -> Ref:
    parts = operands(node)
    (value, *keys), index = walk.visit_each(parts), parts[-1]
    if not value or index.type == "slice":
        return value
    if walk.last_name(parts[0]) == "environ":  # Only a call has a site, for rules to read.
        read = Call(walk.out.member(value, "__getitem__"), tuple(keys))
        return walk.out.call(read, "__getitem__", walk.definition, first_line(node))
    item = walk.out.result_of(value, "__getitem__")
    if index.type == "integer" and (digit := walk.text(index)).isdecimal() and len(digit) == 1:
        return walk.out.first_of(walk.out.item(value, int(digit)), item)
    return item


def _items(walk: PythonWalker, node: Node) -> list[Ref]:
    return [item and walk.mention(item, node) for item in walk.visit_each(operands(node))]


def on_list(walk: PythonWalker, node: Node) -> Ref:
    if any(each.type == "list_splat" for each in node.named_children):
        return _spread(walk, node)
    return walk.collection(node.type, _items(walk, node))


def _spread(walk: PythonWalker, node: Node) -> Ref:
    """`[a, *b]` is `[a] + b`."""
    out, items, terms = walk.out, [], []
    for each in operands(node):
        if each.type == "list_splat":
            terms.append(walk.visit(each.named_children[-1]))
        else:
            items.append(walk.mention(walk.visit(each), node))
            terms.append(out.collection(UNKNOWN, items[-1:]))
    return out.sum(out.type_of(walk.collection(node.type, items)), terms)


on_set = on_list


def on_tuple(walk: PythonWalker, node: Node) -> Ref:
    items = _items(walk, node)
    if not any(map(walk.out.type_of, items)):
        return walk.out.collection(UNKNOWN, items)
    any_item = walk.collection("tuple", items)
    if len(items) > ITEMS_TYPED or any(each.type in STARRED for each in node.named_children):
        return any_item
    return walk.out.add(Tuple(tuple(items), any_item))


on_expression_list = on_tuple


def on_dictionary(walk: PythonWalker, node: Node) -> Ref:
    out, keys, values, types = walk.out, [], [], []
    for child in node.named_children:
        if child.type != "pair":
            walk.visit(child)
            continue
        written = _items(walk, child)
        keys.append(written[0])
        values.append(written[-1])
        types.append(_type_in_table(walk, child, written[-1]))
    return out.collection(
        out.builtin("dict", UNKNOWN, out.either(types[:ITEMS_TYPED])), values, keys
    )


def on_pair(walk: PythonWalker, node: Node) -> Ref:
    return _type_in_table(walk, node, _items(walk, node)[-1])


def _type_in_table(walk: PythonWalker, pair: Node, value: Ref) -> Ref:
    # A table of named functions or classes says which may be called, but never which is.
    is_made = pair.named_children[-1].type in ("call", "list", "dictionary")
    return walk.out.type_of(value) if is_made else UNKNOWN


def on_list_comprehension(walk: PythonWalker, node: Node) -> Ref:
    out, (body, *clauses) = walk.out, operands(node)
    with walk.inside(walk.scope) as frame:
        for clause in clauses:
            parts = operands(clause)
            if clause.type == "for_in_clause" and len(parts) > 1:
                element = walk.loop_value(parts[-1], walk.starts_with(clause, b"async"))
                # A scope for each clause lets the body, which stands first, see all their names.
                walk.scope = frame.outer_scope = out.scope(walk.scope)
                assign(walk, parts[0], element, 0)
            else:
                walk.visit(clause)
                narrow(walk, parts[0] if parts else None, True, body.start_byte, body.end_byte)
        value = walk.visit(body)
    if node.type == "dictionary_comprehension":
        return out.builtin("dict", UNKNOWN, value)
    type_ = out.builtin("_Iterator" if node.type == "generator_expression" else "list", value)
    return out.collection(type_, (value,)) if body.type == "call" else type_


on_set_comprehension = on_dictionary_comprehension = on_list_comprehension
on_generator_expression = on_list_comprehension


def on_parenthesized_expression(walk: PythonWalker, node: Node) -> Ref:
    return walk.out.either(walk.visit_each(node.named_children))


on_await = on_parenthesized_expression


def on_boolean_operator(walk: PythonWalker, node: Node) -> Ref:
    first, *_, second = operands(node)
    both, left = walk.field_text(node, "operator") == "and", walk.visit(first)
    narrow(walk, first, both, second.start_byte, second.end_byte)
    right = walk.visit(second)
    return right if both else walk.out.either((left, right))


def on_conditional_expression(walk: PythonWalker, node: Node) -> Ref:
    parts = operands(node)
    values = walk.visit_each(parts)
    narrow(walk, parts[1], True, parts[0].start_byte, parts[0].end_byte)
    return walk.out.either(values[::2])


def on_yield(walk: PythonWalker, node: Node) -> Ref:
    value = on_parenthesized_expression(walk, node)
    delegates = node.child_count > 1 and node.children[1].type == "from"
    walk.frame.yields.append(walk.element(value) if delegates else value)
    return UNKNOWN if delegates else walk.frame.sent


def on_binary_operator(walk: PythonWalker, node: Node) -> Ref:
    first, operations = left_chain(node)
    terms = [walk.visit(first), *(walk.visit(each.named_children[-1]) for each in operations)]
    operators = {walk.field_text(each, "operator") for each in operations}
    if operators == {"%"} and terms[0] and terms[1:]:
        values = getattr(walk.facts.expressions[terms[-1]], "items", terms[-1:])
        return walk.out.add(Call(walk.out.member(terms[0], "__mod__"), tuple(values)))
    return walk.out.sum(UNKNOWN, terms) if operators in ({"+"}, {"|"}) else UNKNOWN


def on_true(walk: PythonWalker, node: Node) -> Ref:
    return walk.out.text(UNKNOWN, (node.type,))


on_false = on_true


def on_string(walk: PythonWalker, node: Node) -> Ref:
    written = walk.source[node.start_byte : node.end_byte]
    if (
        written[0] in b"\"'" and written[1:2] != written[:1]
    ):  # Neither prefixed nor in triple quotes.
        return walk.out.text(UNKNOWN, (_unescaped(written[1:-1].decode(errors="replace")),))
    if (parent := node.parent) and parent.type in _STATEMENT_LISTS and written[0] in b"\"'":
        return UNKNOWN  # A docstring.
    prefix, pieces, parts = walk.text(node.child(0)).lower(), [""], []
    for child in node.named_children:
        if child.type == "string_content":
            text = walk.text(child) if "r" in prefix else _unescaped(walk.text(child))
            pieces[-1] += text.replace("{{", "{").replace("}}", "}") if "f" in prefix else text
        elif child.type == "interpolation":
            parts.append(walk.visit_each(child.named_children)[0])
            pieces.append("")
    return walk.out.text(UNKNOWN, pieces, parts)


def _unescaped(text: str) -> str:
    if "\\" not in text:
        return text
    return _ESCAPE.sub(lambda each: _ESCAPED.get(each[1], each[1] or ""), text)


def on_concatenated_string(walk: PythonWalker, node: Node) -> Ref:
    return walk.out.sum(UNKNOWN, walk.visit_operands(node))
