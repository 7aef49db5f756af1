"""Questions about TypeScript's syntax that need nothing but the tree."""

from tree_sitter import Node

from ..._lowering.syntax import field, first_operand, operands

FUNCTIONS = frozenset({"arrow_function", "function_expression", "generator_function"})
_WRAPPERS = frozenset(
    {"parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"}
)


def unwrapped(node: Node) -> Node:
    """An expression without the parentheses and type assertions around it."""
    while node.type in _WRAPPERS and (inner := first_operand(node)):
        node = inner
    return node


def is_function(node: Node) -> bool:
    return unwrapped(node).type in FUNCTIONS


def is_path(node: Node | None) -> bool:
    """Whether an expression is `a.b.c`, which can be visited twice without a second site."""
    while node is not None and node.type == "member_expression":
        node = field(node, "object")
    return node is not None and node.type in ("identifier", "this")


def keywords(node: Node) -> set[str]:
    return {each.type for each in node.children if not each.is_named}


def arguments_of(call: Node) -> list[Node]:
    return operands(field(call, "arguments"))


def called_name(call: Node) -> Node | None:
    """The `b` of both `b()` and `a.b()`."""
    function = field(call, "function")
    return function and (field(function, "property") or function)


def flattened(node: Node | None, kind: str) -> list[Node]:
    """The parts of `A | B | C` or the like, which nests once for each of them."""
    parts: list[Node] = []
    pending = [node] if node else []
    while pending:
        part = pending.pop()
        if part.type == kind:
            pending += reversed(operands(part))
        else:
            parts.append(part)
    return parts
