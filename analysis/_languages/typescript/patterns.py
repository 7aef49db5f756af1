"""Destructuring, in parameters, declarations and assignments."""

from collections.abc import Callable

from tree_sitter import Node

from ..._facts.expressions import Ref
from ..._facts.uses import Role
from ..._lowering.syntax import field, first_operand, operands
from .walker import ELEMENT, ScriptWalker

Binder = Callable[[Node, Ref], object]
"""Takes a name in a pattern, or another target of an assignment, and its value."""


def bind_pattern(walk: ScriptWalker, pattern: Node | None, value: Ref, bind: Binder) -> None:
    """Give each target in a pattern its part of the value."""
    if pattern is not None and pattern.type == "identifier":
        bind(pattern, value)
    elif pattern is not None:
        walk.descend(_destructure, walk, pattern, value, bind)


def _destructure(walk: ScriptWalker, pattern: Node, value: Ref, bind: Binder) -> None:
    out, kind = walk.out, pattern.type
    if kind == "object_pattern":
        for part in operands(pattern):
            key, rest = field(part, "key") or field(part, "left"), part.type == "rest_pattern"
            key = key or part
            member = value if rest else walk.use_property(key, value, walk.key(key), Role.READ)
            bind_pattern(walk, field(part, "value") or part, member, bind)
    elif kind == "array_pattern":
        position, element = 0, out.member(value, ELEMENT)
        for part in pattern.children:
            position += part.type == ","
            if part.is_named and not part.is_extra:
                item = out.first_of(out.item(value, position), element)
                bind_pattern(walk, part, value if part.type == "rest_pattern" else item, bind)
    elif kind in ("assignment_pattern", "object_assignment_pattern"):
        default = walk.stored(walk.visit_as(field(pattern, "right"), value), pattern)
        value = out.holding(value, out.first_of(value, default))
        bind_pattern(walk, field(pattern, "left"), value, bind)
    elif kind == "rest_pattern":
        bind_pattern(walk, first_operand(pattern), value, bind)
    else:
        bind(pattern, value)
