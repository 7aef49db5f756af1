"""Where the walk is, and the one way to go somewhere else and come back."""

from typing import TYPE_CHECKING, Generic, Protocol, Self, TypeVar

from msgspec import Struct

from .._facts.expressions import UNKNOWN, Ref
from .._facts.model import NONE


class Frame(Struct):
    """What the walk knows of the function and the type that it is in.

    A language adds fields in a subclass. Each `with` block of a walker works on a shallow copy,
    so a field that is assigned inside the block has its old value again after it.
    """

    returns: Ref = UNKNOWN
    """The type that a `return` is expected to give."""
    results: list[Ref] = []
    """What the function's `return` statements have given so far."""
    yields: list[Ref] = []
    owner: int = NONE
    """The definition of the innermost type."""
    this: Ref = UNKNOWN
    members: int = NONE
    """Directly inside a type or a namespace: the scope of its members."""

    if TYPE_CHECKING:

        def __copy__(self) -> Self: ...


AnyFrame = TypeVar("AnyFrame", bound=Frame)


class Position(Protocol[AnyFrame]):
    """The frame, and the three things that are read too often to be kept inside it."""

    scope: int
    definition: int
    branch_end: int
    frame: AnyFrame


class Nested(Generic[AnyFrame]):
    """Gives a walker a new frame at once, and its old position back when the `with` block ends.

    It is a class because it runs for every block, and a generator would be slower.
    """

    __slots__ = ("_branch_end", "_definition", "_frame", "_scope", "_walker")

    def __init__(self, walker: Position[AnyFrame]) -> None:
        self._walker = walker
        self._scope = walker.scope
        self._definition = walker.definition
        self._branch_end = walker.branch_end
        self._frame = walker.frame
        walker.frame = walker.frame.__copy__()

    def __enter__(self) -> AnyFrame:
        return self._walker.frame

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        walker = self._walker
        walker.scope = self._scope
        walker.definition = self._definition
        walker.branch_end = self._branch_end
        walker.frame = self._frame
