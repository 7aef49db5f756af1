"""Go's types written out in full, which is how methods are compared with an interface's.

The values of `types` cannot serve: to them a pointer is what it points to, and all types from
outside the project are alike.
"""

from tree_sitter import Node

from ..._facts.expressions import UNKNOWN, VALUE, Builtin, Name, Ref, Spelling
from ..._facts.model import END
from ..._lowering.syntax import field, fields, first_operand, operands
from .walker import FILE_SCOPE, GoWalker

SPELLING = 8
"""The name space in which a type's name gives its spelling. An alias gives that of its type."""

_ALIASES = {"any": "interface{}", "byte": "uint8", "rune": "int32"}
_TRANSPARENT = ("parenthesized_type", "type_elem")


def spell_name(walk: GoWalker, name: str) -> Ref:
    """A name that this package declares."""
    return walk.out.add(Spelling((f"{walk.package_name}.{name}",), in_folder=True))


def spell_type(walk: GoWalker, node: Node | None) -> Ref:
    writer = _Writer(walk)
    writer.type(node)
    return writer.finish()


def spell_method(walk: GoWalker, node: Node) -> Ref:
    writer = _Writer(walk)
    writer.method(node)
    return writer.finish()


def stand_in(walk: GoWalker, node: Node | None) -> Ref:
    """What serves for an embedded type if it is not the project's: see `Base`."""
    if node is not None and node.type == "type_elem" and node.child_count == 1:
        node = node.child(0)
    if node is None or node.type not in ("type_identifier", "qualified_type"):
        return UNKNOWN
    in_prelude = "_" + _full_name(walk, node).replace("/", "_").replace(".", "_")
    known = walk.out.instance(walk.out.add(Builtin(in_prelude)))
    return walk.out.first_of(known, spell_type(walk, node))


def _full_name(walk: GoWalker, node: Node) -> str:
    """`net/http.Request`, for `http.Request`."""
    if node.type != "qualified_type":
        return walk.text(node)
    package = walk.field_text(node, "package")
    path = walk.aliased_packages.get(package) or walk.likely_packages.get(package, package)
    return f"{path}.{walk.field_text(node, 'name')}"


class _Writer:
    def __init__(self, walk: GoWalker) -> None:
        self._walk = walk
        self._pieces = [""]
        self._parts: list[Ref] = []

    def finish(self) -> Ref:
        if not all(self._parts):
            return UNKNOWN
        if self._pieces == ["", ""]:
            return self._parts[0]
        return self._walk.out.add(Spelling(tuple(self._pieces), tuple(self._parts)))

    def method(self, node: Node) -> None:
        name = self._walk.field_text(node, "name")
        if name[:1].isupper():
            self._write(name)
        else:  # No other package can supply it.
            self._insert(spell_name(self._walk, name))
        self._signature(node)

    def type(self, node: Node | None) -> None:
        if node is None or not self._walk.descend(self._type, node):
            self._insert(UNKNOWN)

    def _type(self, node: Node) -> bool:
        if node.type in ("type_identifier", "qualified_type"):
            self._insert(self._named(node))
        elif node.type in _TRANSPARENT and len(operands(node)) == 1:
            self.type(first_operand(node))
        elif node.type == "function_type":
            self._write("func")
            self._signature(node)
        elif node.type == "method_elem":
            self.method(node)
        elif not node.child_count:
            self._write("" if node.type in (";", "\n") else self._walk.text(node))
        else:
            for child in node.children:
                if not child.is_extra:
                    self.type(child)
        return True

    def _named(self, node: Node) -> Ref:
        walk, out, name = self._walk, self._walk.out, _full_name(self._walk, node)
        if walk.local_value(name) is not None:
            return UNKNOWN  # A type parameter.
        if name not in walk.spellings:
            if node.type == "qualified_type":
                package = out.add(Name(walk.field_text(node, "package"), FILE_SCOPE, END, VALUE))
                ours = out.member(package, walk.field_text(node, "name"), SPELLING)
            else:
                ours = out.add(Name(name, FILE_SCOPE, END, SPELLING))
            outside = out.add(Spelling((_ALIASES.get(name, name),)))
            walk.spellings[name] = out.first_of(ours, outside)
        return walk.spellings[name]

    def _signature(self, node: Node) -> None:
        for listed in (field(node, "parameters"), field(node, "result")):
            self._write("(")
            if listed is not None and listed.type != "parameter_list":
                self.type(listed)
                self._write(",")
            else:
                for each in operands(listed):
                    self._parameters(each)
            self._write(")")

    def _parameters(self, node: Node) -> None:
        """`a, b T` is `T, T`. The type is read once, as such lists may be nested."""
        self._write("..." if node.type == "variadic_parameter_declaration" else "")
        spelling = spell_type(self._walk, field(node, "type"))
        for _ in fields(node, "name") or [node]:
            self._insert(spelling)
            self._write(",")

    def _write(self, text: str) -> None:
        self._pieces[-1] += text

    def _insert(self, part: Ref) -> None:
        self._parts.append(part)
        self._pieces.append("")
