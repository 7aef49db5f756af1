"""Swift's types and generic parameters. An optional stands for what it wraps."""

from tree_sitter import Node

from ..._facts.expressions import ANY, TYPE, UNKNOWN, Call, Name, Ref, Tuple, TypeOf
from ..._facts.model import Parameter
from ..._facts.uses import Role
from ..._lowering.syntax import child_of, children_of, field, lines_of, operands
from .walker import SwiftWalker

ORIGIN = ANY + 1
"""A name space of Swift's own, in which an alias or a global stands for the file that has it."""

_MAX_DOTTED_NAME = 200


def types_in(node: Node | None) -> list[Node]:
    """The grammar gives names and types the same field, so types are told by their kind."""
    children = node.named_children if node else ()
    return [each for each in children if each.type.endswith(("_type", "metatype"))]


def outside_name(name: str) -> str:
    """What a module calls the members that it adds to a type which it does not define."""
    return f"extension {name}"


def note_use(walk: SwiftWalker, name: str, value: Ref) -> Ref:
    """Note a use of a name, so that this file imports the one that defines it."""
    if (name, walk.frame.type_scope) not in walk.used:
        walk.used[name, walk.frame.type_scope] = walk.out.first_of(
            walk.look_up(name, ORIGIN), value
        )
    return value


def or_outside(walk: SwiftWalker, name: str, value: Ref) -> Ref:
    if name not in walk.outside:
        walk.outside[name] = walk.out.add(Name(outside_name(name), 0, 0, TYPE))
    return walk.out.first_of(value, walk.outside[name])


def type_in(walk: SwiftWalker, node: Node | None) -> Ref:
    """The type that is written last among a node's children."""
    return type_of(walk, next(reversed(types_in(node)), None))


def mark_type(walk: SwiftWalker, holder: Node, role: Role) -> None:
    """Give a role to the name of the type that a node holds."""
    for name in children_of(child_of(holder, "user_type"), "type_identifier")[-1:]:
        walk.mark(name, role)


def read_attributes(walk: SwiftWalker, node: Node) -> None:
    """Read a declaration's attributes, which may be the project's wrappers, builders or macros."""
    attributes: list[tuple[Ref, tuple[int, int]]] = []
    for attribute in children_of(child_of(node, "modifiers"), "attribute"):
        mark_type(walk, attribute, Role.DECORATE)
        with walk.aside():
            values = walk.visit_each(each for each in operands(attribute) if not _is_label(each))
        callee = walk.look_up(walk.text(child_of(attribute, "user_type")), TYPE)
        attributes.append((walk.out.add(Call(callee, tuple(values[1:]))), lines_of(attribute)))
    walk.attributes = attributes


def _is_label(node: Node) -> bool:
    return node.next_sibling is not None and node.next_sibling.type == ":"


def type_of(walk: SwiftWalker, node: Node | None) -> Ref:
    """A value of the type."""
    return walk.descend(_type, walk, node) if node else UNKNOWN


def _type(walk: SwiftWalker, node: Node) -> Ref:
    out = walk.out
    match node.type:
        case "user_type":
            return _named_type(walk, node)
        case "array_type" | "dictionary_type":
            name = "Array" if node.type == "array_type" else "Dictionary"
            return out.builtin(name, *[type_of(walk, each) for each in types_in(node)])
        case "tuple_type":
            items = tuple(type_in(walk, each) for each in operands(node))
            return items[0] if len(items) == 1 else out.add(Tuple(items))
        case "protocol_composition_type":
            return out.either([type_of(walk, each) for each in types_in(node)])
        case "metatype":
            return out.add(TypeOf(type_in(walk, node)))
        case "function_type":
            listed = operands(field(node, "params"))
            parameters = [Parameter("", type_in(walk, each)) for each in listed]
            return out.function(parameters, type_in(walk, node))
    return type_in(walk, node)


def _named_type(walk: SwiftWalker, node: Node) -> Ref:
    out, value, arguments, dotted = walk.out, None, [], ""
    for each in operands(node):
        name = walk.word(each) if each.type != "type_arguments" else ""
        if not name:
            arguments = [type_of(walk, argument) for argument in types_in(each)]
        elif value is None:
            value, dotted = (
                note_use(walk, name, walk.use(each, walk.look_up(each, TYPE), TYPE)),
                name,
            )
        elif name == "Type":
            walk.no_use(each)
            return or_outside(walk, dotted, out.add(TypeOf(out.instance(value, arguments))))
        else:
            value, arguments = walk.member(value, each, TYPE), []
            dotted = f"{dotted}.{name}"[-_MAX_DOTTED_NAME:]
            note_use(walk, dotted, value)
    return or_outside(walk, dotted, out.instance(value or UNKNOWN, arguments))


def constraints_of(walk: SwiftWalker, node: Node) -> dict[str, list[Ref]]:
    """What a `where` clause says of each name."""
    found: dict[str, list[Ref]] = {}
    for listed in operands(child_of(node, "type_constraints")):
        for each in operands(listed):
            subject = walk.word(field(each, "constrained_type"))
            found.setdefault(subject, []).append(type_in(walk, each))
    return found


def read_generics(walk: SwiftWalker, node: Node) -> dict[str, Ref]:
    """Bind a declaration's type parameters in the current scope."""
    constraints, variables = constraints_of(walk, node), {}
    for each in operands(child_of(node, "type_parameters")):
        if name := walk.word(named := child_of(each, "type_identifier")):
            bound = walk.out.either([type_in(walk, each), *constraints.get(name, ())])
            walk.no_use(named)
            variables[name] = walk.type_parameter(named, bound)
    return variables
