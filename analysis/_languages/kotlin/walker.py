"""The state of the walk over a Kotlin file."""

from collections import defaultdict
from zlib import crc32

from tree_sitter import Node

from ..._facts.expressions import UNKNOWN, Record, Ref
from ..._facts.model import END, LOCAL, NONE
from ..._lowering.frames import Frame
from ..._lowering.namespaces import NamespaceWalker
from ..._lowering.syntax import child_of, children_of, lines_of


class KotlinFrame(Frame):
    receivers: tuple[Ref, ...] = ()
    """Inside `apply` or the like: the implicit receivers from there inwards, innermost first."""
    block_end: int = END
    """The end of the innermost branch or lambda."""


class KotlinWalker(NamespaceWalker[KotlinFrame]):
    root_class = "Any"
    name_quote = "`"
    name_escapes = (b"`",)
    declares_every_name = True
    target_typed = frozenset({"lambda_literal"})

    def __init__(self, text: str, path: str) -> None:
        super().__init__(text, KotlinFrame(), is_prelude=not path)
        self.file_name = path.rpartition("/")[2]
        self.package = ""
        self.own_package: Ref = UNKNOWN
        self.imported: dict[str, list[str]] = defaultdict(list)
        """The full names that are imported under each simple one."""
        self.wildcards = UNKNOWN
        """A `Record` of the packages whose extensions wildcard imports bring in, if any do."""
        self._wildcard_scope = NONE
        self.private_extensions: set[str] = set()
        self.private_prefix = f"<{crc32(self.source)}>"
        """Stands for the package in the name of an extension that only this file can see."""
        self.initializing: dict[int, int] = {}
        """For each class, the scope in which its primary constructor's parameters are visible."""
        self.subjects: dict[int, tuple[bool, Ref]] = {}
        """For the lambda of a scope function: whether its subject is `this`, and that subject."""
        self.lambda_result: Ref = UNKNOWN
        """What the lambda that was read last gives."""
        self.annotations: dict[int, Ref] = {}
        """The value of each annotation that has been read, by its first byte."""
        self.detached: dict[int, list[Node]] = {}
        """Annotations that were parsed apart, by the first byte of their declaration."""

    def import_extensions(self, package: str, at: int) -> None:
        if not self.wildcards:
            self._wildcard_scope = self.out.scope()
            self.wildcards = self.out.add(Record(self._wildcard_scope))
        self.out.bind(self._wildcard_scope, package, UNKNOWN, at)

    def is_local(self, name: str) -> bool:
        scope = self.scope_with(name, self.scope)
        bindings = self.scopes[scope].names[name] if scope != NONE else ()
        return any(each.declaration == LOCAL for each in bindings)

    def annotations_on(self, declaration: Node) -> list[Node]:
        attached = children_of(child_of(declaration, "modifiers"), "annotation")
        return self.detached.get(declaration.start_byte, []) + attached

    def annotate(
        self, annotations: list[Node], declaration: int = NONE, parameter: str = ""
    ) -> None:
        """Put annotations, once read, on a property or a parameter of the current definition."""
        for each in annotations:
            value = self.annotations.get(each.start_byte, UNKNOWN)
            self.out.annotate(value, lines_of(each), self.definition, declaration, parameter)

    def name_of(self, declaration: Node | None) -> str:
        return self.word(identifier_in(declaration))


def identifier_in(declaration: Node | None) -> Node | None:
    return child_of(declaration, "simple_identifier", "type_identifier")
