"""Types as they are written, in TypeScript or in JSDoc. Each evaluates to a value of that type."""

from collections.abc import Callable, Iterator, Sequence

from tree_sitter import Node

from ..._facts.expressions import (
    TYPE,
    UNKNOWN,
    VALUE,
    Call,
    Function,
    ParameterOf,
    Record,
    Ref,
    Tuple,
    TypeVariable,
)
from ..._facts.model import LOCAL, NONE, Parameter, Signature
from ..._lowering.syntax import children_of, field, first_operand, last_operand, operands, parse
from . import jsdoc
from .declarations import declare
from .syntax import flattened, keywords
from .walker import CALL, ELEMENT, INDEX, NAMESPACE, ScriptWalker

_PRIMITIVES = {"string": "String", "number": "Number", "boolean": "Boolean"}
_ALIAS = b"type _ = "
_MAX_COMMENT_LENGTH = 10_000
_SIGNATURES = frozenset({"method_signature", "call_signature", "construct_signature"})


def annotation(walk: ScriptWalker, node: Node | None) -> Ref:
    if node is None:
        return UNKNOWN
    return walk.descend(_READERS.get(node.type, _opaque), walk, node)


def documented(walk: ScriptWalker, node: Node | None) -> dict[str, str]:
    """The types that JSDoc gives to a JavaScript declaration, as `jsdoc.types_in` has them."""
    if walk.typed or node is None:
        return {}
    # Asking the tree for a sibling is slow, and most declarations have no comment.
    before = walk.source[max(0, node.start_byte - 80) : node.start_byte]
    if not before.rstrip().endswith(b"*/"):
        return {}
    walk.documented_at = node.start_byte
    return jsdoc.types_in(walk.comment_above(node))


def documented_type(walk: ScriptWalker, written: str | None) -> Ref:
    """A type from between the braces of a JSDoc tag."""
    if not written:
        return UNKNOWN
    bare = written.strip(" ?!=").removeprefix("...").encode()
    source = _ALIAS + bare.replace(b".<", b" <")
    root = parse("typescript", source)
    alias = None if root.has_error else first_operand(root)
    with walk.quoting(source, *_places_in_comment(walk, written, bare)):
        return annotation(walk, alias and field(alias, "value"))


def _places_in_comment(walk: ScriptWalker, written: str, bare: bytes) -> Iterator[int]:
    """Where `_ALIAS` would start, for each tag of the last comment read that has this type."""
    braced, end = f"{{{written}}}".encode(), walk.documented_at
    at = walk.source.rfind(b"/**", max(0, end - _MAX_COMMENT_LENGTH), end)
    while at >= 0 and (at := walk.source.find(braced, at + 1, end)) >= 0:
        yield at + braced.find(bare) - len(_ALIAS)


def stated_type(walk: ScriptWalker, written: Node | None, declaration: Node) -> Ref:
    """The type of a variable or a field, by its annotation or else by the comment above it."""
    return annotation(walk, written) or documented_type(
        walk, documented(walk, declaration).get("@type")
    )


def type_arguments(walk: ScriptWalker, node: Node) -> list[Ref]:
    listed = field(node, "type_arguments")
    return [annotation(walk, each) for each in operands(listed)] if listed else []


def type_parameters(walk: ScriptWalker, node: Node, earlier: Sequence[Ref] = ()) -> list[Ref]:
    """Declare type parameters. A merged declaration shares the `earlier` ones."""
    variables: list[Ref] = []
    for position, each in enumerate(operands(field(node, "type_parameters"))):
        if position < len(earlier):
            variables.append(earlier[position])
        else:
            bound = annotation(walk, field(each, "constraint") or field(each, "value"))
            variables.append(walk.out.add(TypeVariable(bound)))
        walk.hoist(field(each, "name"), variables[-1], TYPE, declaration=LOCAL)
        if field(each, "constraint"):
            annotation(walk, field(each, "value"))
    return variables


def qualified_name(walk: ScriptWalker, node: Node | None, space: int) -> Ref:
    """`a.b.C`, in which all but the last name are namespaces."""
    names: list[Node | None] = []
    while node is not None and node.type.startswith(("nested_", "member_")):
        names.append(last_operand(node))
        node = first_operand(node)
    if node is None:
        return UNKNOWN
    if node.type == "call_expression":
        value = _imported(walk, node)
    else:
        value = walk.name(node, NAMESPACE if names else space)
    while names:
        value = walk.member(value, names.pop(), NAMESPACE if names else space)
    return value


def parameter(walk: ScriptWalker, node: Node) -> tuple[Parameter, Ref]:
    """A parameter as callers see it, and the type that it has inside the function."""
    typed = node.type.endswith("_parameter")
    pattern = field(node, "pattern" if typed else "left") or node
    type_ = annotation(walk, field(node, "type")) if typed else UNKNOWN
    variadic = pattern.type == "rest_pattern"
    optional = node.type in ("optional_parameter", "assignment_pattern") or (
        typed and field(node, "value") is not None
    )
    destructured = {"object_pattern": "{}", "array_pattern": "[]"}.get(pattern.type)
    name = destructured or walk.text(pattern).lstrip(". ")
    each = walk.out.member(type_, ELEMENT) if variadic else type_
    return Parameter(name, each, optional, variadic), type_


def return_type(walk: ScriptWalker, node: Node, parameters: list[Parameter]) -> tuple[Ref, str]:
    """The declared result and its text. `x is T` gives a guard, which narrows its subject."""
    declared = field(node, "return_type") or field(node, "type")
    text = walk.text(declared).lstrip(": ")
    inner, asserts = declared, False
    while inner is not None and inner.type.startswith(("asserts", "type_predicate_")):
        inner, asserts = first_operand(inner), asserts or inner.type == "asserts"
    if inner is None or inner.type != "type_predicate":
        return annotation(walk, declared), text
    subject = walk.field_text(inner, "name")
    if subject != "this" and not (parameters and parameters[0].name == subject):
        annotation(walk, field(inner, "type"))
        return UNKNOWN, text
    guard = "_ReceiverGuard" if subject == "this" else "_Assertion" if asserts else "_Guard"
    return walk.out.builtin(guard, annotation(walk, field(inner, "type"))), text


def bodiless_signature(walk: ScriptWalker, node: Node) -> Signature:
    with walk.block() if field(node, "type_parameters") else walk.nested():
        variables = type_parameters(walk, node)
        listed = [parameter(walk, each)[0] for each in operands(field(node, "parameters"))]
        parameters = [each for each in listed if each.name != "this"]
        returns, text = return_type(walk, node, parameters)
    return Signature(parameters, returns, variables, text)


def type_member(walk: ScriptWalker, node: Node, members: int) -> None:
    """Bind a member of an object type that needs no definition."""
    name = walk.key(field(node, "name"))
    if node.type in _SIGNATURES:
        value, marks = _function(walk, node), keywords(node)
        if "get" in marks:
            value = walk.out.add(Call(value))
        if "set" not in marks:
            walk.hoist(name or CALL, value, VALUE, members, declare(walk, node, name, "field"))
    elif node.type == "property_signature":
        declaration = declare(walk, node, name, "field")
        with walk.nested() as frame:  # The members of a type written here go under this name.
            frame.qualifier = ".".join(filter(None, (frame.qualifier, walk.word(name))))
            type_ = annotation(walk, field(node, "type"))
        walk.hoist(name, type_, VALUE, members, declaration)
    elif node.type == "index_signature":
        walk.hoist(INDEX, _indexed(walk, node)[0], VALUE, members)


def subscript(walk: ScriptWalker, value: Ref, index: Node | None) -> Ref:
    """`value[index]`, as a type or as an expression."""
    out, exact, kind = walk.out, UNKNOWN, index.type if index else ""
    if not value:
        return UNKNOWN
    if name := walk.string_value(index):
        exact = walk.member(value, index, VALUE, name)
    elif kind == "number" and len(digit := walk.text(index)) == 1:
        exact = out.item(value, int(digit))
    elif kind in ("identifier", "member_expression"):
        exact = out.member(value, f"[{walk.text(index)}]", VALUE)  # As `key` spells it.
    return out.first_of(exact, out.member(value, INDEX))


def _indexed(walk: ScriptWalker, signature: Node) -> tuple[Ref, Ref]:
    """The type of the values, and the `T` of `[K in keyof T]` if its keys keep their names."""
    keyed = UNKNOWN
    with walk.block():
        for clause in children_of(signature, "mapped_type_clause"):
            walk.hoist(field(clause, "name"), UNKNOWN, TYPE, declaration=LOCAL)
            keys, alias = field(clause, "type"), field(clause, "alias")
            if keys and keys.type == "index_type_query" and alias is None:
                keyed = _inner(walk, keys)
            else:
                annotation(walk, keys)
                annotation(walk, alias)
        annotation(walk, field(signature, "index_type"))
        return annotation(walk, field(signature, "type")), keyed


def _opaque(walk: ScriptWalker, node: Node) -> None:
    """A type whose value is not followed, such as `keyof A`. The names in it are still uses."""
    for part in operands(node):
        annotation(walk, part)


def _inner(walk: ScriptWalker, node: Node) -> Ref:
    return annotation(walk, last_operand(node))


def _generic(walk: ScriptWalker, node: Node) -> Ref:
    out, name, arguments = walk.out, field(node, "name"), type_arguments(walk, node)
    first = arguments[0] if arguments else UNKNOWN
    match walk.text(name):
        case "ReturnType" | "InstanceType":
            return first and out.add(Call(first, spread=True))
        case "Awaited":
            return walk.awaited(first)
        case "Parameters":
            return out.add(Tuple((out.add(ParameterOf(first, 0)), out.add(ParameterOf(first, 1)))))
        case _:
            return out.instance(qualified_name(walk, name, TYPE), arguments)


def _primitive(walk: ScriptWalker, node: Node) -> Ref:
    name = _PRIMITIVES.get(walk.text(node))
    return walk.out.builtin(name) if name else UNKNOWN


def _union(walk: ScriptWalker, node: Node) -> Ref:
    """Unions and intersections alike: a member is sought in every part."""
    return walk.out.either([annotation(walk, each) for each in flattened(node, node.type)])


def _conditional(walk: ScriptWalker, node: Node) -> Ref:
    with walk.block():
        annotation(walk, field(node, "left"))
        annotation(walk, field(node, "right"))  # It declares what is inferred.
        branches = (field(node, "consequence"), field(node, "alternative"))
        return walk.out.either([annotation(walk, each) for each in branches])


def _tuple(walk: ScriptWalker, node: Node) -> Ref:
    items = tuple([annotation(walk, each) for each in operands(node)])
    return walk.out.add(Tuple(items, walk.out.builtin("Array", walk.out.either(items))))


def _function(walk: ScriptWalker, node: Node) -> Ref:
    return walk.out.add(Function(walk.out.signature(bodiless_signature(walk, node))))


def _object(walk: ScriptWalker, node: Node) -> Ref:
    parts = operands(node)
    if len(parts) == 1 and parts[0].type == "index_signature":
        return walk.out.builtin("Record", UNKNOWN, *_indexed(walk, parts[0]))
    members = walk.out.scope(NONE)
    for part in parts:
        type_member(walk, part, members)
    return walk.out.add(Record(members))


def _lookup(walk: ScriptWalker, node: Node) -> Ref:
    if len(parts := operands(node)) != 2:
        return UNKNOWN
    literal = first_operand(parts[1]) if parts[1].type == "literal_type" else None
    if literal is None:
        annotation(walk, parts[1])
    return subscript(walk, annotation(walk, parts[0]), literal)


def _value(walk: ScriptWalker, node: Node) -> Ref:
    """A literal type, or `typeof value`."""
    subject = first_operand(node)
    is_import = subject is not None and subject.type == "call_expression"
    value = _imported(walk, subject) if subject and is_import else walk.visit(subject)
    return walk.out.type_of(value)


def _imported(walk: ScriptWalker, call: Node) -> Ref:
    specifier = walk.string_value(first_operand(field(call, "arguments")))
    return walk.required(walk.import_module(specifier, call, []))


_READERS: dict[str, Callable[[ScriptWalker, Node], Ref | None]] = {
    **dict.fromkeys(("type_annotation", "opting_type_annotation", "constraint"), _inner),
    **dict.fromkeys(("omitting_type_annotation", "default_type", "readonly_type"), _inner),
    **dict.fromkeys(("parenthesized_type", "optional_type", "type_arguments"), _inner),
    **dict.fromkeys(("required_parameter", "optional_parameter"), _inner),
    **dict.fromkeys(
        ("type_identifier", "nested_type_identifier", "member_expression"),
        lambda walk, node: walk.out.instance(qualified_name(walk, node, TYPE)),
    ),
    **dict.fromkeys(("union_type", "intersection_type"), _union),
    **dict.fromkeys(("function_type", "constructor_type"), _function),
    **dict.fromkeys(("literal_type", "type_query"), _value),
    "generic_type": _generic,
    "predefined_type": _primitive,
    "conditional_type": _conditional,
    "tuple_type": _tuple,
    "object_type": _object,
    "lookup_type": _lookup,
    "array_type": lambda walk, node: walk.out.builtin("Array", _inner(walk, node)),
    "rest_type": lambda walk, node: walk.out.member(_inner(walk, node), ELEMENT),
    "infer_type": lambda walk, node: walk.hoist(
        first_operand(node), UNKNOWN, TYPE, declaration=LOCAL
    ),
    "this_type": lambda walk, node: walk.frame.this,
}
