"""What goes into the index and what comes out of it."""

from typing import Any

from msgspec import Struct

from ...schemas._graph_types import EdgeDict, NodeDict
from ...schemas._json import Json

SLOT_BITS = 26
"""A link's or a site's row id is its file's number, then its position in so many bits.

A file's rows are thus one range, which needs no index to find or delete.
"""
NODE_WIDTH, WORDS_WIDTH, LINK_WIDTH, SITE_WIDTH = 12, 6, 6, 5
DECLARED_WIDTH, UNMATCHED_WIDTH = 10, 6
"""The number of columns in each table."""
FIRST_DECLARED = 1 << 60
"""Added to a declaration's row id, so that its key is no node's."""
NODES, EDGES = 0, 1
"""The sections of the graph file that are stored as lines."""
CONCEPTS = ""
"""The path under which nodes with no file are kept."""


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
    names_at: list[tuple[int, int]] = []
    """The line and column of its name in each of its definitions."""
    guards: list[str] = []
    """The names of what runs before a route's handler, in order."""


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


class FileRows(Struct, gc=False):
    """All the rows of one file. Those of a table are given end to end, as it is quicker.

    Where a row has a node's key, it has the id. Its own row id and its file's are left as 0.
    """

    path: str
    digest: str
    purpose: str
    provenance: str = "own"
    nodes: list[Any] = []
    words: list[Any] = []
    links: list[Any] = []
    sites: list[Any] = []
    """The unresolved calls."""
    unmatched: list[Any] = []
    """The requests, and the uses of keys such as a template's name, that are no edges."""
    declared: list[Any] = []
    """The fields, constants and the like, which are not in the graph."""
    uses: tuple[bytes, bytes, bytes] | None = None
    blocks: list[tuple[int, str, int, memoryview]] = []
    """The graph's lines: a section, a block, the number of lines, and the lines."""
    tally: tuple[str, bytes] | None = None
    """After the id of the file's first node."""

    @property
    def ids(self) -> list[str]:
        return self.nodes[1::NODE_WIDTH]


class Overlay(Struct):
    """What a model has written about one file."""

    nodes: dict[str, NodeDict] = {}
    """Those that it has described, whole."""
    edges: list[EdgeDict] = []
    targets: list[str] = []
    """All that it gave edges to, even if they are not in the graph now."""


class ProseNote(Struct, array_like=True, gc=False):
    """What the store keeps about a file's `Overlay`, besides the lines themselves."""

    digest: str
    summaries: int
    stale: int
    concepts: list[str]
    mentions: list[str]
    """The paths of its targets, up to any colon."""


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
    provenance: str = "own"

    @property
    def is_own(self) -> bool:
        """False in generated, vendored and copied UI-kit code."""
        return self.provenance == "own"

    @property
    def is_file(self) -> bool:
        return bool(self.path) and self.qualified == self.path

    @property
    def is_in_graph(self) -> bool:
        """False for a field, a constant or the like, which only the index has."""
        return self.key < FIRST_DECLARED

    @property
    def place(self) -> tuple[bool, bool, str, int, str]:
        """The usual order: the project's own source first, then by file and line."""
        return not self.is_own, self.purpose != "source", self.path, self.first, self.id


class Link(Struct, gc=False):
    """An edge, or a link that is not one. `lines` are in `path`, and both may be unknown."""

    kind: str
    source: int
    target: int
    how: str
    path: str
    lines: list[int]
