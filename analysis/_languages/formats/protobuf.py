"""Protocol Buffers: messages, enums, services and their methods, under protoc's scoping rules."""

import re

from tree_sitter import Node

from ..._facts.expressions import UNKNOWN, Name, Record
from ..._facts.model import END, NONE
from ..._lowering.syntax import child_of, children_of, field, first_line, lines_of
from .imports import Find
from .outline import Outline, listed
from .walker import FormatWalker

_PARTS = {
    "enum": ("schema", "enum"),
    "message": ("schema", "message"),
    "rpc": ("endpoint", "RPC method"),
    "service": ("service", "RPC service"),
}
_MAX_PACKAGE_DEPTH = 32
_FIELDS = ("enum_field", "field", "map_field", "oneof")
# The grammar predates editions, whose declarations are otherwise written alike.
_EDITION = re.compile(r"""^edition *= *["']\w+["']""", re.MULTILINE)


def read(outline: Outline, text: str) -> None:
    _ProtobufWalker(outline, _EDITION.sub('syntax = "proto2"', text, 1)).read("proto")


class _ProtobufWalker(FormatWalker):
    def __init__(self, outline: Outline, text: str) -> None:
        super().__init__(outline, text)
        self._path: list[str] = []
        self._visible = outline.scope()
        outline.open(self._visible, outline.add(Record(outline.namespace(""))))

    def on_source_file(self, node: Node) -> None:
        package = self.text(child_of(child_of(node, "package"), "full_ident"))
        self._path = package.rsplit(".", _MAX_PACKAGE_DEPTH) if package else []
        self.outline.bind(0, "package", self.outline.text(UNKNOWN, [package]))
        self.outline.link("defines_schema", NONE, self.outline.find(Find.GENERATED), 1)
        self.visit_children(node)

    def on_import(self, node: Node) -> None:
        path = self.text(field(node, "path")).strip("\"'")
        file = self.outline.find(Find.PROTO, path)
        self.outline.include(path, file, first_line(node))
        is_public = child_of(node, "public")
        self.outline.open(self.outline.namespace("") if is_public else self._visible, file)

    def on_message(self, node: Node) -> None:
        outline, name = self.outline, self.child_text(node, f"{node.type}_name")
        if not name:
            return
        kind, role = _PARTS[node.type]
        header, doc = self._header(node, name), self.comment_above(node)
        part = outline.part(name, kind, role, lines_of(node), header, doc, self.definition)
        self._path.append(name)
        if kind == "schema":
            outline.share("", ".".join(self._path), outline.value_of(part))
            outline.link("defines_schema", NONE, outline.value_of(part), first_line(node))
        self.visit_inside(part, node)
        self._path.pop()

    on_enum = on_service = on_rpc = on_message

    def _header(self, node: Node, name: str) -> str:
        if node.type == "rpc":
            return self.header(node, child_of(node, "{", ";"))
        body = child_of(node, f"{node.type}_body")
        names = [self.child_text(each, "identifier") for each in children_of(body, *_FIELDS)]
        names += [self.child_text(each, "rpc_name") for each in children_of(node, "rpc")]
        return f"{node.type} {name} {{{listed(names)}}}"

    def on_message_or_enum_type(self, node: Node) -> None:
        """A name is tried in each enclosing message and package, from the innermost."""
        written = "".join(self.text(node).split())
        depths = [0] if written.startswith(".") else range(len(self._path), -1, -1)
        names = (".".join([*self._path[:depth], written.lstrip(".")]) for depth in depths)
        found = self.outline.first_of(*(self.out.add(Name(n, self._visible, END)) for n in names))
        self.outline.link("depends_on", self.definition, found, first_line(node))
