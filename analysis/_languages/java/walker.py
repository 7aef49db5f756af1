"""The state of the walk over a Java file."""

from tree_sitter import Node

from ..._facts.expressions import UNKNOWN, Ref
from ..._lowering.frames import Frame
from ..._lowering.namespaces import NamespaceWalker
from ..._lowering.syntax import operands
from .routes import SPRING_WEB, SpringRoutes


class JavaFrame(Frame):
    subject: Ref = UNKNOWN
    """What the innermost `switch` tests."""


class JavaWalker(NamespaceWalker[JavaFrame]):
    records_every_use = True
    root_class = "Object"
    target_typed = frozenset(
        {"lambda_expression", "parenthesized_expression", "ternary_expression"}
    )

    def __init__(self, text: str, is_prelude: bool) -> None:
        super().__init__(text, JavaFrame(), is_prelude)
        self.has_lombok = "import lombok." in text
        self.routes = SpringRoutes(self.out, _string_parts) if SPRING_WEB in text else None
        self.abstract_methods: dict[int, list[int]] = {}
        """The signatures of each type's abstract methods."""


def _string_parts(node: Node) -> str | list[Node] | None:
    if node.type == "string_literal":
        return (node.text or b"").decode().strip('"')
    return operands(node) if node.type == "binary_expression" else None
