"""Java's annotations, which are lowered as calls that never happen."""

from tree_sitter import Node

from ..._facts.expressions import METHOD, Call, Ref
from ..._facts.model import NONE
from ..._facts.uses import Role
from ..._lowering.syntax import child_of, children_of, field, lines_of, operands
from .types import class_of
from .walker import JavaWalker

ANNOTATIONS = ("annotation", "marker_annotation")

Annotations = list[tuple[Ref, tuple[int, int]]]
"""The value and the lines of each."""


def on_annotation(walk: JavaWalker, node: Node) -> Ref:
    cls = class_of(walk, name := field(node, "name"))
    walk.mark(name, Role.DECORATE)
    arguments: list[Ref] = []
    keywords: list[str] = []
    for each in operands(field(node, "arguments")):
        if each.type == "element_value_pair":
            walk.member(cls, key := field(each, "key"), METHOD)
            walk.mark(key, Role.WRITE)
            arguments.append(walk.visit(field(each, "value")))
            keywords.append(walk.text(key))
        else:
            arguments.insert(len(arguments) - len(keywords), walk.visit(each))
    return cls and walk.out.add(Call(cls, tuple(arguments), tuple(keywords)))


on_marker_annotation = on_annotation


def read_annotations(walk: JavaWalker, declaration: Node) -> Annotations:
    written = children_of(child_of(declaration, "modifiers"), *ANNOTATIONS)
    return [(walk.visit(each), lines_of(each)) for each in written]


def annotate(
    walk: JavaWalker, annotations: Annotations, declaration: int = NONE, parameter: str = ""
) -> None:
    """Put annotations on the current definition, or on a field or a parameter of it."""
    for value, lines in annotations:
        walk.out.annotate(value, lines, walk.definition, declaration, parameter)
