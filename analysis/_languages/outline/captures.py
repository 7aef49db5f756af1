"""Runs a query, and puts its matches in the order of the source."""

from functools import cache
from typing import NamedTuple

from tree_sitter import Node, Query, QueryCursor

from ..._lowering.syntax import parser

# These only say more about the capture that a pattern is there for.
_DETAILS = frozenset({"name", "owner", "body", "receiver", "value"})


class Match(NamedTuple):
    """What one pattern found. The capture `@definition.class` has a `kind` and a `variant`."""

    kind: str
    variant: str
    node: Node
    details: dict[str, Node]


@cache
def _compiled(grammar: str, query: str) -> Query:
    language = parser(grammar).language
    assert language is not None
    return Query(language, query)


def matches_in(root: Node, grammar: str, query: str) -> list[Match]:
    """Outer nodes come before inner ones, and for one node, earlier patterns before later."""
    found: list[tuple[int, Match]] = []
    for pattern, captures in QueryCursor(_compiled(grammar, query)).matches(root):
        details = {capture: nodes[0] for capture, nodes in captures.items()}
        for capture, nodes in captures.items():
            kind, _, variant = capture.partition(".")
            if kind not in _DETAILS and not kind.startswith("_"):
                found += [(pattern, Match(kind, variant, each, details)) for each in nodes]
    found.sort(key=lambda each: (each[1].node.start_byte, -each[1].node.end_byte, each[0]))
    return [match for _, match in found]
