"""Rust's patterns, and variables whose type shows only after their `let`."""

from tree_sitter import Node

from ..._facts.expressions import METHOD, TYPE, UNKNOWN, VALUE, FirstOf, Item, Ref
from ..._facts.model import NONE
from .paths import PathWalker, parts

_STANDARD_VARIANTS = {"Some": "_ok", "Ok": "_ok", "Err": "_err"}
_REST = "remaining_field_pattern"


def payload_name(variant: str, field: str) -> str:
    """The member of an enum that holds one field of one of its variants."""
    return f"{variant}.{field}"


class PatternWalker(PathWalker):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._untyped: dict[tuple[int, str], Ref] = {}

    def bind_pattern(self, node: Node | None, value: Ref, at: int = 0) -> None:
        if node is not None:
            self.descend(lambda _, each: self._pattern(each, value, at), node)

    def _pattern(self, node: Node, value: Ref, at: int) -> None:
        match node.type:
            case "identifier" | "shorthand_field_identifier":
                # A capital marks a constant or a variant, which is compared rather than bound.
                if not (name := self.word(node))[:1].isupper():
                    self.out.bind(self.scope, name, value, at, spaces=VALUE)
                    self._untyped.pop((self.scope, name), None)
            case "ref_pattern" | "mut_pattern" | "reference_pattern" | "captured_pattern":
                for each in parts(node):
                    self.bind_pattern(each, value, at)
            case "or_pattern":  # Every alternative binds the same names to the same types.
                self.bind_pattern(next(reversed(parts(node)), None), value, at)
            case "slice_pattern":
                element = self.out.member(value, "_item")
                for each in parts(node):
                    is_rest = any(inner.type == _REST for inner in each.named_children)
                    self.bind_pattern(each, value if is_rest else element, at)
            case "tuple_pattern":
                self._tuple_pattern(node, value, at)
            case "tuple_struct_pattern" | "struct_pattern":
                self._fields_pattern(node, value, at)

    def _tuple_pattern(self, node: Node, value: Ref, at: int) -> None:
        items = _positions(node)
        if len(items) == 1 and node.child_count == 3:
            self.bind_pattern(items[0][1], value, at)
            return
        for position, each in items:
            self.bind_pattern(each, value and self.out.add(Item(value, position)), at)

    def _fields_pattern(self, node: Node, value: Ref, at: int) -> None:
        out, named = self.out, node.child_by_field_name("type")
        variant = self.last_name(named)
        if node.type == "tuple_struct_pattern":
            fields = [(str(position), each) for position, each in _positions(node, skip=1)]
        else:
            fields = [
                (self.word(name), each.child_by_field_name("pattern") or name)
                for each in parts(node)
                if each.type == "field_pattern" and (name := each.child_by_field_name("name"))
            ]
        is_bare = named is not None and named.type == "identifier"
        standard = _STANDARD_VARIANTS.get(variant) if is_bare else None
        # The matched value knows the type arguments; the path is there even if it is unknown.
        holders = (value, UNKNOWN if standard else out.instance(self.path(named, TYPE | METHOD)))
        for field, pattern in fields:
            names = (standard,) if standard else (payload_name(variant, field), field)
            space = METHOD if standard else VALUE
            options = [out.member(holder, name, space) for name in names for holder in holders]
            self.bind_pattern(pattern, out.first_of(*options), at)

    def bind_untyped(self, node: Node, value: Ref, at: int) -> None:
        """Bind a variable that starts empty, leaving room for `learn` to say what it holds."""
        later = self.out.reserve()
        self.bind_pattern(node, self.out.first_of(later, value), at)
        self._untyped[self.scope, self.word(node)] = later

    def untyped_key(self, node: Node | None) -> tuple[int, str] | None:
        """The variable that an expression names, if its type is still open."""
        if node is None or node.type != "identifier":
            return None
        name, scope, scopes = self.word(node), self.scope, self.facts.scopes
        while scope != NONE and name not in scopes[scope].names:
            scope = scopes[scope].parent
        return (scope, name) if (scope, name) in self._untyped else None

    def learn(self, key: tuple[int, str], value: Ref) -> None:
        if value:
            self.facts.expressions[self._untyped.pop(key)] = FirstOf((value,))


def _positions(node: Node, skip: int = 0) -> list[tuple[int, Node]]:
    """A tuple pattern's items. Those after `..` are counted from the end."""
    items = [c for c in node.children if c.type == "_" or (c.is_named and not c.is_extra)][skip:]
    rest = next((n for n, each in enumerate(items) if each.type == _REST), len(items))
    return [(n if n < rest else n - len(items), each) for n, each in enumerate(items) if n != rest]
