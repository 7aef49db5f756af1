"""What goes into the index and what comes out of it."""

from msgspec import Struct

from ...schemas._json import Json

SLOT_BITS = 26
"""A link's or a site's row id is its file's number, then its position in so many bits.

A file's rows are thus one range, which needs no index to find or delete. File 0 stands for the
graph itself, and has the edges that no file's text accounts for.
"""

Edge = tuple[str, str, str]
"""An edge's type, its source's id and its target's id."""


class Details(Struct, array_like=True, gc=False):
    """What is needed about one node at a time. `fields` is the rest of its entry in the graph."""

    fields: Json
    role: str = ""
    header: str = ""
    doc: str = ""
    decorators: list[str] = []
    spans: list[tuple[int, int]] = []
    is_exported: bool = False
    base_count: int = 0
    """How many supertypes a class names, whether or not they are in the project."""


class NewNode(Struct, gc=False):
    id: str
    type: str
    name: str
    qualified: str
    first: int
    last: int
    summary: str
    is_test: bool
    parameters: str
    """Separated by spaces, and only kept where they may name fixtures."""
    details: Details


class NewFile(Struct, gc=False):
    """All the rows of one file. Nodes with no file belong to the empty path."""

    digest: str
    purpose: str
    nodes: list[NewNode]
    links: list[tuple[str, str, str, str, list[int]]] = []
    """Kind, source id, target id, how it was resolved, and lines."""
    unresolved: list[tuple[str, str, int]] = []
    """The name called, the caller's id, and the line."""


class Origin(Struct, array_like=True):
    """What an index was made from."""

    graph: str = ""
    inputs: str = ""
    analysis: str = ""
    """The version of the code that linked the files, or empty if only the graph was there."""
    signature: list[int] = []
    """Sizes, times and inodes, by which a query sees that nothing was saved since."""
    branch: str = ""
    dropped: int = 0
    """How many entries of the graph were invalid."""


class Node(Struct, gc=False):
    """A stored node. `key` depends on the index's history, so nothing may be ordered by it."""

    key: int
    id: str
    type: str
    name: str
    qualified: str
    first: int
    last: int
    summary: str
    is_test: int
    path: str
    purpose: str

    @property
    def is_file(self) -> bool:
        return bool(self.path) and self.qualified == self.path

    @property
    def place(self) -> tuple[bool, str, int, str]:
        """The usual order: source first, then by file and line."""
        return self.purpose != "source", self.path, self.first, self.id


class Link(Struct, gc=False):
    """An edge, or a link that is not one. `lines` are in `path`, and both may be unknown."""

    kind: str
    source: int
    target: int
    how: str
    path: str
    lines: list[int]
