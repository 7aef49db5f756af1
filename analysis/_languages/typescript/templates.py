"""The code in a Vue or Svelte template, read as if it followed the component's script."""

import re
from bisect import bisect_right
from collections.abc import Iterable

from tree_sitter import Node, Parser, Point, Range

from ..._facts.expressions import UNKNOWN, VALUE, Call, Ref
from ..._facts.model import END, LOCAL, NONE
from ..._lowering.syntax import field, first_operand, operands, parser
from .bundled import import_component
from .components import component_name
from .markup import Kind, Piece, pieces_of
from .patterns import bind_pattern
from .syntax import is_path, unwrapped
from .walker import ELEMENT, Markup, ScriptWalker

# A look-up passes through a scope for each loop or slot around it.
_MAX_SCOPES = 64
_OPTIONS = ("components", "computed", "methods")
# A key such as those under `components`.
_LISTED = re.compile(rb"""\b([A-Z]\w*+|\w++-[\w-]++)["']?: ?(?:[A-Z(]|define)""")
_OTHER_LANGUAGE = re.compile(rb"""<template\s+lang=["'](?!html)\w""")


def read_template(walk: ScriptWalker, markup: Markup) -> None:
    source = markup.source
    if _OTHER_LANGUAGE.search(source):
        walk.out.problem("a template that is not HTML was not read")
    script, walk.source = walk.source, source
    with walk.block(deferred=True):
        _open_options(walk)
        _Template(walk, markup.grammar, script).read(pieces_of(source, markup.is_vue))
    walk.source = script


def _open_options(walk: ScriptWalker) -> None:
    """With Vue's options, a template sees the members of the record that the script exports."""
    out = walk.out
    for binding in walk.scopes[walk.module.exports].names.get("default", ())[:1]:
        options = walk.facts.expressions[value := out.type_of(binding.value)]
        value = options.arguments[0] if type(options) is Call and options.arguments else value
        for name in _OPTIONS:
            out.open(walk.scope, out.member(value, name, VALUE))
        for name in ("data", "setup"):
            out.open(walk.scope, out.result_of(value, name))


class _Template:
    def __init__(self, walk: ScriptWalker, grammar: str, script: bytes) -> None:
        self._known = {component_name(each.decode()) for each in _LISTED.findall(script)}
        """The components that need no import, or no further one."""
        self._walk, self._parser = walk, Parser(parser(grammar).language)
        self._buffer = bytearray(walk.source + b" " * len(b")=>0"))
        self._lines = [0, *(each.end() for each in re.finditer(b"\n", walk.source))]

    def read(self, pieces: Iterable[Piece]) -> None:
        walk, value = self._walk, UNKNOWN
        outer: list[tuple[int, int]] = []
        depth = 0
        for piece in pieces:
            if piece.kind is Kind.OPEN:
                outer.append((walk.scope, depth))
            elif piece.kind is Kind.CLOSE:
                walk.scope, depth = outer.pop() if outer else (walk.scope, depth)
            elif piece.end <= piece.start:
                continue
            elif piece.kind is Kind.VALUE:
                value = walk.visit(self._expression(piece))
            elif piece.kind is Kind.HANDLER:
                self._handler(piece)
            elif piece.kind is Kind.COMPONENT:
                self._component(piece)
            else:
                if (depth := depth + 1) <= _MAX_SCOPES:
                    walk.scope = walk.out.scope(walk.scope)
                self._bind(piece, value if piece.kind is Kind.ITEMS else UNKNOWN)

    def _parse(self, piece: Piece, opening: bytes, code: bytes, closing: bytes) -> Node:
        """Parse some code where a piece stands, so that its nodes have their true places."""
        start, end = piece.start - len(opening), piece.end + len(closing)
        kept, self._buffer[start:end] = self._buffer[start:end], opening + code + closing
        self._parser.included_ranges = [Range(self._point(start), self._point(end), start, end)]
        root = self._parser.parse(self._buffer).root_node
        self._buffer[start:end] = kept
        return root

    def _point(self, offset: int) -> Point:
        row = bisect_right(self._lines, offset) - 1
        return Point(row, offset - self._lines[row])

    def _code(self, piece: Piece) -> bytes:
        return self._walk.source[piece.start : piece.end]

    def _expression(self, piece: Piece, code: bytes = b"") -> Node | None:
        root = self._parse(piece, b"(", code or self._code(piece), b")")
        if root.has_error:  # A handler may be several statements.
            return first_operand(self._parse(piece, b"{", self._code(piece), b"}"))
        return (inner := first_operand(first_operand(root))) and unwrapped(inner)

    def _handler(self, piece: Piece) -> None:
        walk, node = self._walk, self._expression(piece)
        value = walk.visit(node)
        if node and is_path(node):
            walk.call(value, walk.text(node).rpartition(".")[2], node, spread=True)

    def _component(self, piece: Piece) -> None:
        """`<tea-pot>` is `TeaPot`. One that is a whole file has no node to call, only an import."""
        walk, words = self._walk, self._code(piece).split(b"-")
        node = self._expression(piece, b"_".join(words))
        name = component_name(self._code(piece).decode())
        if node and name not in self._known and name.isidentifier():
            self._known.add(name)
            if walk.scope_with(name, walk.scope) == NONE:
                import_component(walk, node, name)
        if node and len(words) > 1:
            walk.call(walk.look_up(name, VALUE), "", node, spread=True)
        elif node and is_path(node):
            walk.call(walk.visit(node), "", node, spread=True)

    def _bind(self, piece: Piece, iterated: Ref) -> None:
        walk, root = self._walk, self._parse(piece, b"(", self._code(piece), b")=>0")
        function = first_operand(first_operand(root))
        listed = function and field(function, "parameters")
        value = walk.out.member(iterated, ELEMENT)

        def bind(name: Node, part: Ref) -> None:
            walk.bind_in(walk.scope, name, part, 0, END, VALUE, True, LOCAL)
            walk.no_use(name)

        for each in operands(listed):
            default = field(each, "value") or field(each, "right")
            pattern = field(each, "pattern") or field(each, "left")
            bind_pattern(walk, pattern or each, walk.visit(default) or value, bind)
            value = UNKNOWN
