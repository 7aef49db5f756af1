"""Rust's paths, types and generic parameters.

Items are bound in `VALUE | METHOD`, methods in `METHOD` alone, and fields and variables in `VALUE`
alone. So `a::b` and `a.b()` ask for `METHOD`, while `b` and `a.b` ask for `VALUE`.
"""

from collections import defaultdict
from collections.abc import Iterable

from tree_sitter import Node

from ..._facts.expressions import TYPE, UNKNOWN, Builtin, Ref, Tuple, TypeVariable
from ..._facts.model import Parameter
from ..._lowering.syntax import child_of, field
from ..._lowering.walker import Named
from .imports import CRATE, EXTERN, ROOT_2015
from .walker import RustWalker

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
    while (name := _WRAPPED_TYPES.get(node.type)) and (inner := field(node, name)):
        node = inner
    return node


def last_name(walk: RustWalker, node: Node | None) -> str:
    """The `C` of `&a::b::C<T>`."""
    node = node and unwrapped(node)
    if node is not None and node.type in _GENERIC_PATHS:
        node = field(node, "type")
    if node is not None and node.type in _SCOPED_PATHS:
        node = field(node, "name")
    return walk.word(node) if node is not None and node.type in _NAMES else ""


def segments_of(node: Node | None) -> list[Named]:
    """A plain path's names. The first is None if it starts with `::`."""
    names: list[Named] = []
    while node is not None and node.type in _SCOPED_PATHS:
        names.append(field(node, "name"))
        node = field(node, "path")
    return [node, *reversed(names)]


def path_start(walk: RustWalker, name: str) -> Ref:
    """The module or type that a longer path begins with."""
    if name == "self":
        return walk.frame.module.value
    if name == "crate":
        return walk.module_named(CRATE)
    found = walk.look_up(name, TYPE)
    if name == "super" or name[:1].isupper():
        return found
    return walk.out.first_of(found, walk.module_named(EXTERN, name))


def absolute(walk: RustWalker, name: str, space: int) -> Ref:
    """`::name`."""
    in_root = walk.out.member(walk.module_named(ROOT_2015), name, space)
    standard = walk.out.add(Builtin(name))
    return walk.out.first_of(in_root, walk.module_named(EXTERN, name), standard)


def value_of_path(walk: RustWalker, node: Node | None, space: int) -> Ref:
    if node is not None and node.type in _NAMES:
        return walk.name(node, space)
    return walk.descend(_path, walk, node, space) if node else UNKNOWN


def _path(walk: RustWalker, node: Node, space: int) -> Ref:
    if node.type in _GENERIC_PATHS:
        return value_of_path(walk, field(node, "type"), space)
    if node.type not in _SCOPED_PATHS:
        return UNKNOWN
    prefix, name = field(node, "path"), field(node, "name")
    if prefix is None:
        return walk.use(name, absolute(walk, walk.word(name), space), space)
    return walk.member(value_of_prefix(walk, prefix), name, space)


def value_of_prefix(walk: RustWalker, node: Node) -> Ref:
    """What stands before `::`."""
    name = last_name(walk, node)
    if node.type in ("self", "super", "crate"):
        return path_start(walk, node.type)
    if name[:1].isupper() or node.type not in (*_NAMES, *_SCOPED_PATHS):
        return type_of(walk, node)
    if node.type in _NAMES:
        return walk.use(node, path_start(walk, name), TYPE)
    return value_of_path(walk, node, TYPE)


def type_of(walk: RustWalker, node: Node | None) -> Ref:
    """A value of the type."""
    return walk.descend(_type, walk, unwrapped(node)) if node else UNKNOWN


def _type(walk: RustWalker, node: Node) -> Ref:
    out = walk.out
    match node.type:
        case "array_type":
            if length := field(node, "length"):
                walk.visit_unrun(length)
            return out.builtin(SLICE, type_of(walk, field(node, "element")))
        case "tuple_type":
            items = tuple(type_of(walk, each) for each in parts(node))
            # One type in brackets is only grouped.
            grouped = len(items) == 1 and node.child_count == 3
            return items[0] if grouped else out.add(Tuple(items))
        case "bounded_type" | "trait_bounds" | "bracketed_type":
            return out.either([type_of(walk, each) for each in parts(node)])
        case "qualified_type":
            return out.first_of(
                type_of(walk, field(node, "type")), type_of(walk, field(node, "alias"))
            )
        case "function_type":
            return _function_type(walk, node)
    return named_type(walk, node, {})


def named_type(walk: RustWalker, node: Node, associated: dict[str, Ref]) -> Ref:
    name = last_name(walk, node)
    if name in ("", "_"):
        return UNKNOWN
    found = value_of_path(walk, node, TYPE)
    if name in _LOOKALIKES:
        found = walk.out.first_of(found, walk.out.add(Builtin(name)))
    return walk.out.instance(found, type_arguments_of(walk, node, associated))


def type_arguments_of(walk: RustWalker, node: Node, associated: dict[str, Ref]) -> list[Ref]:
    arguments, associated = [], dict(associated)
    for each in parts(field(node, "type_arguments")):
        if each.type == "type_binding":
            associated[walk.field_word(each)] = type_of(walk, field(each, "type"))
        elif each.type != "lifetime":
            arguments.append(type_of(walk, each))
    return arguments + in_slot_order(associated)


def _function_type(walk: RustWalker, node: Node) -> Ref:
    listed = parts(field(node, "parameters"))
    types = [field(e, "type") if e.type == "parameter" else e for e in listed]
    parameters = [Parameter("", type_of(walk, each)) for each in types]
    returns = type_of(walk, field(node, "return_type"))
    function = walk.out.function(parameters, returns)
    return walk.out.builtin("Fn", function) if field(node, "trait") else function


def bounds_of(walk: RustWalker, item: Node) -> dict[str, list[Node]]:
    """The traits that an item asks of each name, in `<…>` and in its `where` clause."""
    clause = child_of(item, "where_clause")
    found: dict[str, list[Node]] = defaultdict(list)
    for each in (*parts(field(item, "type_parameters")), *parts(clause)):
        subject = field(each, "name") or field(each, "left")
        listed = parts(field(each, "bounds"))
        if subject is not None and each.type != "lifetime_parameter":
            found[walk.word(unwrapped(subject))] += [b for b in listed if b.type != "lifetime"]
    return found


def read_generics(walk: RustWalker, item: Node) -> list[Ref]:
    """Bind an item's type parameters in the current scope."""
    listed = parts(field(item, "type_parameters"))
    names = [walk.field_word(each) for each in listed if each.type != "lifetime_parameter"]
    bounds = bounds_of(walk, item) if names else {}
    for each in listed:
        walk.no_use(named := field(each, "name"))
        if each.type == "const_parameter":
            walk.local(named, UNKNOWN)
    variables: list[Ref] = []
    for name in names:
        traits = bounds.get(name, [])
        variables.append(value := type_variable(walk, traits))
        # Taking `F: Fn(A) -> R` for its bound lets a closure's result fill in `R`.
        if item.type.startswith("function"):
            closures = [each for each in traits if unwrapped(each).type == "function_type"]
            value = type_of(walk, closures[0]) if closures else value
        walk.local(name, value, spaces=TYPE)
    return variables


def type_variable(walk: RustWalker, traits: Iterable[Node]) -> Ref:
    return walk.out.add(TypeVariable(walk.out.either([type_of(walk, each) for each in traits])))
