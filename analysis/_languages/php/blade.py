"""Blade templates, read as the PHP that they hold, with its lines and columns unchanged.

All else is blanked. A directive or a component's tag becomes a call of `_`, and is recorded as a
call of its own name, such as `@include`, for framework rules to read.
"""

import re

from tree_sitter import Node

from ..._facts.expressions import TYPE, UNKNOWN, Call, Name, Ref
from ..._facts.model import NONE
from ..._lowering.syntax import field, first_line, operands, parser
from ..._lowering.visitor import Handler
from .expressions import call, on_function_call_expression
from .walker import PhpWalker

COMPONENT, LIVEWIRE = "component", "livewire"
"""What `<x-name>` and `<livewire:name>` are calls of. Their one argument is the name."""

_OPENER = re.compile(
    rb"@(?:\{\{|@\w+)|\{\{--|\{\{|\{!!|<\?(?:php\b|=)|<(x-|livewire:)([\w.:-]++)"
    rb"|(?<![\w@])@(\w++)[ \t]*+(\()?|\s:[\w.-]++=\"|>"
)
_CLOSERS = {
    b"{{": b"}}",
    b"{!!": b"!!}",
    b"<?php": b"?>",
    b"<?=": b"?>",
    b"@php": b"@endphp",
    b"{{--": b"--}}",
    b"@verbatim": b"@endverbatim",
}
_UNREAD = (b"{{--", b"@verbatim")
_LOOPS = {b"foreach": b"foreach", b"forelse": b"foreach", b"for": b"for"}
# Styles and scripts use the sign too.
_NOT_DIRECTIVES = frozenset({b"container", b"import", b"media", b"scope", b"supports"})
_BRACKET = re.compile(rb"""[()]|'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\"""")
_NOT_LINE_END = re.compile(rb"[^\n]")
_TAG = b"<?php "


def _use(walk: PhpWalker, arguments: Node | None) -> None:
    """`@use` takes a class's full name, and then any alias."""
    names = [walk.text(each).strip("'\"").replace("\\\\", "\\") for each in operands(arguments)]
    if names:
        walk.aliases[TYPE, names[-1].rpartition("\\")[2].lower()] = names[0].lstrip("\\")


class Template:
    def __init__(self, text: bytes) -> None:
        self._text = text
        self._code = bytearray(_NOT_LINE_END.sub(b" ", text) + b"\n;")
        self._calls: dict[int, tuple[str, str]] = {}
        """For the `_` at each byte, the name that it stands for, and any argument."""
        self._in_component = False
        at = 0
        while found := _OPENER.search(text, at):
            at = self._read(found)
        self.source = bytes(self._code)

    def parse(self) -> Node:
        tree = parser("php").parse(_TAG + self.source)
        # The grammar needs an opening tag. Taking it out again puts every node where it belongs.
        tree.edit(0, len(_TAG), 0, (0, 0), (0, len(_TAG)), (0, 0))
        return tree.root_node

    def handlers(self) -> dict[str, Handler]:
        return {"function_call_expression": self._on_call}

    def _on_call(self, walk: PhpWalker, node: Node) -> Ref:
        if node.start_byte not in self._calls:
            return on_function_call_expression(walk, node)
        out, (name, argument) = walk.out, self._calls[node.start_byte]
        callee = out.add(Name(name, NONE, 0))
        if name == "@use":
            _use(walk, field(node, "arguments"))
        if not argument:
            return call(walk, callee, "", node, field(node, "arguments"))
        made = Call(callee, (out.text(UNKNOWN, (argument,)),))
        return out.call(made, "", walk.definition, first_line(node))

    def _read(self, found: re.Match[bytes]) -> int:
        """Keep any code that starts at a match, and say where to go on."""
        opener, (start, end) = found[0].rstrip(), found.span()
        if closer := _CLOSERS.get(opener):
            last = self._end_of(closer, end)
            return (last if opener in _UNREAD else self._keep(start, end, last)) + len(closer)
        if found[1] and not found[2].startswith(b"slot"):
            self._put(start, b";_()")
            self._calls[start + 1] = COMPONENT if found[1] == b"x-" else LIVEWIRE, found[2].decode()
        elif found[4] and found[3] not in _NOT_DIRECTIVES:
            return self._directive(found[3], start, end - 1)
        elif opener.endswith(b'="') and self._in_component:
            return self._keep(start + 1, end, self._end_of(b'"', end))
        if found[1] or opener == b">":
            self._in_component = bool(found[1])
        return end

    def _directive(self, name: bytes, start: int, bracket: int) -> int:
        depth = 0
        for each in _BRACKET.finditer(self._text, bracket):
            depth += (each[0] == b"(") - (each[0] == b")")
            if not depth:
                self._keep(start, bracket, each.end())
                self._put(start + 1, _LOOPS.get(name, b"_"))
                if name not in _LOOPS:
                    self._calls[start + 1] = f"@{name.decode().lower()}", ""
                return each.end()
        return self._keep(start, bracket, len(self._text))  # So that the error is reported.

    def _end_of(self, closer: bytes, start: int) -> int:
        found = self._text.find(closer, start)
        return len(self._text) if found < 0 else found

    def _keep(self, opener: int, start: int, end: int) -> int:
        """Keep some code. A semicolon in place of its opener ends the statement before it."""
        self._put(opener, b";")
        self._put(start, self._text[start:end])
        return end

    def _put(self, at: int, code: bytes) -> None:
        self._code[at : at + len(code)] = code
