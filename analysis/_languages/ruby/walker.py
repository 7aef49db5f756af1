"""Where the walk is among Ruby's classes, and how constants and methods are looked up from there.

Constants are shared under their full names, in the TYPE space. A class's instance methods are in
the METHOD space, and what the class itself answers to is in `ON_CLASS` too.
"""

import re
from collections import ChainMap
from functools import reduce

import msgspec
from tree_sitter import Node

from ..._facts.expressions import (
    METHOD,
    TYPE,
    UNKNOWN,
    VALUE,
    Call,
    Name,
    Receiver,
    Record,
    Ref,
    TypeOf,
    Wildcard,
)
from ..._facts.model import CALLS, END, LOCAL, NONE, Base
from ..._lowering.frames import Frame, Nested
from ..._lowering.syntax import field, first_line, operands
from ..._lowering.walker import Named, Walker
from .imports import CONSTANTS

ON_CLASS = VALUE

_MAX_SEGMENTS = 20
_HEREDOC = re.compile(rb"""<<[~-]?["`\w]""")
_CONSTANT_PATH = re.compile(r"(?:::)?[A-Z]\w*(?:::[A-Z]\w*)*")


class Opening(msgspec.Struct):
    """A class or module, as far as this file writes it."""

    name: str
    definition: int
    value: Ref
    """This opening's own class."""
    whole: Ref
    """The opening that stands for the class across the project."""
    members: int
    statics: int
    is_module: bool
    mixins: list[Base] = []
    prepended: list[Ref] = []
    exposes_functions: bool = False
    attributes: dict[str, int] = {}
    """The declaration that each `attr_reader` or the like makes, by its variable's key."""
    assigned: dict[str, tuple[Node, int]] = {}
    """Where each instance or class variable is first assigned, and in which definition."""


class RubyFrame(Frame):
    """What `self` is, where `def` defines, and which names are local variables."""

    nesting: tuple[str, ...] = ()
    opening: Opening | None = None
    self_space: int = METHOD
    """The space that the methods of `this` are in."""
    defines_singletons: bool = False
    method: str = ""
    variables: ChainMap[str, int] = msgspec.field(default_factory=ChainMap[str, int])
    """Each local variable's scope. A name is one from its first assignment on."""
    yielded: list[list[Ref]] = []
    """The arguments of each `yield`."""
    block_result: Ref = UNKNOWN


class RubyWalker(Walker[RubyFrame]):
    site_line = staticmethod(first_line)
    records_every_use = True

    def __init__(self, text: str, is_prelude: bool) -> None:
        super().__init__(text, RubyFrame())
        out, self.is_prelude = self.out, is_prelude
        self.facts.namespaces[CONSTANTS] = 0
        self.project_constants = out.add(Wildcard(out.module(CONSTANTS)))
        self._constants = out.scope()
        out.open(self._constants, out.add(Record(0)))
        out.open(self._constants, self.project_constants)
        self.outside = out.scope()
        """Opens what the file requires and includes, whose methods it can call."""
        self.scope = self.facts.namespaces[""] = out.scope(self.outside)
        self.openings: dict[str, Opening] = {}
        self.declared: dict[str, int] = {}
        """The declaration of each constant and global variable, by its full name."""
        self.root: Node | None = None
        self.heredocs: set[int] = set()
        """Where the bodies start that have been read."""
        self._symbols: dict[str, Ref] = {}
        self._nowhere = out.scope()
        self._outside_names: dict[str, Ref] = {}
        self._looked_up: dict[tuple[tuple[str, ...], str, bool], Ref] = {}

    def may_have_skipped(self, root: Node) -> bool:
        # Like a comment, a heredoc's text can stand in the middle of any expression.
        return root.has_error or (b"#{" in self.source and bool(_HEREDOC.search(self.source)))

    def body_in(self, opening: Opening | None, is_block: bool = False) -> Nested[RubyFrame]:
        """Walk the body of a class or a method. Only a block sees the variables around it."""
        around, nested = self.frame, self.block()
        self.frame = RubyFrame(nesting=around.nesting, opening=opening)
        if is_block:
            self.frame.variables = around.variables.new_child()
        return nested

    def bind_variable(self, name: Named, value: Ref, at: int) -> None:
        scope = self.frame.variables.get(word := self.word(name), self.scope)
        self.frame.variables[word] = scope
        self.bind_in(scope, name, value, at, self.branch_end, VALUE, declaration=LOCAL)
        self.no_use(name)

    def operate(self, method: Ref, at: Node, *arguments: Ref) -> Ref:
        """Record the call that an operator makes, which is no call of the name beside it."""
        ref = method and self.out.add(Call(method, arguments))
        if ref:
            self.out.relate(CALLS, self.definition, ref, first_line(at))
        return ref

    def symbol(self, name: str) -> Ref:
        """A symbol, `true` or `false`, or with no name `nil`. Unlike a string it has no type."""
        if name not in self._symbols:
            self._symbols[name] = self.out.text(UNKNOWN, [name])
        return self._symbols[name]

    def literal(self, node: Node | None) -> str:
        """The text of a symbol, or of a string with nothing interpolated."""
        if node is not None and node.type == "simple_symbol":
            return self.text(node)[1:]
        parts = operands(node) if node and node.type in ("string", "delimited_symbol") else []
        return self.text(parts[0]) if [p.type for p in parts] == ["string_content"] else ""

    def constant_path(self, node: Node | None) -> str:
        """`A::B` as it is written, or nothing if the node is not a constant."""
        if node is None or node.type not in ("constant", "scope_resolution"):
            return ""
        return path if is_constant_path(path := self.text(node)) else ""

    def constant(self, written: Named, inherited: bool = True) -> Ref:
        """In the enclosing classes from the innermost, then in its ancestors, then at the top.

        A supertype is looked up without `inherited`, since ancestors are what it helps to define.
        """
        out, frame, path = self.out, self.frame, self.word(written)
        key = (frame.nesting, path, inherited)
        if key not in self._looked_up:
            owner, _, name = path.rpartition("::")
            around = () if path.startswith("::") else reversed(frame.nesting)
            options = [self.by_full_name(f"{each}::{path}") for each in around]
            if inherited and frame.opening and path == name:
                options.append(out.member(frame.opening.value, name, TYPE))
            options.append(self.by_full_name(path.removeprefix("::")))
            if inherited and owner:
                options.append(out.member(self.constant(owner), name, TYPE))
            if len(options) > 1 or owner:
                options.insert(0, self._as_outside(path))
            self._looked_up[key] = out.first_of(*options)
        if type(written) is Node:
            self._note_path(written, self._looked_up[key])
        return self._looked_up[key]

    def _as_outside(self, path: str) -> Ref:
        """A name that finds nothing, by which the tracer knows a constant that is not ours."""
        if path not in self._outside_names:
            first, *rest = path.removeprefix("::").split("::")
            start = self.out.add(Name(first, self._nowhere, END, METHOD))
            self._outside_names[path] = reduce(self.out.member, rest, start)
        return self._outside_names[path]

    def _note_path(self, path: Node, value: Ref) -> None:
        """Each name in `A::B` is a use."""
        self.use(field(path, "name") or path, value)
        if owner := field(path, "scope"):
            self.constant(owner)

    def by_full_name(self, name: str) -> Ref:
        return self.out.add(Name(name, self._constants, END, TYPE))

    def full_names(self, path: str) -> list[str]:
        """What a constant that is defined here is called. `A::B` may be under either `A`."""
        nesting = self.frame.nesting
        if path.startswith("::") or not nesting:
            return [path.removeprefix("::")]
        head, qualified, rest = path.partition("::")
        if not qualified:
            return [f"{nesting[-1]}::{path}"]
        for each in reversed(nesting):
            if f"{each}::{head}" in self.facts.scopes[0].names:
                return [f"{each}::{path}"]
            if each.rpartition("::")[2] == head:
                return [f"{each}::{rest}"]
        return [f"{nesting[-1]}::{path}", path]

    def declare_constant(self, names: list[str], value: Ref, declaration: int = NONE) -> None:
        for name in names:
            self.bind_in(0, name, value, spaces=TYPE, declaration=declaration)
        owner, _, name = names[0].rpartition("::")
        if (opening := self.frame.opening) and opening.name == owner:
            self.bind_in(opening.members, name, value, spaces=TYPE, declaration=declaration)

    def receiver(self, opening: Opening, on_class: bool) -> tuple[Ref, int]:
        """`self` in a method, and the space that its methods are in."""
        instance = self.out.add(Receiver(opening.value))
        return (self.out.add(TypeOf(instance)), ON_CLASS) if on_class else (instance, METHOD)

    def holder(self, on_class: bool) -> tuple[int, int]:
        """The scope and the spaces in which a method or an instance variable is bound."""
        opening = self.frame.opening
        if opening is None:
            return NONE, METHOD
        if on_class:
            return opening.statics, METHOD | ON_CLASS
        # A module's instance methods become a class's own by `extend`.
        return opening.members, METHOD | ON_CLASS if opening.is_module else METHOD

    def method_of(
        self, receiver: Node | None, value: Ref, name: str, written: Node | None = None
    ) -> Ref:
        """A method of a receiver with some value, or the method that a bare name calls."""
        return self.use(written, self._method_of(receiver, value, name))

    def _method_of(self, receiver: Node | None, value: Ref, name: str) -> Ref:
        out, frame = self.out, self.frame
        if receiver is None:
            own = self.member(frame.this, name, frame.self_space)
            return out.first_of(own, self.final_name(name, METHOD))
        if receiver.type == "self" or not value:
            return self.member(value, name, frame.self_space)
        if path := self.constant_path(receiver):
            # `CLI` is a class and `LOGGER` an instance. Only an instance has a type.
            is_upper = path.rpartition("::")[2].isupper()
            instance = out.instance(out.add(TypeOf(value))) if is_upper else UNKNOWN
            on_class = self.member(value, name, ON_CLASS)
            return out.first_of(self.member(instance, name, METHOD), on_class)
        is_class = type(self.facts.expressions[value]) is TypeOf
        return self.member(value, name, ON_CLASS if is_class else METHOD)


def is_constant_path(text: str) -> bool:
    return text.count("::") < _MAX_SEGMENTS and bool(_CONSTANT_PATH.fullmatch(text))
