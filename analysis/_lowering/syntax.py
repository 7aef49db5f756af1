"""Parsing, and picking out the parts of a tree-sitter node. A missing node has no parts."""

import re
from functools import cache
from typing import Any, cast

import tree_sitter_swift
from tree_sitter import Language, Node, Parser
from tree_sitter_language_pack import get_language

_COMMENT_OPENER = re.compile(r"^\s*(?:/\*+!?|//[/!]*|#+|\*+(?=\s|$)) ?")

field = Node.child_by_field_name
"""`field(node, "body")` is the child that the grammar calls `body`, or None."""
fields = Node.children_by_field_name


@cache
def parser(grammar: str) -> Parser:
    if grammar == "swift":
        return Parser(Language(tree_sitter_swift.language()))
    return Parser(get_language(cast(Any, grammar)))


def parse(grammar: str, source: bytes) -> Node:
    return parser(grammar).parse(source).root_node


def first_line(node: Node) -> int:
    return node.start_point[0] + 1


def last_line(node: Node) -> int:
    row, column = node.end_point
    return row + 1 if column else max(row, first_line(node))


def lines_of(node: Node) -> tuple[int, int]:
    return first_line(node), last_line(node)


def operands(node: Node | None) -> list[Node]:
    """The named children, without comments and without what the parser had to skip."""
    return [each for each in node.named_children if not each.is_extra] if node else []


def operands_and_errors(node: Node | None) -> list[Node]:
    """`operands`, for a grammar that leaves whole calls inside the parts that it skips."""
    return [c for c in node.named_children if not c.is_extra or c.is_error] if node else []


def first_operand(node: Node | None) -> Node | None:
    for each in node.named_children if node else ():
        if not each.is_extra:
            return each
    return None


def last_operand(node: Node | None) -> Node | None:
    for each in reversed(node.named_children) if node else ():
        if not each.is_extra:
            return each
    return None


def children_of(node: Node | None, *types: str) -> list[Node]:
    """The children of some types, which may be keywords or punctuation."""
    return [each for each in node.children if each.type in types] if node else []


def child_of(node: Node | None, *types: str) -> Node | None:
    for each in node.children if node else ():
        if each.type in types:
            return each
    return None


def left_chain(node: Node) -> tuple[Node | None, list[Node]]:
    """The first term of `a + b + …`, and its operations from left to right.

    Such a chain nests once for each term. Read in a loop, it does not count as deep nesting.
    """
    chain, kind = [node], node.type
    while (left := field(chain[-1], "left")) and left.type == kind:
        chain.append(left)
    return left, chain[::-1]


def comment_text(comment: str) -> str:
    """A comment without its markers."""
    lines = comment.rstrip().removesuffix("*/").split("\n")
    return "\n".join(_COMMENT_OPENER.sub("", line).rstrip() for line in lines).strip()
