"""Dart's types as they are written."""

from tree_sitter import Node

from ..._facts.expressions import TYPE, UNKNOWN, Ref, Tuple
from ..._facts.model import Parameter
from ..._lowering.syntax import child_of, children_of, operands
from .walker import TYPES, DartWalker, Term, terms_in


def names_in(term: Term) -> list[Node]:
    return [each for each in term if each.type == "type_identifier"]


def type_terms(node: Node | None) -> list[Term]:
    return [each for each in terms_in(node) if each[0].type in TYPES]


def declared_type(walk: DartWalker, node: Node | None) -> Ref:
    """The first type that is written among a node's children."""
    return walk.value(next(iter(type_terms(node)), None))


def type_arguments(walk: DartWalker, node: Node | None) -> list[Ref]:
    return walk.values(child_of(node, "type_arguments"))


def read_type(walk: DartWalker, term: Term) -> Ref:
    if not (names := names_in(term)):
        return walk.visit(term[0])
    cls = walk.type_named(names[0])
    for name in names[1:]:
        cls = walk.member(cls, name, TYPE)
    arguments = walk.values(next((each for each in term if each.type == "type_arguments"), None))
    return walk.instance_or_external(cls, walk.text(names[-1]), arguments)


def on_type_identifier(walk: DartWalker, node: Node) -> Ref:
    return UNKNOWN if walk.text(node) == "dynamic" else read_type(walk, [node])


def on_function_type(walk: DartWalker, node: Node) -> Ref:
    with walk.block():
        read_type_parameters(walk, node)
        returns, listed = declared_type(walk, node), child_of(node, "parameter_type_list")
        parameters = [Parameter("", each) for each in _parameter_types(walk, listed)]
    return walk.out.function(parameters, returns)


def _parameter_types(walk: DartWalker, listed: Node | None) -> list[Ref]:
    found: list[Ref] = []
    pending = operands(listed)[::-1]
    while pending:
        node = pending.pop()
        if type_terms(node):
            found.append(declared_type(walk, node))
            walk.no_use(child_of(node, "identifier"))
        else:
            pending += operands(node)[::-1]
    return found


def on_record_type(walk: DartWalker, node: Node) -> Ref:
    return walk.out.add(Tuple(tuple(_parameter_types(walk, node))))


def read_type_parameters(walk: DartWalker, node: Node | None) -> list[Ref]:
    """Bind the type parameters of a declaration in the current scope."""
    variables: list[Ref] = []
    for each in children_of(child_of(node, "type_parameters"), "type_parameter"):
        bound = declared_type(walk, child_of(each, "type_bound"))
        walk.no_use(name := child_of(each, "type_identifier"))
        variables.append(walk.type_parameter(name, bound))
    return variables
