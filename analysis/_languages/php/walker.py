"""The state of the walk over a PHP file, and its names, which a file resolves by itself.

Methods and functions are in the METHOD space and in lower case, since PHP ignores their case.
Variables, properties and constants are in the VALUE space, and the first two keep their `$`.
What only uses look for, as no value depends on it, is bound under a name that no code has.
"""

from functools import reduce

from msgspec import Struct
from tree_sitter import Node

from ..._facts.expressions import TYPE, UNKNOWN, VALUE, Name, Record, Ref, TypeOf, Wildcard
from ..._facts.model import END, NONE
from ..._facts.uses import Role
from ..._lowering.frames import Frame
from ..._lowering.syntax import first_line, operands
from ..._lowering.walker import Named, Walker
from .imports import SYMBOLS

ARRAY = "arrayobject"
"""The prelude's class that stands for arrays too."""
FOLDER = "__DIR__"
"""Stands in a text for the file's own folder."""
LOOP_KEY, LOOP_ITEM = "<key>", "<item>"
"""To the tracer, a loop's variables are also the results of these methods of what it loops over."""
NAMES = ("name", "qualified_name", "relative_name")


def constant_key(name: str) -> str:
    """A class's constant or an enum's case, as a member in the METHOD space."""
    return f"::{name}"


def symbol_key(full_name: str, space: int) -> str:
    """Only in the last part of a constant's name does case count."""
    namespace, separator, name = full_name.rpartition("\\")
    return namespace.lower() + separator + name if space == VALUE else full_name.lower()


def last_name(node: Node) -> Node:
    """The `B` of `A\\B`, or the `b` of `$b` or `&$b`."""
    while node.named_child_count:
        node = node.named_children[-1]
    return node


class OwnClass(Struct):
    """The class that the walk is in."""

    definition: int
    value: Ref
    members: int
    is_trait: bool
    parent: Ref = UNKNOWN
    assigned: dict[str, list[Ref]] = {}
    """What its methods store in each property."""
    defaults: dict[str, Ref] = {}
    """The value that each property is declared with."""


class PhpFrame(Frame):
    own_class: OwnClass | None = None
    templates: dict[str, Ref] = {}
    """The type parameters that comments have declared."""


class PhpWalker(Walker[PhpFrame]):
    target_typed = frozenset({"anonymous_function", "arrow_function"})
    site_line = staticmethod(first_line)
    records_every_use = True

    def __init__(self, text: str) -> None:
        super().__init__(text, PhpFrame())
        out = self.out
        self.facts.namespaces[SYMBOLS] = self.facts.namespaces[""] = 0
        self._everywhere = out.scope()
        out.open(self._everywhere, out.add(Wildcard(out.module(SYMBOLS))))
        self._own = out.add(Record(0))
        self._symbols: dict[tuple[str, int], Ref] = {}
        self._classes: dict[str, Ref] = {}
        self._roots: dict[str, Ref] = {}
        self.scope = out.scope()
        self.is_well_formed = False
        self.namespace = ""
        self.read_comments: set[int] = set()
        """The first bytes of the comments whose names have been recorded."""
        self.aliases: dict[tuple[int, str], str] = {}
        """What `use` brings in, by space and lower-case name."""

    def in_namespace(self, name: str) -> str:
        return f"{self.namespace}\\{name}" if self.namespace else name

    def symbol(self, full_name: str, space: int, outside_as: str = "") -> Ref:
        """This file's, or the one that Composer would load, or else the nearest of that name."""
        out, key = self.out, (symbol_key(full_name, space), space)
        if key not in self._symbols:
            file = out.module(f"\\{full_name}") if space == TYPE else UNKNOWN
            anywhere = out.add(Name(key[0], self._everywhere, END, space))
            own, loaded = out.member(self._own, *key), out.member(file, *key)
            outside = self._outside(full_name if space == TYPE else outside_as.lower() or key[0])
            self._symbols[key] = out.first_of(own, outside, loaded, anywhere)
        return self._symbols[key]

    def _outside(self, full_name: str) -> Ref:
        """What the linker never finds, and the tracer reads as a dotted name."""
        first, *rest = full_name.split("\\")
        if first not in self._roots:
            self._roots[first] = self.out.add(Name(first, NONE, END, VALUE))
        return reduce(self.out.member, rest, self._roots[first])

    def full_name(self, written: str) -> str:
        head, separator, rest = written.partition("\\")
        if separator and head.lower() in ("", "namespace"):
            return self.in_namespace(rest) if head else rest
        alias = self.aliases.get((TYPE, head.lower()))
        return alias + separator + rest if alias else self.in_namespace(written)

    def class_used(self, written: str) -> Ref:
        """What a use of a class's name refers to. A full name in a namespace leaves no doubt."""
        full_name = self.full_name(written)
        if full_name not in self._classes:
            found = self.symbol(full_name, TYPE)
            is_sure = self.is_well_formed and "\\" in full_name
            self._classes[full_name] = self.or_outside(found) if is_sure else found
        return self._classes[full_name]

    def class_named(self, name: Named, role: Role | None = None) -> Ref:
        """The class that a name stands for. With a role, the name is recorded as a use."""
        own, word = self.frame.own_class, (written := self.word(name)).lower()
        if word not in ("parent", "self", "static", "$this"):
            if role is not None and type(name) is Node:
                self.use(last_name(name), self.class_used(written))
                self.mark(name, role)
            return self.symbol(self.full_name(written), TYPE)
        if own is None:
            return UNKNOWN
        if word == "parent":
            return own.parent
        if word == "self" and not own.is_trait:
            return own.value
        return self.out.add(TypeOf(self.frame.this))

    def function_or_constant(self, name: Node, space: int) -> Ref:
        """Unlike a class, one that its namespace lacks is looked for at the top."""
        if "\\" in (written := self.text(name)):
            found = self.symbol(self.full_name(written), space)
        elif alias := self.aliases.get((space, written.lower())):
            found = self.symbol(alias, space)
        else:
            near = self.symbol(self.in_namespace(written), space, outside_as=written)
            found = self.out.first_of(near, self.symbol(written, space))
        return self.use(last_name(name), found)

    def declare_constant(self, node: Node, name: Node, full_name: str, value: Ref) -> None:
        """Declare a constant outside a class."""
        doc, word = self.comment_above(node), full_name.rpartition("\\")[2]
        where = name if self.text(name) == word else word
        index = self.declaration(node, where, "constant", doc=doc, parent=NONE)
        held = self.out.holding(UNKNOWN, value)
        self.bind_in(0, symbol_key(full_name, VALUE), held, spaces=VALUE, declaration=index)

    def element(self, iterable: Ref) -> Ref:
        """What a loop over the value gives."""
        out = self.out
        inner = out.result_of(out.result_of(iterable, "getiterator"), "current")
        return out.first_of(inner, out.result_of(iterable, "current"))

    def literal(self, node: Node | None) -> str:
        """The text of a string with nothing interpolated."""
        parts = operands(node) if node and node.type in ("string", "encapsed_string") else []
        return self.text(parts[0]) if [p.type for p in parts] == ["string_content"] else ""
