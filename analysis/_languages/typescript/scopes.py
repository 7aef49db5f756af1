"""Where the walk is, how names are declared, and assignments, which wait for hoisting."""

from dataclasses import dataclass, field
from typing import NamedTuple

from tree_sitter import Node

from ..._facts.expressions import (
    ANY,
    AS_ASKED,
    METHOD,
    UNKNOWN,
    VALUE,
    Builtin,
    Defined,
    Either,
    ModuleNamed,
    Name,
    Record,
    Ref,
)
from ..._facts.model import NONE, Binding, Import
from ..walker import Walker, first_line

NAMESPACE = METHOD
"""The third meaning of a name, beside value and type: the left side of the type `a.B`.

Classes and interfaces have it too, which tells them from aliases.
"""

# Members that the extractor and the prelude agree on. None can be written after a dot.
CALL = "()"
INDEX = "[]"
ELEMENT = "@element"
AWAITED = "@awaited"
WHOLE_MODULE = "export="

FUNCTIONS = frozenset({"arrow_function", "function_expression", "generator_function"})
_WRAPPERS = frozenset(
    {"parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"}
)
# How many `a = b` steps are followed to find the object that a property is added to.
_MAX_ALIASES = 8


def operands(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [] if node is None else [each for each in node.named_children if not each.is_extra]


def first_operand(node: Node | None) -> Node | None:
    return next(iter(operands(node)), None)


def unwrapped(node: Node) -> Node:
    """An expression without the parentheses and type assertions around it."""
    while node.type in _WRAPPERS and (inner := first_operand(node)):
        node = inner
    return node


def keywords(node: Node) -> set[str]:
    return {each.type for each in node.children if not each.is_named}


class Hint(NamedTuple):
    """What an expression's surroundings say about it.

    A function or class with a `name` becomes a definition that spans `whole`. `expected` is the
    contextual type, and `this` the receiver of a function that is a method.
    """

    expected: Ref = UNKNOWN
    name: str = ""
    whole: Node | None = None
    qualifier: str = ""
    role: str = "function"
    this: "Receiving | None" = None
    owner: Ref = UNKNOWN
    scope: int = NONE


class Receiving(NamedTuple):
    """What `this` and `super` mean, and the scope to which `this.x = …` adds."""

    this: Ref = UNKNOWN
    members: int = NONE
    parent: Ref = UNKNOWN
    base_class: Ref = UNKNOWN


@dataclass
class Frame:
    """The function being read. `scope` holds its parameters and every `var`."""

    scope: int
    expected: Ref = UNKNOWN
    results: list[Ref] = field(default_factory=list)
    yields: list[Ref] = field(default_factory=list)


NO_HINT = Hint()


class ScopeWalker(Walker):
    def __init__(self, text: str, typed: bool) -> None:
        super().__init__(text)
        self.typed = typed
        """TypeScript, where a variable keeps the type it starts with, rather than JavaScript."""
        self.block = 0
        """The scope that takes declarations. `scope` may lie inside it, to narrow a type."""
        self.frame = Frame(0)
        self.receiving = Receiving()
        self.qualifier = ""
        """The namespaces around the definitions made here."""
        self.narrowings: dict[int, int] = {}
        """The scopes that only narrow a type, each with how many such it is directly within."""
        self.facts.scopes[0].hoists = True
        self._hints: dict[int, Hint] = {}
        self._assignments: list[tuple[int, str, Binding]] = []
        self._properties: list[tuple[Ref, str, Ref]] = []
        self._fields: list[tuple[int, str, Ref]] = []

    def visit_as(self, node: Node | None, hint: Hint) -> Ref:
        if node is None or hint is NO_HINT:
            return self.visit(node)
        key = node.id
        self._hints[key] = hint
        value = self.visit(node)
        self._hints.pop(key, None)
        return value

    def expecting(self, node: Node | None, expected: Ref) -> Ref:
        return self.visit_as(node, Hint(expected)) if expected else self.visit(node)

    def hint(self, node: Node) -> Hint:
        return self._hints.get(node.id, NO_HINT)

    def field_text(self, node: Node, name: str) -> str:
        return self.text(node.child_by_field_name(name))

    def string_value(self, node: Node | None) -> str:
        """The text of a string literal that has no substitutions."""
        if node is None or node.type not in ("string", "template_string"):
            return ""
        plain = all(each.type != "template_substitution" for each in node.named_children)
        return self.text(node)[1:-1] if plain else ""

    def property_name(self, node: Node | None) -> str:
        if node is not None and node.type == "computed_property_name":
            inner = first_operand(node)
            self.visit(inner)
            simple = inner is not None and inner.type in ("identifier", "member_expression")
            return self.string_value(inner) or ("".join(self.text(node).split()) if simple else "")
        return self.string_value(node) or self.text(node)

    def enter(self, *, deferred: bool = False) -> tuple[int, int]:
        """Open a block's scope, and give what `leave` needs."""
        outside = (self.scope, self.block)
        self.scope = self.block = self.out.scope(self.scope, deferred=deferred, hoists=True)
        return outside

    def leave(self, outside: tuple[int, int]) -> None:
        self.scope, self.block = outside

    def declare(self, name: str, value: Ref, spaces: int = ANY, scope: int = NONE) -> None:
        """Bind a name for its whole block. Later assignments do not change what it means."""
        self.out.bind(
            self.block if scope == NONE else scope, name, value, spaces=spaces, declared=True
        )

    def module(self, specifier: str) -> Ref:
        return self.out.add(ModuleNamed(specifier))

    def import_module(self, specifier: str, node: Node, names: list[str]) -> Ref:
        if not specifier:
            return UNKNOWN
        module = self.module(specifier)
        self.facts.imports.append(Import(specifier, names, first_line(node), [module]))
        if specifier == "react":
            return self.out.first_of(module, self.out.add(Builtin("_react")))
        return module

    def required(self, module: Ref) -> Ref:
        """What `require` gives: the value of `module.exports`, and whatever was added to it."""
        return self.out.either((self.out.member(module, WHOLE_MODULE, AS_ASKED), module))

    def awaited(self, value: Ref) -> Ref:
        return self.out.first_of(self.out.member(value, AWAITED), value)

    def declaring_scope(self, scope: int, name: str) -> int:
        scopes = self.facts.scopes
        while scope != NONE and (name not in scopes[scope].names or scope in self.narrowings):
            scope = scopes[scope].parent
        return scope

    def assign_variable(self, name: str, value: Ref, at: int) -> None:
        self._assignments.append((self.scope, name, Binding(value, at, self.branch_end, VALUE)))

    def assign_property(self, owner: Ref, name: str, value: Ref) -> None:
        self._properties.append((owner, name, value))

    def assign_field(self, members: int, name: str, value: Ref) -> None:
        self._fields.append((members, name, value))

    def apply_assignments(self) -> None:
        """Bind what was assigned, now that every declaration has been seen."""
        scopes = self.facts.scopes
        for scope, name, binding in self._assignments:
            home = self.declaring_scope(scope, name)
            if home == NONE or scopes[home].names[name][0].declared:
                continue
            while scope != home and not scopes[scope].deferred:
                scope = scopes[scope].parent
            if scope != home:
                binding.until = binding.at  # A closure may run at any time, so it hides nothing.
            scopes[home].names[name].append(binding)
        for owner, name, value in self._properties:
            if (holder := self._holder(owner)) != NONE:
                self._fields.append((holder, name, value))
        for members, name, value in self._fields:
            bindings = scopes[members].names.get(name)
            if not (bindings and bindings[0].declared):
                self.out.bind(members, name, value, 0, 0)

    def _holder(self, owner: Ref) -> int:
        """The scope for properties added to a variable's object, made if it has none."""
        expressions, scopes = self.facts.expressions, self.facts.scopes
        last = None
        for _ in range(_MAX_ALIASES):
            match expressions[owner]:
                case Record(scope):
                    return scope
                case Defined(index) if self.facts.definitions[index].statics != NONE:
                    return self.facts.definitions[index].statics
                case Either(options) if type(expressions[options[-1]]) is Record:
                    owner = options[-1]
                case Name(name, scope) if (home := self.declaring_scope(scope, name)) != NONE:
                    bindings = scopes[home].names[name]
                    binding = next(
                        (b for b in bindings if b.value and b.spaces & VALUE), bindings[0]
                    )
                    last, owner = binding, binding.value
                case _:
                    break
        if last is None or (self.typed and type(expressions[last.value]) is not Defined):
            return NONE
        last.value = self.with_properties(last.value)
        return self._holder(last.value)

    def with_properties(self, value: Ref) -> Ref:
        """A value that can be given properties, as a class and an object literal already can."""
        defined = self.facts.expressions[value]
        if type(defined) is Defined and self.facts.definitions[defined.definition].statics != NONE:
            return value
        return self.out.either((value, self.out.add(Record(self.out.scope()))))
