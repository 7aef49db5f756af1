"""What a condition says about types, as after `if (x instanceof A && !(y instanceof B))`.

A language says what one test means, and passes that to `Walker.narrow`.
"""

from collections.abc import Callable, Iterator
from enum import Enum, auto

from tree_sitter import Node

from .syntax import field, operands


class Connective(Enum):
    GROUP = auto()
    NOT = auto()
    AND = auto()
    OR = auto()


CONNECTIVES = {
    "parenthesized_expression": Connective.GROUP,
    **dict.fromkeys(("!", "not_operator"), Connective.NOT),
    **dict.fromkeys(("&&", "and", "conjunction_expression"), Connective.AND),
    **dict.fromkeys(("||", "or", "disjunction_expression"), Connective.OR),
}
"""By the type of a node or of its `operator` field, as most grammars name them."""


def usual_connective(node: Node) -> Connective | None:
    operator = field(node, "operator")
    return CONNECTIVES.get(node.type) or (operator and CONNECTIVES.get(operator.type))


def implied_tests(
    condition: Node | None,
    holds: bool,
    connective_of: Callable[[Node], Connective | None] = usual_connective,
    from_left: bool = False,
) -> Iterator[tuple[Node, bool]]:
    """The tests whose outcome is known when a condition holds or fails, with that outcome."""
    pending = [(condition, holds)] if condition else []
    while pending:
        node, holds = pending.pop()
        connective = connective_of(node)
        if connective is None:
            yield node, holds
        elif connective is not (Connective.OR if holds else Connective.AND):
            holds, parts = holds != (connective is Connective.NOT), operands(node)
            pending += [(part, holds) for part in (parts[::-1] if from_left else parts)]
