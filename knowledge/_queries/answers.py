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
    skipped: tuple[int, int] | None = None
    """The first and last line of the part of a long docstring that `lines` leaves out."""


class Group(_Value, kw_only=True):
    """The nodes that stand in one relation to another."""

    relation: str
    total: int
    results: list[Reference]


class NodeClaim(_Value, kw_only=True):
    """An accepted statement about a node, from the project's snapshot."""

    claim_id: str
    type: str
    statement: str
    authority: str
    """inventory-only, content-structured (a parser's) or agent-semantic (a reader's judgement)."""
    lens_id: str
    line_range: tuple[int, int]
    freshness: Literal["fresh", "stale"]
    stale_because: str = ""


class Explanation(Answer, kw_only=True):
    node: Symbol
    summary_source: str
    summary_is_stale: bool
    signature: str
    tags: list[str]
    layer: str | None
    source: Excerpt | None
    groups: list[Group]
    claim_total: int
    claims: list[NodeClaim]


class Connection(Answer, kw_only=True):
    """The shortest chain between two nodes."""

    source: Symbol
    target: Symbol
    direction: Literal["forward", "backward", "mixed", "none"]
    """`backward` if the target leads to the source, `mixed` if neither leads to the other."""
    total: int
    nodes: list[Symbol]
    steps: list[Step]


class Affected(Symbol, kw_only=True):
    """A node that leads to the one asked about."""

    depth: int
    basis: Literal["resolved", "inferred", "coverage"]
    """`inferred` if the chain has a step that may not happen, such as a call matched by name."""
    at: str | None
    """The `file:line` of the chain's first step."""
    chain: list[str]
    """Each step from here, as a relation and a name. The middle of a long chain is left out."""


class TrailEnd(Symbol, kw_only=True):
    """A node that may be reached in ways that the source does not show."""

    reason: str


class FileCount(_Value, kw_only=True):
    file_path: str
    count: int


class Impact(Answer, kw_only=True):
    """What a change to a node can reach by resolved links, nearest first and tests last."""

    node: Symbol
    total: int
    results: list[Affected]
    test_total: int
    file_total: int
    files: list[FileCount]
    trail_end_total: int
    trail_ends: list[TrailEnd]


class Tests(Answer, kw_only=True):
    """Tests to run. One whose cases have no names of their own is given as its file."""

    node: Symbol | None
    """None within a diff."""
    total: int
    resolved_total: int
    suite_total: int
    results: list[Affected]
    file_total: int
    files: list[FileCount]
    possible_total: int
    possible: list[Affected]
    """Test files that are reached only through imports."""
    trail_end_total: int
    trail_ends: list[TrailEnd]
    pytest_arguments: list[str] | None = None
    """Every selected Python test, uncut, if that was asked for."""


class Change(Symbol, kw_only=True):
    """A definition, or a file's top level. A removed one has the lines that it used to have."""

    status: Literal["added", "modified", "removed"]


class Diff(Answer, kw_only=True):
    """What differs between a commit and the files as they are now, and what that reaches."""

    revision: str
    commit: str
    file_total: int
    files: list[str]
    changed_total: int
    changed: list[Change]
    affected_total: int
    affected: list[Affected]
    tests: Tests

    def to_markdown(self) -> str:
        """For a pull request."""
        from .markdown import diff_markdown

        return diff_markdown(self)


class Finding(Symbol, kw_only=True):
    source: Excerpt | None
    user_total: int
    users: list[Reference]


class Exploration(Answer, kw_only=True):
    """The symbols that best answer a question, their source, links and users."""

    query: str
    total: int
    results: list[Finding]
    connections: list[Step]
    related: list[Symbol]


class Layer(_Value, kw_only=True):
    name: str
    description: str
    file_total: int


class Hub(Symbol, kw_only=True):
    users: int
    """How many places outside tests use it."""


class Cycle(_Value, kw_only=True):
    """Files that all import each other, directly or not, and one short loop among them."""

    file_total: int
    loop: list[str]


class Stop(_Value, kw_only=True):
    title: str
    description: str
    total: int
    nodes: list[str]


class Overview(Answer, kw_only=True):
    name: str
    description: str
    languages: list[str]
    frameworks: list[str]
    file_total: int
    node_total: int
    layer_total: int
    layers: list[Layer]
    entry_point_total: int
    entry_points: list[Symbol]
    hub_total: int
    hubs: list[Hub]
    cycle_total: int
    cycles: list[Cycle]
    reading_total: int
    reading: list[Stop]
    """What to read first: the tour."""


class Document(Answer, kw_only=True):
    """A guide or a diagram. It holds `shown` of `total` stops or nodes."""

    format: Literal["markdown", "mermaid", "dot", "graphml"]
    content: str
    shown: int
    total: int
