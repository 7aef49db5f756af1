"""The values that answers are made of."""

from typing import Literal

from msgspec import Struct

Role = Literal["call", "read", "write", "type", "import", "inherit", "decorate", "value"]


class Value(Struct, kw_only=True, rename="camel"):
    """The base of answers and their parts, whose JSON keys are in camel case."""


class Symbol(Value, kw_only=True, omit_defaults=True):
    """A node. `name` includes its class, and a file's is its path."""

    id: str
    type: str
    name: str
    file_path: str | None
    line_range: tuple[int, int] | None
    summary: str = ""


class Match(Symbol, kw_only=True):
    """A node that fits some text."""

    why: str
    line: int | None = None
    """Where it has the phrase, or the words that its name and summary lack."""
    text: str = ""
    """That line, without its secrets."""
    provenance: str = ""
    """`generated`, `vendored` or `ui-kit`, unless it is the project's own code."""
    copy_total: int = 0
    copies: list[str] = []
    """Other such files that have the same thing. Only the first few are given."""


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


class Use(Value, kw_only=True, omit_defaults=True):
    """A place where a name is used. `id` and `name` are those of the node around it."""

    file_path: str
    line: int
    column: int
    """In characters from 1. It is 1 where the name is not written, as in an import of a file."""
    role: str
    id: str
    name: str
    text: str
    """The line without its secrets, or empty if the file has changed since the build."""
    through: str = ""
    """The overridden or overriding member that is named instead."""


class Declaration(Symbol, kw_only=True):
    """A place where a name is declared. Each overload or repeat is one."""

    line: int
    column: int
    text: str


class Route(Symbol, kw_only=True):
    """An endpoint that the project serves. An RPC has no `method`, and its name for a `path`."""

    method: str
    path: str
    handlers: list[str]
    """By name. A handler that is a lambda has none."""
    guards: list[str]
    """What runs before the handler, in order."""
    caller_total: int
    callers: list[str]
    """What requests it, by name, with tests last."""


class UnmatchedRequest(Value, kw_only=True):
    """A request that is joined to no route. `id` and `caller` are those of the node around it."""

    id: str
    name: str
    """Its method and path, as far as they are known."""
    caller: str
    file_path: str
    line: int
    candidates: list[str]
    """The ids of the routes that fit it equally, if any do."""


class Step(Value, kw_only=True):
    """One link of a chain, between two nodes that are given by name."""

    source: str
    relation: str
    target: str
    file_path: str | None
    line: int | None


class Violation(Value, kw_only=True):
    """A place where a rule is broken. `target` is a path, or a request that has no route."""

    rule: str
    file_path: str
    line: int
    target: str
    message: str
    chain: list[Step]
    """The dependencies from this file to the target, or all the way round a cycle."""


class Excerpt(Value, kw_only=True):
    """Lines of a file that has not changed since the build, without their secrets."""

    first_line: int
    lines: list[str]
    total: int
    skipped: tuple[int, int] | None = None
    """The first and last line of the part of a long docstring that `lines` leaves out."""
    others: list["Excerpt"] = []
    """The other definitions of something that is defined twice, or has overloads apart."""


class Group(Value, kw_only=True):
    """The nodes that stand in one relation to another."""

    relation: str
    total: int
    results: list[Reference]


class NodeClaim(Value, kw_only=True):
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


class FileCount(Value, kw_only=True):
    file_path: str
    count: int


class Change(Symbol, kw_only=True):
    """A definition, or a file's top level. A removed one has the lines that it used to have."""

    status: Literal["added", "modified", "removed"]
    has_new_signature: bool = False
    """Whether it is a function whose header, with its parameters and result, has changed."""


class Finding(Symbol, kw_only=True):
    source: Excerpt | None
    user_total: int
    users: list[Reference]


class Layer(Value, kw_only=True):
    name: str
    description: str
    file_total: int


class Hub(Symbol, kw_only=True):
    users: int
    """How many places outside tests use it."""


class Command(Value, kw_only=True):
    """A way to `run` or `test` a project. With no `line`, it is only the usual one for the file."""

    purpose: str
    command: str
    file_path: str
    line: int | None


class RunnerCommand(Value, kw_only=True):
    """A line for a POSIX shell that runs selected tests, from the project's root."""

    runner: str
    command: str
    is_widened: bool
    """Whether it names whole files or a whole suite, because the exact one is too long."""


class Service(Value, kw_only=True):
    id: str
    name: str
    file_path: str
    calls: list[str]
    """The services that its code requests."""


class RouteGroup(Value, kw_only=True):
    """The routes whose paths start alike, or the RPCs of one service."""

    prefix: str
    total: int
    handled_in: str
    """The file or the folder that holds their handlers. The root is empty."""


class Table(Hub, kw_only=True):
    models: list[str]


class Job(Symbol, kw_only=True):
    trigger: Literal["schedule", "event", "command"]
    when: str
    """Its timetable or its command's name, if that is known."""


class Cycle(Value, kw_only=True):
    """Files that all import each other, directly or not, and one short loop among them."""

    file_total: int
    loop: list[str]


class Stop(Value, kw_only=True):
    title: str
    description: str
    total: int
    nodes: list[str]
