"""The state of the walk over a Swift file."""

from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from ..._facts.expressions import UNKNOWN, Record, Ref
from ..._facts.model import NONE
from ..._lowering.frames import Frame, Nested
from ..._lowering.walker import Walker
from .imports import OWN_MODULE, TOP_LEVEL


class SwiftFrame(Frame):
    type_scope: int = 0
    """The scope of the innermost type's body."""
    extended: str = ""
    """In an extension: the name of its type. `extended_type` is an instance of that."""
    extended_type: Ref = UNKNOWN
    closure_type: Ref = UNKNOWN
    """The type that is expected of the innermost closure, whose parameters are `$0` and so on."""


class SwiftWalker(Walker[SwiftFrame]):
    name_quote = "`"
    name_escapes = (b"`", b"$")
    declares_every_name = True

    def __init__(self, text: str) -> None:
        super().__init__(text, SwiftFrame())
        self.shared = self.out.namespace(TOP_LEVEL)
        """The scope of what the module's other files see."""
        self.module_names = self.facts.scopes[0].parent = self.out.scope()
        self.out.open(0, self.out.module(OWN_MODULE))
        self.out.open(0, self.out.add(Record(self.shared)))  # The prelude is in no module.
        self.used: dict[tuple[str, int], Ref] = {}
        """The names that may come from other files, by the type they are used in."""
        self.outside: dict[str, Ref] = {}
        """By a type's name: what extensions add to it, in case the project does not define it."""
        self.comments: list[Node] = []
        """The comments above the declaration that is being read."""
        self.attributes: list[tuple[Ref, tuple[int, int]]] = []
        """The value and the lines of each attribute of that declaration."""

    def block(self) -> Nested[SwiftFrame]:
        """Walk in a new scope, whose declarations are no members of the type around it."""
        nested = super().block()
        self.frame.members = NONE
        return nested

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Read syntax only for its uses of names: it makes no call and imports no file."""
        sites, used, self.used = len(self.facts.sites), self.used, {}
        yield
        del self.facts.sites[sites:]
        self.used = used

    def is_target_typed(self, node: Node) -> bool:
        return self.starts_with(node, (b"{", b".", b"["))
