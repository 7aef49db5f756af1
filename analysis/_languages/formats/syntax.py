"""The walk shared by the formats that have a tree-sitter grammar."""

from collections.abc import Iterator

from tree_sitter import Node

from ..walker import Walker, first_line, last_line, parse
from .outline import Outline


class FormatWalker(Walker):
    def __init__(self, outline: Outline, text: str) -> None:
        super().__init__(text)
        self.out = self.outline = outline
        self.facts = outline.facts

    def read(self, grammar: str) -> None:
        self.extract(parse(grammar, self.source))

    def child_text(self, node: Node, kind: str) -> str:
        return self.text(child(node, kind))


def child(node: Node | None, kind: str) -> Node | None:
    return next(children(node, kind), None)


def children(node: Node | None, *kinds: str) -> Iterator[Node]:
    return (each for each in (node.named_children if node else ()) if each.type in kinds)


def lines_of(node: Node) -> tuple[int, int]:
    return first_line(node), last_line(node)
