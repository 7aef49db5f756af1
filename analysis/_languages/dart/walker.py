"""The state of the walk over a Dart file, and the grouping of its grammar's flat sequences."""

from collections.abc import Callable, Iterable

from tree_sitter import Node

from ..._facts.expressions import ANY, UNKNOWN, Record, Ref
from ..._facts.model import NONE
from ..._lowering.frames import Frame
from ..._lowering.namespaces import NamespaceWalker
from ..._lowering.walker import Named

Term = list[Node]
"""The siblings that make one expression, as `a`, `.b` and `()` do, or one type."""

TYPES = ("type_identifier", "function_type", "record_type", "void_type")
ACCESSES = ("unconditional_assignable_selector", "conditional_assignable_selector")
_SUFFIXES = ("selector", "cascade_section", *ACCESSES)


def terms(nodes: Iterable[Node]) -> list[Term]:
    """Group siblings, which must include their punctuation."""
    found: list[Term] = []
    before = ""
    for node in nodes:
        kind = node.type
        if node.is_extra and not node.is_error:
            continue
        follows_type = bool(found) and found[-1][0].type in TYPES
        if (found and kind in _SUFFIXES) or (
            follows_type
            and (
                kind in ("type_arguments", "nullable_type")
                or (kind == "type_identifier" and before == ".")
            )
        ):
            found[-1].append(node)
        elif node.is_named:
            found.append([node])
        before = kind
    return found


def terms_in(node: Node | None) -> list[Term]:
    return terms(node.children) if node else []


class DartFrame(Frame):
    subject: Ref = UNKNOWN
    """What the patterns here are matched against."""
    is_declaring: bool = False
    """Whether a bare name in a pattern is a new variable, and not a constant."""
    extended: tuple[str, Ref] | None = None
    """In an extension: the name and an instance of the type that it is on."""


class DartWalker(NamespaceWalker[DartFrame]):
    root_class = "Object"
    declares_every_name = True

    def __init__(self, text: str, is_prelude: bool, read_term: "TermReader") -> None:
        super().__init__(text, DartFrame(), is_prelude)
        self._read_term = read_term
        self.imported = self.out.scope()
        """The scope of what is imported with no prefix, which the library's own names hide."""
        self.out.open(0, self.out.add(Record(self.imported)))
        self.prefixes: dict[str, int] = {}
        """The scope of each prefix that imports are given."""

    def is_target_typed(self, node: Node) -> bool:
        return any(each.type == "function_expression" for each in node.named_children)

    def value(self, term: Term | None, expected: Ref = UNKNOWN) -> Ref:
        """Visit an expression or a type."""
        if not term:
            return UNKNOWN
        if len(term) == 1:
            return self.visit_as(term[0], expected)
        return self.descend(self._read_term, self, term)

    def values(self, node: Node | None, expected: Ref = UNKNOWN) -> list[Ref]:
        return [self.value(each, expected) for each in terms_in(node)]

    def last_value(self, node: Node) -> Ref:
        """The handler of a node whose value is that of its last expression."""
        values = self.values(node, self.expected_of(node))
        return values[-1] if values else UNKNOWN

    def visit_children(self, node: Node) -> None:
        self.values(node)

    def add_name(self, name: Named, value: Ref, declaration: int = NONE) -> None:
        """Bind a member, a local function, or a name that importers of the file see."""
        self.declare(name, value, ANY, declaration=declaration)
        if self.frame.members == NONE and self.scope == 0:
            self.bind_in(self.out.namespace(""), name, value, declaration=declaration)
        elif self.frame.members != NONE and self.frame.extended:
            self.extend(*self.frame.extended, self.word(name), value, ANY, declaration)


TermReader = Callable[[DartWalker, Term], Ref]
"""Reads a term of several parts."""
