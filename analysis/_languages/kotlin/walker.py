"""The state of the walk over a Kotlin file."""

from collections import defaultdict
from zlib import crc32

from tree_sitter import Node

from ..._facts.expressions import UNKNOWN, Record, Ref
from ..._facts.model import LOCAL, NONE
from ..._lowering.frames import Frame
from ..._lowering.namespaces import NamespaceWalker
from ..._lowering.syntax import child_of, operands
from ..java.routes import SPRING_WEB, SpringRoutes


class KotlinFrame(Frame):
    receivers: tuple[Ref, ...] = ()
    """Inside `apply` or the like: the implicit receivers from there inwards, innermost first."""


class KotlinWalker(NamespaceWalker[KotlinFrame]):
    root_class = "Any"
    name_quote = "`"
    name_escapes = (b"`",)
    declares_every_name = True
    target_typed = frozenset({"lambda_literal"})

    def __init__(self, text: str, is_prelude: bool) -> None:
        super().__init__(text, KotlinFrame(), is_prelude)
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
        self.routes = SpringRoutes(self.out, _string_parts) if SPRING_WEB in text else None

    def import_extensions(self, package: str, at: int) -> None:
        if not self.wildcards:
            self._wildcard_scope = self.out.scope()
            self.wildcards = self.out.add(Record(self._wildcard_scope))
        self.out.bind(self._wildcard_scope, package, UNKNOWN, at)

    def is_local(self, name: str) -> bool:
        scope = self.scope_with(name, self.scope)
        bindings = self.scopes[scope].names[name] if scope != NONE else ()
        return any(each.declaration == LOCAL for each in bindings)

    def name_of(self, declaration: Node | None) -> str:
        return self.word(identifier_in(declaration))


def identifier_in(declaration: Node | None) -> Node | None:
    return child_of(declaration, "simple_identifier", "type_identifier")


def _string_parts(node: Node) -> str | list[Node] | None:
    if node.type == "string_content":
        return (node.text or b"").decode()
    is_joined = node.type in ("string_literal", "additive_expression", "interpolated_expression")
    return operands(node) if is_joined else None
