"""How C#'s rules name what is outside the project.

Implicit and global usings hide a type's namespace. So a type that the project does not declare is
known by its last name, whatever goes before that. A generic one ends in its arity: ``DbSet`1``.
"""

from collections.abc import Sequence
from typing import TypeVar

from ..._application.code import Call, Definition, Value
from ..._application.origins import UNTYPED

AnyCall = TypeVar("AnyCall", bound=Call)

OUTSIDE = "*"
NOT_OURS = (OUTSIDE, f"{UNTYPED}*")
"""For a method whose name only one library uses, on a receiver that may not be typed."""


def types(*names: str) -> tuple[str, ...]:
    """Patterns of outside types, with or without their namespaces."""
    return tuple(each for name in names for each in (name, f"*.{name}"))


def instances(*names: str) -> tuple[str, ...]:
    return types(*(f"{name}()" for name in names))


def with_async(*names: str) -> tuple[str, ...]:
    return tuple(each for name in names for each in (name, f"{name}Async"))


def attributes(found: Sequence[AnyCall], *names: str) -> list[AnyCall]:
    """Those that are of some outside classes, or derive from them."""
    return [each for each in found if each.is_to(OUTSIDE, tuple(f"{n}Attribute" for n in names))]


def class_of(value: Value) -> Definition | None:
    """The project's class that a value or a type is."""
    return next((each for each in value.definitions if each.kind == "class"), None)


def has_modifier(definition: Definition, modifier: str) -> bool:
    return modifier in definition.fact.header.partition("(")[0].split()
