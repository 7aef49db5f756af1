"""Kotlin's annotations, which are lowered as calls that never happen."""

from tree_sitter import Node

from ..._facts.expressions import UNKNOWN, Call, Ref
from ..._facts.uses import Role
from ..._lowering.syntax import child_of, children_of
from ..._lowering.walker import Argument
from .expressions import arguments_of, labelled
from .types import class_of
from .walker import KotlinWalker


def annotation_type(node: Node) -> Node | None:
    return child_of(child_of(node, "constructor_invocation") or node, "user_type")


def mark_type(walk: KotlinWalker, type_: Node | None, role: Role) -> None:
    for name in children_of(type_, "type_identifier")[-1:]:
        walk.mark(name, role)


def on_annotation(walk: KotlinWalker, node: Node) -> None:
    type_ = annotation_type(node)
    walk.visit(type_)
    mark_type(walk, type_, Role.DECORATE)
    _lower(walk, node, arguments_of(walk, child_of(node, "constructor_invocation")))


on_file_annotation = on_annotation


def _lower(walk: KotlinWalker, annotation: Node, arguments: list[Argument]) -> None:
    with walk.aside():
        cls = class_of(walk, annotation_type(annotation))
        values = [(key, _argument(walk, each)) for key, each in labelled(walk, cls, arguments)]
    values.sort(key=lambda each: bool(each[0]))
    call = Call(cls, tuple(ref for _, ref in values), tuple(key for key, _ in values if key))
    walk.annotations[annotation.start_byte] = cls and walk.out.add(call)


def _argument(walk: KotlinWalker, node: Node) -> Ref:
    """An argument's value. Here `arrayOf(a)` is just another way to write `[a]`."""
    if not walk.starts_with(node, b"arrayOf("):
        return walk.visit(node)
    items = arguments_of(walk, child_of(node, "call_suffix"))
    return walk.out.collection(UNKNOWN, [walk.visit(each) for _, each in items])
