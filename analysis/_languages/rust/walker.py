"""The state of the walk over a Rust file."""

from msgspec import Struct
from tree_sitter import Node

from ..._facts.expressions import TYPE, UNKNOWN, Record, Ref
from ..._facts.model import END, NONE, Extension
from ..._lowering.frames import Frame
from ..._lowering.syntax import field, first_line
from ..._lowering.walker import Named, Walker
from .imports import SUPER

PUBLIC = "*"
"""The member of a module that holds what a glob from outside takes from it."""


class ModuleScopes(Struct, frozen=True):
    """A module: its names, those that others may glob, itself, and its path within the file."""

    scope: int = 0
    public: int = NONE
    value: Ref = UNKNOWN
    inline: tuple[str, ...] = ()


class Preamble(Struct):
    """The comments and attributes above an item."""

    comments: list[Node] = []
    attributes: list[Node] = []


class Holder(Struct):
    """The trait or `impl` block whose items are being read, in the scope `scope`."""

    scope: int
    members: int
    owner: Ref = UNKNOWN
    name: str = ""
    associated: dict[str, Ref] = {}


class RustFrame(Frame):
    module: ModuleScopes = ModuleScopes()
    holder: Holder | None = None
    trait: str = ""
    """The name of the trait that is being implemented."""
    macros_end: int = END
    """The byte at which a `macro_rules!` that is defined here stops being visible."""
    macro_depth: int = 0
    block_end: int = END
    """The end of the innermost block, after which what it assigns is only a possibility."""


class RustWalker(Walker[RustFrame]):
    string_class = "str"
    name_escapes = (b"r#",)
    declares_every_name = True
    site_line = staticmethod(first_line)

    def __init__(self, text: str) -> None:
        super().__init__(text, RustFrame())
        self.facts.namespaces[""] = 0
        self.start_module(self.module_named(SUPER), ())
        self.preamble = Preamble()
        self.untyped: dict[tuple[int, str], Ref] = {}
        """By scope and name: the places kept for the types of variables that start empty."""
        self.macros: dict[str, list[tuple[Ref, int]]] = {}
        """The `macro_rules!` met so far, each with the byte at which it stops being visible."""
        self.imported_from: dict[str, str] = {}
        """For each name that a `use` brings in, the start of its path."""
        self.renamed: dict[str, str] = {}
        """The usual names of the types that this file calls something else."""
        self.use_starts: list[tuple[Ref, int, str]] = []
        """The place kept for the first name of each `use` path, its scope, and that name."""
        self.impls: list[tuple[int, Extension]] = []
        """Each `impl` block, with its rank among those that offer a method."""

    def word(self, name: Named) -> str:
        if not isinstance(name, Node):
            return name or ""
        return self.source[name.start_byte : name.end_byte].decode().removeprefix("r#")

    def field_word(self, node: Node, name: str = "name") -> str:
        return self.word(field(node, name))

    def is_target_typed(self, node: Node) -> bool:
        starts = (b"Default::", b"&|", b"&mut |")
        return node.type == "closure_expression" or self.starts_with(node, starts)

    def module_named(self, kind: str, name: str = "") -> Ref:
        return self.out.module(f"{kind} {name}".rstrip())

    def start_module(self, parent: Ref, inline: tuple[str, ...]) -> Ref:
        """Make the current scope a module's, and give that module."""
        out, public = self.out, self.out.scope()
        self.local("super", parent, spaces=TYPE)
        self.bind(PUBLIC, out.add(Record(public)), spaces=TYPE)
        self.frame.module = ModuleScopes(self.scope, public, out.add(Record(self.scope)), inline)
        return self.frame.module.value

    def holder(self) -> Holder | None:
        """The trait or `impl` block that the walk is directly in."""
        holder = self.frame.holder
        return holder if holder and holder.scope == self.scope else None
