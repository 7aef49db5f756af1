"""The state of the walk over a Python file."""

from msgspec import Struct
from tree_sitter import Node

from ..._facts.expressions import ANY, EACH, UNKNOWN, Ref
from ..._facts.model import NONE, Binding
from ..._lowering.frames import Frame, Nested
from ..._lowering.syntax import operands
from ..._lowering.walker import Named, Walker


class PythonFrame(Frame):
    outer_scope: int = 0
    """The scope that nested functions see, which is never a class body."""
    rebound: dict[str, int] = {}
    """Names declared `global` or `nonlocal`, and the scopes that they belong to."""
    receiver: str = ""
    """Inside a method: what it calls `self` or `cls`."""
    attributes: int = NONE
    """Inside a method: the scope to which `self.x = …` adds."""
    assigned: list[tuple[int, Node, Node, Binding]] = []
    """Inside a class: the method, the statement, the name and the binding of each `self.x = …`."""
    parent: Ref = UNKNOWN
    """Inside a class: `super()`."""
    sent: Ref = UNKNOWN
    """What a `yield` evaluates to, by the generator's annotation."""


class Listing(Struct):
    """What a module puts in `__all__`."""

    names: list[str] | None = None
    is_complete: bool = True
    line: int = 1


class PythonWalker(Walker[PythonFrame]):
    records_every_use = True
    target_typed = frozenset({"lambda"})

    def __init__(self, text: str) -> None:
        super().__init__(text, PythonFrame())
        self.constants: dict[str, Ref] = {}
        """`self`, for as long as nothing rebinds it. It then needs no look-up."""
        self.listing = Listing()
        self.metadata: list[Ref] = []
        """What `Annotated` adds to the type in the annotation that is being read."""
        self.variables: dict[tuple[int, str], int] = {}
        """The declaration of each name that is assigned in a module or a class, by its scope."""

    def inside(self, scope: int) -> Nested[PythonFrame]:
        """Walk a lambda or a comprehension, whose names never become a class's members."""
        nested, frame = self.nested(), self.frame
        self.scope = frame.outer_scope = scope
        frame.members, frame.rebound = NONE, {}
        return nested

    def bind_name(
        self,
        name: Named,
        value: Ref,
        at: int,
        spaces: int = ANY,
        declared: bool = False,
        declaration: int = NONE,
    ) -> None:
        """Bind a name where Python would: here and in the class, unless it is `global`."""
        frame, word, until = self.frame, self.word(name), self.branch_end
        self.constants.pop(word, None)
        if word in frame.rebound:
            self.bind_in(frame.rebound[word], word, value, at, at, declaration=declaration)
            return
        self.bind_in(self.scope, word, value, at, until, spaces, declared, declaration)
        if frame.members != NONE:
            self.bind_in(frame.members, word, value, at, until, spaces, declared, declaration)

    def comment(self, node: Node) -> str:
        """The comments just above a statement."""
        # Asking the tree for a sibling is slow, and few statements have a comment above them.
        end = max(0, self.source.rfind(b"\n", 0, node.start_byte))
        above = self.source[self.source.rfind(b"\n", 0, end) + 1 : end]
        return self.comment_above(node) if b"#" in above else ""

    def element(self, iterable: Ref, asynchronous: bool = False) -> Ref:
        """What a loop over the value gives."""
        start, step = ("__aiter__", "__anext__") if asynchronous else ("__iter__", "__next__")
        return self.out.result_of(self.out.result_of(iterable, start), step)

    def loop_value(self, iterable: Node, asynchronous: bool) -> Ref:
        """What a loop's target is given. The tracer may know the very items of a list."""
        value = self.visit(iterable)
        written = self.out.item(value, EACH) if iterable.type != "call" else UNKNOWN
        return self.out.first_of(written, self.element(value, asynchronous))

    def last_name(self, node: Node) -> str:
        """`b`, for both `b` and `a.b`."""
        if node.type in ("attribute", "member_type"):
            node = node.named_children[-1]
        return self.text(node) if node.type == "identifier" else ""

    def string_value(self, node: Node) -> str:
        """A string literal's text as written, without its quotes."""
        if node.type == "concatenated_string":
            return "".join(self.string_value(part) for part in operands(node))
        if node.type != "string" or node.child_count < 2:
            return ""
        parts = node.children
        return self.source[parts[0].end_byte : parts[-1].start_byte].decode()
