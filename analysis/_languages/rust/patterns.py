"""Rust's patterns, and variables whose type shows only after their `let`."""

from tree_sitter import Node

from ..._facts.expressions import METHOD, TYPE, UNKNOWN, VALUE, FirstOf, Ref
from ..._facts.model import LOCAL, NONE
from ..._facts.uses import Role
from ..._lowering.syntax import child_of, field
from .paths import last_name, parts, value_of_path
from .walker import RustWalker

_STANDARD_VARIANTS = {"Some": "_ok", "Ok": "_ok", "Err": "_err"}
_REST = "remaining_field_pattern"
# Later assignments to a variable are not followed, which keeps its look-ups cheap.
_MAX_ASSIGNMENTS = 64


def payload_name(variant: str, key: str) -> str:
    """The member of an enum that holds one field of one of its variants."""
    return f"{variant}.{key}"


def field_named(walk: RustWalker, holder: Ref, variant: str, name: Node | None) -> Ref:
    """What a key in `Path { key }` names: a field of a variant, or of a struct."""
    names = (payload_name(variant, walk.word(name)), walk.word(name))
    return walk.out.first_of(*[walk.out.member(holder, each, VALUE) for each in names])


def bind_pattern(walk: RustWalker, node: Node | None, value: Ref, at: int = 0) -> None:
    if node is not None:
        walk.descend(_pattern, walk, node, value, at)


def _pattern(walk: RustWalker, node: Node, value: Ref, at: int) -> None:
    match node.type:
        case "identifier" | "shorthand_field_identifier":
            # A capital marks a constant or a variant, which is compared rather than bound.
            if not (name := walk.word(node))[:1].isupper():
                walk.local(node, value, at)
                walk.untyped.pop((walk.scope, name), None)
            else:
                walk.name(node, VALUE)
        case "scoped_identifier":
            value_of_path(walk, node, METHOD)
        case "range_pattern":
            for each in parts(node):
                walk.visit(each)
        case "ref_pattern" | "mut_pattern" | "reference_pattern" | "captured_pattern":
            for each in parts(node):
                bind_pattern(walk, each, value, at)
        case "or_pattern":
            _alternatives(walk, node, value, at)
        case "slice_pattern":
            element = walk.out.member(value, "_item")
            for each in parts(node):
                bind_pattern(walk, each, value if child_of(each, _REST) else element, at)
        case "tuple_pattern":
            _tuple_pattern(walk, node, value, at)
        case "tuple_struct_pattern" | "struct_pattern":
            _fields_pattern(walk, node, value, at)


def _alternatives(walk: RustWalker, node: Node, value: Ref, at: int) -> None:
    """Every alternative binds the same names to the same types, so only the last one's stay."""
    *others, last = parts(node) or [None]
    with walk.block():
        while others:
            if (each := others.pop()) and each.type == "or_pattern":
                others += parts(each)
            else:
                bind_pattern(walk, each, value, at)
    bind_pattern(walk, last, value, at)


def _tuple_pattern(walk: RustWalker, node: Node, value: Ref, at: int) -> None:
    items = _positions(node)
    if len(items) == 1 and node.child_count == 3:
        bind_pattern(walk, items[0][1], value, at)
        return
    for position, each in items:
        bind_pattern(walk, each, walk.out.item(value, position), at)


def _fields_pattern(walk: RustWalker, node: Node, value: Ref, at: int) -> None:
    out, named = walk.out, field(node, "type")
    variant = last_name(walk, named)
    if node.type == "tuple_struct_pattern":
        patterns = [(str(position), each) for position, each in _positions(node, skip=1)]
    else:
        patterns = [
            (walk.word(name), field(each, "pattern") or name)
            for each in parts(node)
            if each.type == "field_pattern" and (name := field(each, "name"))
        ]
    is_bare = named is not None and named.type == "identifier"
    standard = _STANDARD_VARIANTS.get(variant) if is_bare else None
    # The matched value knows the type arguments; the path is there even if it is unknown.
    holders = (
        value,
        UNKNOWN if standard else out.instance(value_of_path(walk, named, TYPE | METHOD)),
    )
    if named is not None and named.type.startswith("scoped"):
        walk.mark(named, Role.READ)
    for each in parts(node):
        if each.type == "field_pattern" and (key := field(each, "name")):
            walk.also_use(key, field_named(walk, holders[1], variant, key), Role.READ)
    for key, pattern in patterns:
        names = (standard,) if standard else (payload_name(variant, key), key)
        space = METHOD if standard else VALUE
        options = [out.member(holder, name, space) for name in names for holder in holders]
        bind_pattern(walk, pattern, out.first_of(*options), at)


def bind_untyped(walk: RustWalker, node: Node, value: Ref, at: int) -> None:
    """Bind a variable that starts empty, leaving room for `learn` to say what it holds."""
    later = walk.out.reserve()
    bind_pattern(walk, node, walk.out.first_of(later, value), at)
    walk.untyped[walk.scope, walk.word(node)] = later


def untyped_key(walk: RustWalker, node: Node | None) -> tuple[int, str] | None:
    """The variable that an expression names, if its type is still open."""
    if node is None or node.type != "identifier":
        return None
    key = (walk.scope_with(walk.word(node), walk.scope), walk.word(node))
    return key if key in walk.untyped else None


def assign(walk: RustWalker, target: Node | None, value: Ref, at: int) -> None:
    """Give a local variable another value. It keeps its type."""
    if target is None or target.type != "identifier":
        return
    scope = walk.scope_with(name := walk.word(target), walk.scope)
    earlier = walk.scopes[scope].names[name] if scope != NONE else []
    if value and 0 < len(earlier) <= _MAX_ASSIGNMENTS and earlier[-1].declaration == LOCAL:
        held = walk.out.holding(walk.out.type_of(earlier[-1].value), value)
        walk.bind_in(scope, name, held, at, walk.frame.block_end, VALUE, declaration=LOCAL)


def learn(walk: RustWalker, key: tuple[int, str], value: Ref) -> None:
    if value:
        walk.facts.expressions[walk.untyped.pop(key)] = FirstOf((value,))


def _positions(node: Node, skip: int = 0) -> list[tuple[int, Node]]:
    """A tuple pattern's items. Those after `..` are counted from the end."""
    items = [c for c in node.children if c.type == "_" or (c.is_named and not c.is_extra)][skip:]
    rest = next((n for n, each in enumerate(items) if each.type == _REST), len(items))
    return [(n if n < rest else n - len(items), each) for n, each in enumerate(items) if n != rest]
