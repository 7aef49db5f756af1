"""Rust's paths, types and generic parameters.

Items are bound in `VALUE | METHOD`, methods in `METHOD` alone, and fields and variables in `VALUE`
alone. So `a::b` and `a.b()` ask for `METHOD`, while `b` and `a.b` ask for `VALUE`.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from tree_sitter import Node

from ..._facts.expressions import (
    TYPE,
    UNKNOWN,
    Builtin,
    Function,
    ModuleNamed,
    Name,
    Ref,
    Tuple,
    TypeVariable,
)
from ..._facts.model import Parameter, Signature
from ..walker import Walker
from .imports import CRATE, EXTERN, ROOT_2015

SLICE = "_Slice"
"""The prelude's class for slices and arrays."""

# Other crates define types of these names that hold a value just as the standard ones do.
_LOOKALIKES = frozenset(
    {"Result", "Mutex", "RwLock", "HashMap", "HashSet", "IndexMap", "IndexSet", "Lazy", "OnceCell"}
)
_WRAPPED_TYPES = {
    "reference_type": "type",
    "pointer_type": "type",
    "higher_ranked_trait_bound": "type",
    "dynamic_type": "trait",
    "abstract_type": "trait",
}
_GENERIC_PATHS = ("generic_type", "generic_type_with_turbofish")
_SCOPED_PATHS = ("scoped_identifier", "scoped_type_identifier")
_NAMES = ("identifier", "type_identifier", "primitive_type")


@dataclass(frozen=True)
class ModuleScopes:
    """A module: its names, those that others may glob, itself, and its path within the file."""

    scope: int
    public: int
    value: Ref
    inline: tuple[str, ...] = ()


def parts(node: Node | None) -> list[Node]:
    """Named children, without comments and attributes."""
    children = node.named_children if node else ()
    return [each for each in children if not each.is_extra and each.type != "attribute_item"]


def in_slot_order(associated: dict[str, Ref]) -> list[Ref]:
    """Associated types follow a trait's own parameters, in an order that every file can tell."""
    return [associated[name] for name in sorted(associated, key=lambda n: (n != "Item", n))]


def trait_method(trait: str, method: str) -> str:
    """A method's second name, for calls that say which trait they mean."""
    return f"{trait}::{method}"


def unwrapped(node: Node) -> Node:
    """A type without the `&`, `*`, `dyn` or `impl` before it, none of which change its members."""
    while (field := _WRAPPED_TYPES.get(node.type)) and (inner := node.child_by_field_name(field)):
        node = inner
    return node


class PathWalker(Walker):
    module: ModuleScopes

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._modules: dict[str, Ref] = {}

    def word(self, node: Node | None) -> str:
        return self.text(node).removeprefix("r#")

    def field_word(self, node: Node, field: str = "name") -> str:
        return self.word(node.child_by_field_name(field))

    def last_name(self, node: Node | None) -> str:
        """The `C` of `&a::b::C<T>`."""
        node = node and unwrapped(node)
        if node is not None and node.type in _GENERIC_PATHS:
            node = node.child_by_field_name("type")
        if node is not None and node.type in _SCOPED_PATHS:
            node = node.child_by_field_name("name")
        return self.word(node) if node is not None and node.type in _NAMES else ""

    def segments(self, node: Node | None) -> list[str]:
        """A plain path's names. The first is empty if it starts with `::`."""
        names: list[str] = []
        while node is not None and node.type in _SCOPED_PATHS:
            names.append(self.field_word(node))
            node = node.child_by_field_name("path")
        return [self.word(node), *reversed(names)]

    def module_named(self, kind: str, name: str = "") -> Ref:
        specifier = f"{kind} {name}".rstrip()
        if specifier not in self._modules:
            self._modules[specifier] = self.out.add(ModuleNamed(specifier))
        return self._modules[specifier]

    def look_up(self, name: str, space: int, at: int = 0) -> Ref:
        return self.out.add(Name(name, self.scope, at, space))

    def path_start(self, name: str) -> Ref:
        """The module or type that a longer path begins with."""
        if name == "self":
            return self.module.value
        if name == "crate":
            return self.module_named(CRATE)
        found = self.look_up(name, TYPE)
        if name == "super" or name[:1].isupper():
            return found
        return self.out.first_of(found, self.module_named(EXTERN, name))

    def absolute(self, name: str, space: int) -> Ref:
        """`::name`."""
        in_root = self.out.member(self.module_named(ROOT_2015), name, space)
        standard = self.out.add(Builtin(name))
        return self.out.first_of(in_root, self.module_named(EXTERN, name), standard)

    def path(self, node: Node | None, space: int) -> Ref:
        return self.descend(lambda _, each: self._path(each, space), node) if node else UNKNOWN

    def _path(self, node: Node, space: int) -> Ref:
        if node.type in _NAMES:
            return self.look_up(self.word(node), space, node.start_byte)
        if node.type in _GENERIC_PATHS:
            return self.path(node.child_by_field_name("type"), space)
        if node.type not in _SCOPED_PATHS:
            return UNKNOWN
        prefix, name = node.child_by_field_name("path"), self.field_word(node)
        if prefix is None:
            return self.absolute(name, space)
        return self.out.member(self.prefix(prefix), name, space)

    def prefix(self, node: Node) -> Ref:
        """What stands before `::`."""
        name = self.last_name(node)
        if node.type in ("self", "super", "crate"):
            return self.path_start(node.type)
        if name[:1].isupper() or node.type not in (*_NAMES, *_SCOPED_PATHS):
            return self.type(node)
        return self.path_start(name) if node.type in _NAMES else self.path(node, TYPE)

    def type(self, node: Node | None) -> Ref:
        """A value of the type."""
        return self.descend(PathWalker._type, unwrapped(node)) if node else UNKNOWN

    def _type(self, node: Node) -> Ref:
        out, field = self.out, node.child_by_field_name
        match node.type:
            case "array_type":
                return out.builtin(SLICE, self.type(field("element")))
            case "tuple_type":
                items = tuple(map(self.type, parts(node)))
                # One type in brackets is only grouped.
                grouped = len(items) == 1 and node.child_count == 3
                return items[0] if grouped else out.add(Tuple(items))
            case "bounded_type" | "trait_bounds" | "bracketed_type":
                return out.either([self.type(each) for each in parts(node)])
            case "qualified_type":
                return out.first_of(self.type(field("type")), self.type(field("alias")))
            case "function_type":
                return self._function_type(node)
        return self.named_type(node, {})

    def named_type(self, node: Node, associated: dict[str, Ref]) -> Ref:
        name = self.last_name(node)
        if name in ("", "_"):
            return UNKNOWN
        found = self.path(node, TYPE)
        if name in _LOOKALIKES:
            found = self.out.first_of(found, self.out.add(Builtin(name)))
        return self.out.instance(found, self.type_arguments(node, associated))

    def type_arguments(self, node: Node, associated: dict[str, Ref]) -> list[Ref]:
        arguments, associated = [], dict(associated)
        for each in parts(node.child_by_field_name("type_arguments")):
            if each.type == "type_binding":
                associated[self.field_word(each)] = self.type(each.child_by_field_name("type"))
            elif each.type != "lifetime":
                arguments.append(self.type(each))
        return arguments + in_slot_order(associated)

    def _function_type(self, node: Node) -> Ref:
        listed = parts(node.child_by_field_name("parameters"))
        types = [e.child_by_field_name("type") if e.type == "parameter" else e for e in listed]
        parameters = [Parameter("", self.type(each)) for each in types]
        returns = self.type(node.child_by_field_name("return_type"))
        function = self.out.add(Function(self.out.signature(Signature(parameters, returns))))
        return self.out.builtin("Fn", function) if node.child_by_field_name("trait") else function

    def bounds(self, item: Node) -> dict[str, list[Node]]:
        """The traits that an item asks of each name, in `<…>` and in its `where` clause."""
        clause = next((each for each in item.named_children if each.type == "where_clause"), None)
        found: dict[str, list[Node]] = defaultdict(list)
        for each in (*parts(item.child_by_field_name("type_parameters")), *parts(clause)):
            subject = each.child_by_field_name("name") or each.child_by_field_name("left")
            listed = parts(each.child_by_field_name("bounds"))
            if subject is not None and each.type != "lifetime_parameter":
                found[self.word(unwrapped(subject))] += [b for b in listed if b.type != "lifetime"]
        return found

    def generics(self, item: Node) -> list[Ref]:
        """Enter a scope that holds an item's type parameters. The caller leaves it."""
        self.scope = self.out.scope(self.scope)
        listed = parts(item.child_by_field_name("type_parameters"))
        names = [self.field_word(each) for each in listed if each.type != "lifetime_parameter"]
        bounds = self.bounds(item) if names else {}
        variables: list[Ref] = []
        for name in names:
            traits = bounds.get(name, [])
            variables.append(value := self.type_variable(traits))
            # Taking `F: Fn(A) -> R` for its bound lets a closure's result fill in `R`.
            if item.type.startswith("function"):
                closures = [each for each in traits if unwrapped(each).type == "function_type"]
                value = self.type(closures[0]) if closures else value
            self.out.bind(self.scope, name, value, spaces=TYPE)
        return variables

    def type_variable(self, traits: Iterable[Node]) -> Ref:
        return self.out.add(TypeVariable(self.out.either([self.type(each) for each in traits])))
