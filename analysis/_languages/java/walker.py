"""The state of the walk over a Java file."""

from ..._facts.expressions import UNKNOWN, Ref
from ..._facts.model import END
from ..._lowering.frames import Frame
from ..._lowering.namespaces import NamespaceWalker


class JavaFrame(Frame):
    subject: Ref = UNKNOWN
    """What the innermost `switch` tests."""
    block_end: int = END
    """The end of the innermost block or conditional statement."""


class JavaWalker(NamespaceWalker[JavaFrame]):
    records_every_use = True
    root_class = "Object"
    target_typed = frozenset(
        {"lambda_expression", "parenthesized_expression", "ternary_expression"}
    )

    def __init__(self, text: str, is_prelude: bool) -> None:
        super().__init__(text, JavaFrame(), is_prelude)
        self.abstract_methods: dict[int, list[int]] = {}
        """The signatures of each type's abstract methods."""
