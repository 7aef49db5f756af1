"""The state of the walk over a PHP file, and its names, which a file resolves by itself.

Methods and functions are in the METHOD space and in lower case, since PHP ignores their case.
Variables, properties and constants are in the VALUE space, and the first two keep their `$`.
"""

from msgspec import Struct
from tree_sitter import Node

from ..._facts.expressions import METHOD, TYPE, UNKNOWN, Name, Record, Ref, TypeOf, Wildcard
from ..._facts.model import END
from ..._lowering.frames import Frame
from ..._lowering.syntax import first_line, operands
from ..._lowering.walker import Named, Walker
from .imports import SYMBOLS

ARRAY = "arrayobject"
"""The prelude's class that stands for arrays too."""
NAMES = ("name", "qualified_name", "relative_name")


class OwnClass(Struct):
    """The class that the walk is in."""

    value: Ref
    members: int
    is_trait: bool
    parent: Ref = UNKNOWN
    assigned: dict[str, list[Ref]] = {}
    """What its methods store in each property."""


class PhpFrame(Frame):
    own_class: OwnClass | None = None
    templates: dict[str, Ref] = {}
    """The type parameters that comments have declared."""


class PhpWalker(Walker[PhpFrame]):
    target_typed = frozenset({"anonymous_function", "arrow_function"})
    site_line = staticmethod(first_line)

    def __init__(self, text: str) -> None:
        super().__init__(text, PhpFrame())
        out = self.out
        self.facts.namespaces[SYMBOLS] = self.facts.namespaces[""] = 0
        self._everywhere = out.scope()
        out.open(self._everywhere, out.add(Wildcard(out.module(SYMBOLS))))
        self._own = out.add(Record(0))
        self._symbols: dict[tuple[str, int], Ref] = {}
        self.scope = out.scope()
        self.namespace = ""
        self.aliases: dict[tuple[int, str], str] = {}
        """What `use` brings in, by space and lower-case name."""

    def in_namespace(self, name: str) -> str:
        return f"{self.namespace}\\{name}" if self.namespace else name

    def symbol(self, full_name: str, space: int) -> Ref:
        """This file's, or the one that Composer would load, or else the nearest of that name."""
        out, key = self.out, (full_name.lower(), space)
        if key not in self._symbols:
            file = out.module(f"\\{full_name}") if space == TYPE else UNKNOWN
            anywhere = out.add(Name(key[0], self._everywhere, END, space))
            own, loaded = out.member(self._own, *key), out.member(file, *key)
            self._symbols[key] = out.first_of(own, loaded, anywhere)
        return self._symbols[key]

    def full_name(self, written: str) -> str:
        head, separator, rest = written.partition("\\")
        if separator and head.lower() in ("", "namespace"):
            return self.in_namespace(rest) if head else rest
        alias = self.aliases.get((TYPE, head.lower()))
        return alias + separator + rest if alias else self.in_namespace(written)

    def class_named(self, name: Named) -> Ref:
        own, word = self.frame.own_class, (written := self.word(name)).lower()
        if word not in ("parent", "self", "static", "$this"):
            return self.symbol(self.full_name(written), TYPE)
        if own is None:
            return UNKNOWN
        if word == "parent":
            return own.parent
        if word == "self" and not own.is_trait:
            return own.value
        return self.out.add(TypeOf(self.frame.this))

    def function_named(self, name: Node) -> Ref:
        """Unlike a class, a function that its namespace lacks is looked for at the top."""
        if "\\" in (written := self.text(name)):
            return self.symbol(self.full_name(written), METHOD)
        if alias := self.aliases.get((METHOD, written.lower())):
            return self.symbol(alias, METHOD)
        names = (self.in_namespace(written), written)
        return self.out.first_of(*(self.symbol(each, METHOD) for each in names))

    def element(self, iterable: Ref) -> Ref:
        """What a loop over the value gives."""
        out = self.out
        inner = out.result_of(out.result_of(iterable, "getiterator"), "current")
        return out.first_of(inner, out.result_of(iterable, "current"))

    def literal(self, node: Node | None) -> str:
        """The text of a string with nothing interpolated."""
        parts = operands(node) if node and node.type in ("string", "encapsed_string") else []
        return self.text(parts[0]) if [p.type for p in parts] == ["string_content"] else ""
