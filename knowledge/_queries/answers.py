"""The answers to questions about code. A `total` counts what a list held before it was cut."""

from typing import Literal

import msgspec
from msgspec import Struct

from ...schemas._json import Json


class _Value(Struct, kw_only=True, rename="camel"):
    pass


class Answer(_Value, kw_only=True):
    stale_files: list[str] = []
    """Files in this answer that have changed since the build. Their lines may have moved."""
    notices: list[str] = []

    def to_json(self) -> Json:
        return msgspec.json.decode(msgspec.json.encode(self))

    def to_text(self) -> str:
        """A compact form for people and agents."""
        from .text import render

        return render(self)


class Symbol(_Value, kw_only=True, omit_defaults=True):
    """A node. `name` includes its class, and a file's is its path."""

    id: str
    type: str
    name: str
    file_path: str | None
    line_range: tuple[int, int] | None
    summary: str = ""


class Reference(Symbol, kw_only=True):
    """The node at the other end of a link."""

    relation: str
    at: list[str]
    """Where the link is made, each as `file:line`. Only the first few are given."""
    count: int
    """On how many lines it is made."""
    how: str = ""
    """How its target was found."""
    through: str = ""
    """The overridden method that the call names, if it may land on an override."""


class Step(_Value, kw_only=True):
    """One link of a chain, between two nodes that are given by name."""

    source: str
    relation: str
    target: str
    file_path: str | None
    line: int | None


class Search(Answer, kw_only=True):
    query: str
    total: int
    results: list[Symbol]


class Calls(Answer, kw_only=True):
    """Callers or callees."""

    node: Symbol
    direction: Literal["callers", "callees"]
    total: int
    results: list[Reference]
    indirect_total: int
    indirect: list[Reference]
    """Uses as a value, and calls that may be dispatched to an override."""
    possible_total: int
    possible: list[Reference]
    """Calls whose target is unknown but has the same name."""


class Excerpt(_Value, kw_only=True):
    """Lines of a file that has not changed since the build, without their secrets."""

    first_line: int
    lines: list[str]
    total: int


class Group(_Value, kw_only=True):
    """The nodes that stand in one relation to another."""

    relation: str
    total: int
    results: list[Reference]


class Explanation(Answer, kw_only=True):
    node: Symbol
    summary_source: str
    summary_is_stale: bool
    signature: str
    tags: list[str]
    layer: str | None
    source: Excerpt | None
    groups: list[Group]


class Connection(Answer, kw_only=True):
    """The shortest chain between two nodes."""

    source: Symbol
    target: Symbol
    direction: Literal["forward", "backward", "mixed", "none"]
    """`backward` if the target leads to the source, `mixed` if neither leads to the other."""
    total: int
    nodes: list[Symbol]
    steps: list[Step]
