"""Python's type annotations, lowered to the instances they describe."""

from tree_sitter import Node

from ..._facts.expressions import ANY, TYPE, UNKNOWN, Ref, Tuple, TypeOf
from ..._facts.model import Parameter
from ..._lowering.syntax import first_operand, parse
from ..._lowering.syntax import operands_and_errors as operands
from .walker import PythonWalker

# Forms from `typing` that mean their first argument, or their last, as far as members go.
_WRAPPERS = frozenset({"Awaitable", "ClassVar", "Final", "InitVar", "NotRequired", "Required"})
_MAX_QUOTED_LENGTH = 1000


def annotation(walk: PythonWalker, node: Node | None) -> Ref:
    """A value of the type that an annotation names."""
    return UNKNOWN if node is None else walk.descend(_annotation, walk, node)


def with_metadata(walk: PythonWalker, node: Node | None) -> tuple[Ref, list[Ref]]:
    """An annotation's type, and the values that `Annotated` adds to it."""
    metadata = walk.metadata = []
    return annotation(walk, node), metadata


def _annotation(walk: PythonWalker, node: Node) -> Ref:
    match node.type:
        case "type" | "parenthesized_expression" | "module" | "expression_statement":
            return annotation(walk, first_operand(node))
        case "identifier" | "attribute" | "member_type":
            if walk.frame.this and walk.last_name(node) == "Self":
                return walk.frame.this
            return walk.out.instance(_type_name(walk, node))
        case "binary_operator" | "union_type" | "tuple":
            return walk.out.either([annotation(walk, part) for part in operands(node)])
        case "subscript":
            base, *arguments = operands(node)
            return _generic(walk, base, arguments)
        case "generic_type":
            return _generic(walk, operands(node)[0], operands(operands(node)[-1]))
        case "string":
            return _quoted(walk, node)
        case "call":
            walk.visit(node)
        case "list":
            walk.visit_unrun(node)
    return UNKNOWN


def _quoted(walk: PythonWalker, string: Node) -> Ref:
    quoted = walk.string_value(string).strip().encode()
    if len(quoted) > _MAX_QUOTED_LENGTH or (root := parse("python", quoted)).has_error:
        return UNKNOWN
    with walk.quoting(quoted, walk.source.find(quoted, string.start_byte + 1)):
        return annotation(walk, root)


def _type_name(walk: PythonWalker, node: Node) -> Ref:
    if node.type == "identifier":
        return walk.final_name(node, TYPE)  # Annotations may refer forward.
    parts = operands(node)
    if node.type in ("attribute", "member_type"):
        return walk.member(walk.descend(_type_name, walk, parts[0]), parts[-1], TYPE)
    return walk.descend(_type_name, walk, parts[0]) if node.type == "type" and parts else UNKNOWN


def _generic(walk: PythonWalker, base: Node, parts: list[Node]) -> Ref:
    out, form = walk.out, walk.last_name(base)
    named = _type_name(walk, base)
    if form == "Literal" or not parts:
        for part in parts:
            walk.visit_unrun(part)
        return UNKNOWN
    if form == "Annotated":
        values = (first_operand(each) if each.type == "type" else each for each in parts[1:])
        walk.metadata += filter(None, [walk.visit(each) for each in values])
        return annotation(walk, parts[0])
    if form == "Callable":
        listed = operands(parts[0])[0] if parts[0].type == "type" else parts[0]
        types = operands(listed) if listed.type == "list" else []
        parameters = [Parameter("", annotation(walk, each)) for each in types]
        return out.function(parameters, annotation(walk, parts[-1]))
    arguments = [annotation(walk, part) for part in parts]
    if form in ("Optional", "Union"):
        return out.either(arguments)
    if form in _WRAPPERS:
        return arguments[0]
    if form == "Coroutine":
        return arguments[-1]
    if form in ("Type", "type"):
        return out.add(TypeOf(arguments[0]))
    if form in ("Tuple", "tuple"):
        any_item = out.builtin("tuple", out.either(arguments))
        unsized = walk.text(parts[-1]) == "..."
        return any_item if unsized else out.add(Tuple(tuple(arguments), any_item))
    return out.instance(named, arguments)


def type_parameters(walk: PythonWalker, listed: Node | None) -> list[Ref]:
    """Bind the parameters of `class A[T: Bound]` in the current scope."""
    variables: list[Ref] = []
    for parameter in operands(listed):
        name, bound = first_operand(parameter) or parameter, UNKNOWN
        if name.type == "constrained_type":
            name, bound = operands(name)[0], annotation(walk, operands(name)[-1])
        variables.append(walk.type_parameter(walk.text(name).lstrip("*"), bound, ANY))
    return variables
