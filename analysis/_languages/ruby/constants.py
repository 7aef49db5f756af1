"""Where the walk is among Ruby's classes, and how constants and methods are looked up from there.

Constants are shared under their full names, in the TYPE space. A class's instance methods are in
the METHOD space, and what the class itself answers to is in `ON_CLASS` too.
"""

import re
from collections import ChainMap
from dataclasses import dataclass, field

from tree_sitter import Node

from ..._facts.expressions import (
    METHOD,
    TYPE,
    UNKNOWN,
    VALUE,
    Member,
    ModuleNamed,
    Name,
    Receiver,
    Record,
    Ref,
    TypeOf,
    Wildcard,
)
from ..._facts.model import END, NONE, Base
from ..walker import Walker
from .imports import CONSTANTS

PRELUDE_NAME = "prelude.rbs"
ON_CLASS = VALUE

_MAX_SEGMENTS = 20
_CONSTANT_PATH = re.compile(r"(?:::)?[A-Z]\w*(?:::[A-Z]\w*)*")
_COLLECTION = re.compile(r"(?:Array|Set|Enumerable)<([\w:]+)>")
_YARD_TYPES = re.compile(r"(?:[^,<]|<[^<>]*>)+")


@dataclass
class Opening:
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
    mixins: list[Base] = field(default_factory=list)
    prepended: list[Ref] = field(default_factory=list)
    exposes_functions: bool = False


@dataclass
class Place:
    """What `self` is, where `def` defines, and which names are local variables."""

    nesting: tuple[str, ...] = ()
    opening: Opening | None = None
    self_value: Ref = UNKNOWN
    self_space: int = METHOD
    defines_singletons: bool = False
    method: str = ""
    variables: ChainMap[str, int] = field(default_factory=ChainMap[str, int])
    """Each local variable's scope. A name is one from its first assignment on."""
    results: list[Ref] = field(default_factory=list)
    yields: list[list[Ref]] = field(default_factory=list)
    block_result: Ref = UNKNOWN


class ConstantWalker(Walker):
    def __init__(self, text: str, is_prelude: bool) -> None:
        super().__init__(text)
        self.is_prelude = is_prelude
        self.place = Place()
        out = self.out
        self.facts.namespaces[CONSTANTS] = 0
        self.project_constants = out.add(Wildcard(out.add(ModuleNamed(CONSTANTS))))
        self._constants = out.scope()
        out.open(self._constants, out.add(Record(0)))
        out.open(self._constants, self.project_constants)
        self.outside = out.scope()
        """Opens what the file requires and includes, whose methods it can call."""
        self.scope = self.facts.namespaces[""] = out.scope(self.outside)
        self._looked_up: dict[tuple[tuple[str, ...], str, bool], Ref] = {}

    def by_full_name(self, name: str) -> Ref:
        return self.out.add(Name(name, self._constants, END, TYPE))

    def constant(self, path: str, inherited: bool = True) -> Ref:
        """In the enclosing classes from the innermost, then in its ancestors, then at the top.

        A supertype is looked up without `inherited`, since ancestors are what it helps to define.
        """
        out, nesting = self.out, self.place.nesting
        key = (nesting, path, inherited)
        if key not in self._looked_up:
            owner, _, name = path.rpartition("::")
            around = () if path.startswith("::") else reversed(nesting)
            options = [self.by_full_name(f"{each}::{path}") for each in around]
            opening = self.place.opening
            if inherited and opening and path == name:
                options.append(out.member(opening.value, name, TYPE))
            options.append(self.by_full_name(path.removeprefix("::")))
            if inherited and owner:
                options.append(out.member(self.constant(owner), name, TYPE))
            self._looked_up[key] = out.first_of(*options)
        return self._looked_up[key]

    def constant_path(self, node: Node | None) -> str:
        """`A::B` as it is written, or nothing if the node is not a constant."""
        if node is None or node.type not in ("constant", "scope_resolution"):
            return ""
        path = self.text(node)
        return path if path.count("::") < _MAX_SEGMENTS and _CONSTANT_PATH.fullmatch(path) else ""

    def on_constant(self, node: Node) -> Ref:
        if path := self.constant_path(node):
            return self.constant(path)
        owner = self.visit(node.child_by_field_name("scope"))
        return self.out.member(owner, self.text(node.child_by_field_name("name")), TYPE)

    on_scope_resolution = on_constant

    def full_names(self, path: str) -> list[str]:
        """What a constant that is defined here is called. `A::B` may be under either `A`."""
        nesting = self.place.nesting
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

    def declare_constant(self, names: list[str], value: Ref) -> None:
        for name in names:
            self.out.bind(0, name, value, spaces=TYPE)
        owner, _, name = names[0].rpartition("::")
        if (opening := self.place.opening) and opening.name == owner:
            self.out.bind(opening.members, name, value, spaces=TYPE)

    def receiver(self, opening: Opening, on_class: bool) -> tuple[Ref, int]:
        """`self` in a method, and the space that its methods are in."""
        instance = self.out.add(Receiver(opening.value))
        return (self.out.add(TypeOf(instance)), ON_CLASS) if on_class else (instance, METHOD)

    def own_method(self, name: str) -> Ref:
        """A method that is called with no receiver."""
        out, place = self.out, self.place
        member = out.member(place.self_value, name, place.self_space)
        return out.first_of(member, out.add(Name(name, self.scope, END, METHOD)))

    def method_of(self, receiver: Node, value: Ref, name: str) -> Ref:
        out = self.out
        if not value:
            return UNKNOWN
        if receiver.type == "self":
            return out.member(value, name, self.place.self_space)
        if path := self.constant_path(receiver):
            on_class = out.add(Member(value, name, ON_CLASS))
            if not path.rpartition("::")[2].isupper():
                return on_class
            # `CLI` is a class and `LOGGER` an instance. Only an instance has a type.
            instance = out.instance(out.add(TypeOf(value)))
            return out.first_of(out.member(instance, name, METHOD), on_class)
        is_class = type(self.facts.expressions[value]) is TypeOf
        return out.member(value, name, ON_CLASS if is_class else METHOD)

    def holder(self, on_class: bool) -> tuple[int, int]:
        """The scope and the spaces in which a method or an instance variable is bound."""
        opening = self.place.opening
        if opening is None:
            return NONE, METHOD
        if on_class:
            return opening.statics, METHOD | ON_CLASS
        # A module's instance methods become a class's own by `extend`.
        return opening.members, METHOD | ON_CLASS if opening.is_module else METHOD

    def documented_type(self, listed: str) -> Ref:
        """The types between a YARD tag's brackets."""
        options: list[Ref] = []
        for each in map(str.strip, _YARD_TYPES.findall(listed)):
            collection = _COLLECTION.fullmatch(each)
            name = collection[1] if collection else each
            if each == "self":
                options.append(self.place.self_value)
            elif name.count("::") < _MAX_SEGMENTS and _CONSTANT_PATH.fullmatch(name):
                instance = self.out.instance(self.constant(name))
                options.append(self.out.builtin("Array", instance) if collection else instance)
        return self.out.either(options)


def operands(node: Node | None) -> list[Node]:
    """A node's named children, without the comments and heredoc bodies among them."""
    children = node.named_children if node else ()
    return [child for child in children if not child.is_extra or child.is_error]
