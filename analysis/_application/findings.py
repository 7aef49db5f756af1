"""What framework rules find in a file. They are plain values, and the join makes edges of them."""

from enum import IntEnum

from msgspec import Struct

from .._linker.ends import End

HOLE = "\0"
"""Stands in a text for a part that is not known."""
ANY_METHOD = "ANY"
COMMAND, SCHEDULE, EVENT, REQUEST = "cli", "cron", "event", "http"
"""The kinds of `Entry`. A `REQUEST` is for a handler whose path no rule reads."""
FAILED = "Insight failed on this file's framework code"
"""Starts the reason of the `Unread` for a rule that raised."""


def key(kind: str, name: str) -> End:
    """An end that stands for whatever provides it, such as the `table` named `owners`."""
    return End("", kind, name)


class _Finding(Struct, frozen=True, array_like=True, gc=False, tag_field="tag"):
    pass


class At(Struct, frozen=True, array_like=True, gc=False, order=True):
    """Where something is written: a file, and its first and last lines."""

    path: str
    line: int
    last: int


class Relation(_Finding, frozen=True, tag=0):
    """A link of some kind, which is an edge type or `MENTIONS`. Either end may be a `key`.

    If nothing provides a key, that is reported only when the key `is_expected` in the project.
    """

    kind: str
    source: End
    target: End
    at: At
    is_expected: bool = False


class Choice(IntEnum):
    """Which of a key's providers a use reaches."""

    ONE = 0
    """The nearest. If several are as near, the use is only possible."""
    NEAREST = 1
    """All that are as near, since they describe one thing, as a schema for each database does."""
    EVERY = 2
    """All of them, as with the listeners of an event."""
    FIRST = 3
    """The first, wherever the use is, since the others are copies of it."""


class Provision(_Finding, frozen=True, tag=1):
    """`end` provides a key. Only the providers of the lowest `rank` count. It may be a key itself.

    With a `role`, `end` is a node that the join makes. Of those for one key it makes the first in
    each service or, with `Choice.EVERY`, the first in the project.
    """

    key: End
    end: End
    at: At
    choice: Choice = Choice.ONE
    rank: int = 0
    role: str = ""
    unless: End | None = None
    """For a default: the key that is provided wherever something overrides it."""


class Guard(Struct, frozen=True, array_like=True, gc=False):
    """What runs before a handler: its name and, if it is in the project, a definition or a key."""

    name: str
    end: End | None = None


class Handler(Struct, frozen=True, array_like=True, gc=False):
    """What answers a route: definitions or keys, or else a lambda, which has no node.

    A lambda is given by the lines of its `body`, and by what it calls on which line.
    """

    ends: tuple[End, ...] = ()
    body: At | None = None
    callees: tuple[tuple[End, int], ...] = ()


class Route(_Finding, frozen=True, tag=2):
    """A path on a router, as the framework writes it.

    A router is any text that tells it from others, such as a value's `identity`, or empty for none.
    A `name` provides the key `route:<name>`, after the namespaces of the router's mounts.
    One that `is_tentative` is on something untyped, and counts only if that turns out to be a
    router: one with a `Prefix`, even an empty one, or one that is mounted on such a router.
    """

    router: str
    method: str
    path: str
    handler: Handler
    at: At
    guards: tuple[Guard, ...] = ()
    name: str = ""
    is_tentative: bool = False


class Mount(_Finding, frozen=True, tag=3):
    """A router's routes are also those of `parent`, under a prefix. It may have several mounts.

    One that `overrides` drops the router's own `Prefix`. One that `is_fallback` counts only if the
    router has no other, and one that `is_tentative` only if `parent` turns out to be a router.
    """

    router: str
    parent: str
    prefix: str
    at: At
    guards: tuple[Guard, ...] = ()
    namespace: str = ""
    overrides: bool = False
    is_fallback: bool = False
    is_alias: bool = False
    """Whether the two are one router, as a field is the router that is put in it."""
    is_tentative: bool = False


class Prefix(_Finding, frozen=True, tag=4):
    """What a router puts before each of its paths, wherever it is mounted."""

    router: str
    prefix: str


class Guarding(_Finding, frozen=True, tag=5):
    """Guards of a router's routes, or of those `under` a path.

    Where the framework `is_ordered`, they miss what the same file has added on earlier lines.
    """

    router: str
    guards: tuple[Guard, ...]
    at: At
    under: str = ""
    is_ordered: bool = False


class Request(_Finding, frozen=True, tag=6):
    """A request to a URL, which may have holes. The method is empty if it is not known.

    With a `router`, a URL that starts with a slash leaves out that router's `Prefix`.
    """

    source: End
    method: str
    url: str
    at: At
    router: str = ""


class Unread(_Finding, frozen=True, tag=7):
    """Something that a rule saw and could not read, in words that the build reports."""

    reason: str
    at: At


class Entry(_Finding, frozen=True, tag=8):
    """Work enters at `handler` as a `COMMAND`, by a `SCHEDULE` or on an `EVENT`.

    `name` is what a user types, or the timetable, if that is known. The join adds one for whatever
    `handles` a job or an event.
    """

    kind: str
    name: str
    handler: End


class Deployment(_Finding, frozen=True, tag=9):
    """A container of some manifest runs the image that a Dockerfile builds."""

    container: End
    recipe: str


Finding = (
    Relation | Provision | Route | Mount | Prefix | Guarding | Request | Unread | Entry | Deployment
)


class Wrapper(Struct, array_like=True, gc=False):
    """How a function passes its arguments on to a framework.

    `routers` are the positions of the parameters that it adds routes to. If it `forwards`, what
    rules find in it depends on its arguments, and so they read it again for each call.
    """

    routers: list[int] = []
    forwards: bool = False


Wrappers = dict[str, Wrapper]
"""One file's, by the function's key."""
