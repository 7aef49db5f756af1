"""Java's types as they are written."""

from tree_sitter import Node

from ..._facts.expressions import TYPE, UNKNOWN, Builtin, Ref
from ..._lowering.syntax import child_of, children_of, field, operands
from .walker import JavaWalker

# Boxing costs nothing here: a primitive is its wrapper.
_PRIMITIVES = {"int": "Integer", "char": "Character"} | {
    name: name.capitalize() for name in ("boolean", "byte", "short", "long", "float", "double")
}
_STANDARD_PACKAGES = ("java.lang.", "java.util.")


def or_standard(walk: JavaWalker, value: Ref, dotted: str) -> Ref:
    """A qualified class of the project or, failing that, the prelude's account of it."""
    if not dotted.startswith(_STANDARD_PACKAGES):
        return value
    return walk.out.first_of(value, walk.out.add(Builtin(dotted.rpartition(".")[2])))


def class_of(walk: JavaWalker, node: Node | None) -> Ref:
    return walk.descend(_class_of, walk, node) if node else UNKNOWN


def _class_of(walk: JavaWalker, node: Node) -> Ref:
    if node.type in ("type_identifier", "identifier"):
        return walk.type_named(node)
    if not (parts := operands(node)):
        return UNKNOWN
    if node.type in ("scoped_type_identifier", "scoped_identifier"):
        walk.visit_each(parts[1:-1])
        type_arguments_of(walk, parts[0])
        member = walk.member(class_of(walk, parts[0]), parts[-1], TYPE)
        return or_standard(walk, walk.uses(walk.text(node), member), walk.text(node))
    if node.type == "annotated_type":
        walk.visit_each(parts[:-1])
        return class_of(walk, parts[-1])
    return class_of(walk, parts[0]) if node.type == "generic_type" else UNKNOWN


def name_in(type_: Node | None) -> Node | None:
    """The identifier `C`, in `a.C`, `@A C` and `C<T>` alike."""
    while parts := operands(type_):
        type_ = parts[0 if type_ and type_.type == "generic_type" else -1]
    return type_


def simple_name(walk: JavaWalker, type_: Node | None) -> str:
    return walk.text(type_).partition("<")[0].rpartition(".")[2].strip()


def type_arguments_of(walk: JavaWalker, node: Node | None) -> list[Ref]:
    return walk.visit_operands(child_of(node, "type_arguments"))


def on_type_identifier(walk: JavaWalker, node: Node) -> Ref:
    return UNKNOWN if walk.text(node) == "var" else walk.out.instance(class_of(walk, node))


on_scoped_type_identifier = on_type_identifier


def on_generic_type(walk: JavaWalker, node: Node) -> Ref:
    return walk.out.instance(class_of(walk, node), type_arguments_of(walk, node))


def on_integral_type(walk: JavaWalker, node: Node) -> Ref:
    name = _PRIMITIVES.get(walk.text(node))
    return walk.out.builtin(name) if name else UNKNOWN


on_floating_point_type = on_boolean_type = on_integral_type


def on_wildcard(walk: JavaWalker, node: Node) -> Ref:
    return walk.visit_sequence(node)


on_annotated_type = on_wildcard


def array_of(walk: JavaWalker, element: Ref, dimensions: Node | None) -> Ref:
    for _ in children_of(dimensions, "["):
        element = walk.out.builtin("_Array", element)
    return element


def on_array_type(walk: JavaWalker, node: Node) -> Ref:
    element = walk.visit(field(node, "element"))
    walk.visit(field(node, "dimensions"))
    return array_of(walk, element, field(node, "dimensions"))
