"""The walk over a tree-sitter tree that every extractor is built on."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any, ClassVar, cast

from tree_sitter import Node, Parser
from tree_sitter_language_pack import get_language

from .._facts.builder import FactsBuilder
from .._facts.expressions import ANY, UNKNOWN, Name, Ref
from .._facts.model import END, NONE, FileFacts

MAX_NESTING = 400
"""Syntax nested deeper than this is reported and not read."""

# Each step back along a run of comments rescans the run.
_MAX_COMMENT_LINES = 500
_COMMENT_OPENER = re.compile(r"^\s*(?:/\*+!?|//[/!]*|#+|\*+(?=\s|$)) ?")


@cache
def _parser(grammar: str) -> Parser:
    return Parser(get_language(cast(Any, grammar)))


def parse(grammar: str, source: bytes) -> Node:
    return _parser(grammar).parse(source).root_node


def first_line(node: Node) -> int:
    return node.start_point[0] + 1


def last_line(node: Node) -> int:
    row, column = node.end_point
    return row + 1 if column else max(row, first_line(node))


def comment_text(comment: str) -> str:
    """A comment without its markers."""
    lines = comment.rstrip().removesuffix("*/").split("\n")
    return "\n".join(_COMMENT_OPENER.sub("", line).rstrip() for line in lines).strip()


class Walker:
    """Visits each node once, recording what it defines and calls, and giving back its value.

    A subclass handles the node type `x` in a method `on_x`. Other nodes have their children
    visited, and an unknown value. `scope`, `definition` and `branch_end` say where the walk is.
    """

    _handlers: ClassVar[dict[str, Callable[[Any, Node], Ref | None]]]

    def __init_subclass__(cls) -> None:
        cls._handlers = {
            name.removeprefix("on_"): getattr(cls, name)
            for name in dir(cls)
            if name.startswith("on_")
        }

    def __init__(self, text: str) -> None:
        self.source = text.encode()
        self.out = FactsBuilder(text)
        self.facts = self.out.facts
        self.scope = 0
        self.definition = NONE
        self.branch_end = END
        self.depth = 0

    def extract(self, root: Node) -> FileFacts:
        if root.has_error:
            self.out.problem(f"syntax error at line {_first_error_line(root)}; read around it")
        self.visit(root)
        return self.out.finish()

    def visit(self, node: Node | None) -> Ref:
        if node is None:
            return UNKNOWN
        handler = self._handlers.get(node.type)
        if handler is None and not node.child_count:
            return UNKNOWN
        return self.descend(handler or Walker.visit_children, node)

    def descend(self, handler: Callable[[Any, Node], Ref | None], node: Node) -> Ref:
        """Run a handler one level down. Every recursion over the tree goes through here."""
        if self.depth >= MAX_NESTING:
            self.out.problem(f"syntax nested over {MAX_NESTING} levels deep was not read")
            return UNKNOWN
        self.depth += 1
        value = handler(self, node)
        self.depth -= 1
        return value or UNKNOWN

    def visit_children(self, node: Node) -> None:
        for child in node.named_children:
            self.visit(child)

    def text(self, node: Node | None) -> str:
        return "" if node is None else self.source[node.start_byte : node.end_byte].decode()

    def header(self, node: Node, body: Node | None) -> str:
        """A definition's text up to its body."""
        end = node.end_byte if body is None else body.start_byte
        return self.source[node.start_byte : end].decode()

    def name(self, node: Node, space: int = ANY) -> Ref:
        """The value of an identifier, as seen from here."""
        return self.out.add(Name(self.text(node), self.scope, node.start_byte, space))

    def comment_above(self, node: Node, skipping: tuple[str, ...] = ()) -> str:
        """The comments on the lines just above a node, looking past siblings such as attributes."""
        comments: list[str] = []
        line, previous = first_line(node), node.prev_named_sibling
        while previous and last_line(previous) >= line - 1 and len(comments) < _MAX_COMMENT_LINES:
            before = previous.prev_named_sibling
            if "comment" in previous.type:
                if before is not None and last_line(before) == first_line(previous):
                    break  # It trails the code on its own line.
                text = self.text(previous)
                comments.append(comment_text(text))
                if text.startswith("/*"):
                    break
            elif previous.type not in skipping:
                break
            line, previous = first_line(previous), before
        return "\n".join(reversed(comments))


def _first_error_line(node: Node) -> int:
    while not node.is_error and (child := next((c for c in node.children if c.has_error), None)):
        node = child
    return first_line(node)
