"""Dart's expressions."""

from collections.abc import Iterator, Sequence

from tree_sitter import Node

from ..._facts.expressions import TYPE, UNKNOWN, Call, Ref, Tuple, TypeOf
from ..._facts.uses import Role
from ..._lowering.syntax import child_of, field, first_operand, operands
from ..._lowering.visitor import literal
from ..._lowering.walker import Argument
from .types import declared_type, read_type, type_arguments
from .walker import ACCESSES, TYPES, DartWalker, Term, terms, terms_in


def read_term(walk: DartWalker, term: Term) -> Ref:
    """A type, or an expression with the selectors and cascades that follow it."""
    first = term[0]
    if first.type in TYPES:
        return read_type(walk, term)
    name = first if first.type == "identifier" else None
    return _select(walk, walk.visit(first), name, term[1:])


def _select(walk: DartWalker, value: Ref, name: Node | None, suffixes: Sequence[Node]) -> Ref:
    """Apply each suffix in turn. `name` is the identifier that a call would be of."""
    for suffix in suffixes:
        part = first_operand(suffix) if suffix.type == "selector" else suffix
        if part is None:  # A null check.
            continue
        if part.type in (*ACCESSES, "cascade_selector"):
            name = child_of(part, "identifier")
            value = walk.member(value, name) if name else _indexed(walk, value, part)
        elif part.type == "argument_part":
            value, name = call(walk, value, name, part, type_arguments(walk, part)), None
        elif part.type == "type_arguments":
            value = _with_arguments(walk, value, walk.values(part))
        elif part.type == "cascade_section":
            _cascade(walk, value, part)
    return value


def _indexed(walk: DartWalker, value: Ref, index: Node) -> Ref:
    walk.visit_children(index)
    return walk.out.result_of(value, "operator[]")


def _with_arguments(walk: DartWalker, cls: Ref, arguments: list[Ref]) -> Ref:
    return cls and walk.out.add(TypeOf(walk.out.instance(cls, arguments))) if arguments else cls


def _cascade(walk: DartWalker, value: Ref, section: Node) -> None:
    children = section.children
    split = next((n for n, each in enumerate(children) if each.type.endswith("=")), len(children))
    path = [each for each in children[:split] if each.is_named]
    target = walk.descend(_select, walk, value, None, path)
    if split < len(children):
        walk.mark(path[-1] if path else None, Role.WRITE)
        for term in terms(children[split:]):
            walk.value(term, target)


def call(
    walk: DartWalker, callee: Ref, name: Node | None, holder: Node, types: Sequence[Ref] = ()
) -> Ref:
    """Call something with the arguments that are a child of `holder`."""

    def arguments() -> Iterator[Argument]:
        listed = operands(child_of(holder, "arguments"))
        # A named argument may stand anywhere, and the linker wants those last.
        for each in sorted(listed, key=lambda each: each.type == "named_argument"):
            label = first_operand(child_of(each, "label"))
            walk.also_use(label, callee, Role.KEYWORD)
            yield walk.text(label), each

    if name is None:  # What is called is the result of an expression, so no edge is made.
        walk.implied_call(callee, arguments())
        return callee and walk.out.add(Call(callee))
    return walk.call(callee, walk.text(name), name, arguments(), types)


def construct(walk: DartWalker, node: Node, after: Node | None = None) -> Ref:
    """A call of `p.C<T>.name`, of which only the class is sure to be written."""
    start = after.end_byte if after else 0
    parts = [each for each in operands(node) if each.start_byte >= start]
    callee, name = UNKNOWN, None
    for part in parts:
        if part.type in ("type_identifier", "identifier"):
            callee = walk.member(callee, part) if name else walk.name(part, TYPE)
            name = part
        elif part.type == "type_arguments":
            callee = _with_arguments(walk, callee, walk.values(part))
    walk.mark(name, Role.CALL)
    return call(walk, callee, name, node)


on_new_expression = on_const_object_expression = on_constructor_invocation = construct


def on_label(walk: DartWalker, node: Node) -> None:
    walk.no_use(first_operand(node))


def on_annotation(walk: DartWalker, node: Node) -> None:
    name = field(node, "name")
    path = operands(name) or ([name] if name else [])
    value = walk.name(path[0]) if path else UNKNOWN
    for each in path[1:]:
        value = walk.member(value, each)
    walk.mark(name, Role.DECORATE)
    walk.visit(child_of(node, "arguments"))


def on_assignment_expression(walk: DartWalker, node: Node) -> Ref:
    left, *right = terms_in(node) or [[]]
    walk.mark(field(node, "left"), Role.WRITE)
    target = walk.value(left)
    values = [walk.mention(walk.value(each, target), node) for each in right]
    return walk.out.first_of(*values[-1:], target)


on_assignment_expression_without_cascade = on_assignment_expression


def on_postfix_expression(walk: DartWalker, node: Node) -> Ref:
    walk.mark(child_of(node, "assignable_expression"), Role.WRITE)
    return walk.out.first_of(*walk.values(node))


def on_await_expression(walk: DartWalker, node: Node) -> Ref:
    value = walk.last_value(node)
    return walk.out.first_of(walk.out.member(value, "_awaited"), value)


def on_type_cast(walk: DartWalker, node: Node) -> Ref:
    return declared_type(walk, node)


def on_if_null_expression(walk: DartWalker, node: Node) -> Ref:
    return walk.out.first_of(*walk.values(node, walk.expected_of(node)))


def on_additive_expression(walk: DartWalker, node: Node) -> Ref:
    """What the first operand's operator returns."""
    values, operator = walk.values(node), terms_in(node)[1:2]
    name = f"operator{walk.text(operator[0][0])}" if operator else ""
    return walk.out.result_of(values[0], name) if values else UNKNOWN


on_multiplicative_expression = on_additive_expression


def on_list_literal(walk: DartWalker, node: Node) -> Ref:
    written = type_arguments(walk, node)
    items = _items(walk, node, written[0] if written else UNKNOWN)
    return walk.out.builtin("List", *written) if written else walk.collection("List", items)


def on_set_or_map_literal(walk: DartWalker, node: Node) -> Ref:
    written, items = type_arguments(walk, node), _items(walk, node, UNKNOWN)
    if written:
        return walk.out.builtin("Set" if len(written) == 1 else "Map", *written)
    if items and not child_of(node, "pair"):
        return walk.collection("Set", items)
    parts = (walk.out.item(items[0], n) if items else UNKNOWN for n in (0, 1))
    return walk.out.builtin("Map", *parts)


def _items(walk: DartWalker, node: Node, expected: Ref) -> list[Ref]:
    listed = [t for t in terms_in(node) if t[0].type not in ("type_arguments", "const_builtin")]
    return [walk.mention(walk.value(each, expected), each[0]) for each in listed]


def on_pair(walk: DartWalker, node: Node) -> Ref:
    return walk.out.add(Tuple(tuple(walk.mention(each, node) for each in walk.values(node))))


on_record_literal = on_pair


def on_string_literal(walk: DartWalker, node: Node) -> Ref:
    walk.visit_children(node)
    return walk.out.builtin("String")


on_identifier = on_identifier_dollar_escaped = DartWalker.name
on_decimal_integer_literal = on_hex_integer_literal = literal("int")
on_decimal_floating_point_literal = literal("double")
on_true = on_false = literal("bool")
on_this = DartWalker.visit_this
on_super = DartWalker.visit_super
on_argument = on_named_argument = on_record_field = DartWalker.last_value
on_parenthesized_expression = on_unary_expression = DartWalker.last_value
on_assignable_expression = on_type_cast_expression = DartWalker.last_value
