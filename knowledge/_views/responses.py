"""The shapes that several of the dashboard's answers share. `dashboard/src/answers.ts` has all."""

from typing import Generic, NotRequired, TypedDict, TypeVar

T = TypeVar("T")


class Listed(TypedDict, Generic[T]):
    """The first items of a list, and its whole length."""

    total: int
    items: list[T]


class Label(TypedDict):
    id: str
    kind: str
    name: str
    path: str


class Row(Label):
    """An entry of a list in the side panel. `at` is a `path:line`."""

    depth: NotRequired[int]
    summary: NotRequired[str]
    at: NotRequired[str]


class Box(Label):
    role: str
    tint: int
    note: str
    holds: dict[str, int]
    isSource: bool
    changed: int
    affected: int
    flagged: int
    """How many findings of the chosen overlay it holds."""


class Arrow(TypedDict):
    source: str
    target: str
    count: int
    types: dict[str, int]
    strength: float


class SceneJson(TypedDict):
    boxes: list[Box]
    arrows: list[Arrow]
    omitted: int
