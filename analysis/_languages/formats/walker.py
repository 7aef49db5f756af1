"""The walk shared by the formats that have a tree-sitter grammar."""

from tree_sitter import Node

from ..._lowering.frames import Frame
from ..._lowering.syntax import child_of, parse
from ..._lowering.visitor import handlers_in
from ..._lowering.walker import Walker
from .outline import Outline


class FormatWalker(Walker[Frame]):
    """A format is small enough for one subclass, whose methods are its handlers."""

    records_every_use = True

    def __init__(self, outline: Outline, text: str) -> None:
        super().__init__(text, Frame())
        self.out = self.outline = outline
        self.facts, self.definitions = outline.facts, outline.facts.definitions
        self.scopes = outline.facts.scopes

    def read(self, grammar: str) -> None:
        self.extract(parse(grammar, self.source), handlers_in(type(self)))

    def visit_inside(self, part: int, node: Node) -> None:
        """Visit a node's children, and count what they refer to as the part's."""
        with self.nested():
            self.definition = part
            self.visit_children(node)

    def child_text(self, node: Node, kind: str) -> str:
        return self.text(child_of(node, kind))
