"""What the tracer finds that an expression may be."""

from msgspec import Struct

from .._facts.expressions import Expression, Ref
from .._linker.values import Callee, Class, Object, Parent, Self, Symbol, Unit, Value

UNTYPED = "?"
"""Starts the name of a member of something unknown: `?.get`."""
PROJECT = "<project>"
"""Starts the name of one of the project's own definitions: `<project>.Cart.add`."""


class Frame(Struct, eq=False):
    """One call of a function, in which its parameters are that call's arguments.

    `outer` is the frame in which a closure was made.
    """

    unit: Unit
    signature: int
    call: "Spot"
    outer: "Frame | None"
    depth: int


class Spot(Struct, frozen=True):
    """An expression, as it is in some call of the function around it."""

    unit: Unit
    ref: Ref
    frame: Frame | None = None

    @property
    def expression(self) -> Expression:
        return self.unit.facts.expressions[self.ref]

    def at(self, ref: Ref) -> "Spot":
        return Spot(self.unit, ref, self.frame)


class Passed(Struct, frozen=True):
    """A parameter whose argument is not known. The receiver's position is -1."""

    unit: Unit
    signature: int
    position: int


class Origin(Struct, eq=False):
    """One thing that an expression may be.

    Something from outside the project has a dotted `name`, with `()` for each call or instance on
    the way: `fastapi.APIRouter().get`. Any of `packages`, from wildcard imports, may go before it.
    Something that the linker knows is its `own` value. `spot` is the literal, the call or the type
    that wrote it, and `of` is what it is a member of.
    """

    name: str = ""
    packages: tuple[str, ...] = ()
    own: Value | None = None
    spot: Spot | None = None
    of: "Origin | None" = None
    passed: Passed | None = None


Origins = tuple[Origin, ...]


def symbol_of(value: Value | None) -> Symbol | None:
    """The function or the class that a value is, or is an instance of."""
    if type(value) is Object:
        return value.cls
    if type(value) is Callee:
        return value.symbol
    if type(value) is Class or type(value) is Self:
        return symbol_of(value.instance)
    return symbol_of(value.receiver) if type(value) is Parent else None
