"""What the join adds to one file."""

from msgspec import Struct

from .._facts.model import Part
from .._linker.ends import End
from .._linker.links import Link
from .findings import Entry


class Unmatched(Struct, array_like=True, gc=False):
    """A request, or a use of a key, that is no edge. `candidates` are what it may reach."""

    kind: str
    name: str
    source: End
    line: int
    candidates: list[End] = []


class Joined(Struct, array_like=True, gc=False):
    parts: list[Part] = []
    links: list[Link] = []
    unmatched: list[Unmatched] = []
    unread: list[tuple[int, str]] = []
    """The line and the reason of each thing that a rule could not read."""
    entries: list[Entry] = []
