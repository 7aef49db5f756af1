"""Finds the code in the markup of a Vue or Svelte component, and where each name in it holds."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple


class Kind(Enum):
    VALUE = auto()
    HANDLER = auto()
    """Statements, or the name of a function that an event calls."""
    COMPONENT = auto()
    NAMES = auto()
    """Parameters that hold until the block closes, as those of a slot do."""
    ITEMS = auto()
    """The same, where the first takes each item of the value before it."""
    OPEN = auto()
    CLOSE = auto()


class Piece(NamedTuple):
    """Some bytes of the file. The one before them and the one after are never code."""

    kind: Kind
    start: int = 0
    end: int = 0


_OPEN, _CLOSE = Piece(Kind.OPEN), Piece(Kind.CLOSE)
_MARK = re.compile(rb"<!--|</?[A-Za-z][\w.:-]*|\{")
_ATTRIBUTE = re.compile(rb"""\s*+(?:(/?>)|([^\s=>{/"']++)(\s*+=\s*+)?|(\{)|.)""", re.DOTALL)
_ATTRIBUTE_VALUE = re.compile(rb""""([^"]*+)"?|'([^']*+)'?|([^\s>{]*+)""")
_IN_BRACES = re.compile(rb"""[{}]|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'""")
_SKIPPED = re.compile(rb"script|style|i18n|docs", re.IGNORECASE)
_VOID = re.compile(rb"area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr")
_VUE_LOOP = re.compile(rb"\s*+\(?(.+?)\)?\s(?:in|of)\s", re.DOTALL)
_SVELTE_BLOCK = re.compile(rb"([#:@/])(else if|\w*)\s*+|\.\.\.")
_SVELTE_NAMES = re.compile(rb"\s(?:as|then|catch)\s(?!const\b)")
_SVELTE_FUNCTION = re.compile(rb"(?:use|transition|in|out|animate):([\w$.]+)")


def pieces_of(source: bytes, is_vue: bool) -> Iterator[Piece]:
    """The pieces in the order in which they are evaluated."""
    return _Scanner(source, is_vue).pieces()


class _Scanner:
    def __init__(self, source: bytes, is_vue: bool) -> None:
        self._source, self._is_vue, self._at = source, is_vue, 0

    def pieces(self) -> Iterator[Piece]:
        while mark := _MARK.search(self._source, self._at):
            self._at = mark.end()
            if mark[0] == b"<!--":
                self._skip_past(b"-->")
            elif mark[0].startswith(b"</"):
                yield _CLOSE
            elif mark[0] != b"{":
                yield from self._element(mark.start() + 1, mark[0][1:])
            elif not self._is_vue:
                yield from self._svelte_tag(*self._braced())
            elif self._source.startswith(b"{", self._at):
                yield Piece(Kind.VALUE, self._at + 1, self._skip_past(b"}}"))

    def _skip_past(self, closing: bytes) -> int:
        """Move past some bytes, or to the end, and give where they start."""
        found = self._source.find(closing, self._at)
        found = len(self._source) if found < 0 else found
        self._at = found + len(closing)
        return found

    def _braced(self) -> tuple[int, int]:
        """Move past the brace that closes the one just read, and give what lies between them."""
        start, depth = self._at, 1
        for token in _IN_BRACES.finditer(self._source, start):
            depth += (token[0] == b"{") - (token[0] == b"}")
            if depth == 0:
                self._at = token.end()
                return start, token.start()
        self._at = len(self._source)
        return start, start

    def _element(self, start: int, tag: bytes) -> Iterator[Piece]:
        loop: list[Piece] = []
        rest: list[Piece] = []
        ending = b""
        while not ending and (found := _ATTRIBUTE.match(self._source, self._at)):
            self._at, ending, name = found.end(), found[1], found[2] or b""
            if found[4] and not self._is_vue:
                rest += self._svelte_tag(*self._braced())
            elif name:
                (loop if name == b"v-for" else rest).extend(self._attribute(found))
        if _SKIPPED.fullmatch(tag):
            if ending != b"/>":
                self._skip_past(b"</" + tag)
            return
        yield _OPEN
        if tag[:1].isupper() or b"." in tag or (self._is_vue and b"-" in tag):
            yield Piece(Kind.COMPONENT, start, start + len(tag))
        yield from loop
        yield from sorted(rest, key=lambda each: each.kind is Kind.NAMES)
        if ending == b"/>" or _VOID.fullmatch(tag):
            yield _CLOSE

    def _attribute(self, found: re.Match[bytes]) -> Iterator[Piece]:
        name, source = found[2], self._source
        if not self._is_vue and (function := _SVELTE_FUNCTION.match(source, found.start(2))):
            yield Piece(Kind.HANDLER, *function.span(1))
        if not found[3]:
            return
        if not self._is_vue and source.startswith(b"{", self._at):
            self._at += 1
            kinds = {b"on": Kind.HANDLER, b"let:": Kind.NAMES}
            kind = next((k for start, k in kinds.items() if name.startswith(start)), Kind.VALUE)
            yield Piece(kind, *self._braced())
        elif value := _ATTRIBUTE_VALUE.match(source, self._at):
            start, end = value.span(value.lastindex or 0)
            read = self._vue_directive if self._is_vue else self._svelte_text
            yield from read(name, start, end)
            self._at = max(self._at, value.end())

    def _vue_directive(self, name: bytes, start: int, end: int) -> Iterator[Piece]:
        if name == b"v-for" and (loop := _VUE_LOOP.match(self._source, start, end)):
            yield Piece(Kind.VALUE, loop.end(), end)
            yield Piece(Kind.ITEMS, *loop.span(1))
        elif name.startswith((b"@", b"v-on:")):
            yield Piece(Kind.HANDLER, start, end)
        elif name.startswith((b"#", b"v-slot", b"slot-scope")):
            yield Piece(Kind.NAMES, start, end)
        elif name.startswith((b":", b"v-")) or name == b"ref":
            yield Piece(Kind.VALUE, start, end)

    def _svelte_text(self, name: bytes, start: int, end: int) -> Iterator[Piece]:
        while (brace := self._source.find(b"{", max(start, self._at), end)) >= 0:
            self._at = brace + 1
            yield Piece(Kind.HANDLER if name.startswith(b"on") else Kind.VALUE, *self._braced())

    def _svelte_tag(self, start: int, end: int) -> Iterator[Piece]:
        source, mark, word = self._source, b"", b""
        if block := _SVELTE_BLOCK.match(source, start, end):
            start, mark, word = block.end(), block[1], block[2]
        if mark in (b"#", b"/"):
            yield _OPEN if mark == b"#" else _CLOSE
        names = _SVELTE_NAMES.search(source, start, end) if mark == b"#" else None
        if word in (b"then", b"catch", b"const"):
            yield Piece(Kind.NAMES, start, end)
        elif word == b"snippet":
            if (opening := source.find(b"(", start, end)) >= 0:
                yield Piece(Kind.NAMES, opening + 1, source.rfind(b")", opening, end))
        elif names:
            key = source.find(b" (", names.end(), end)
            yield Piece(Kind.VALUE, start, names.start())
            kind = Kind.ITEMS if word == b"each" else Kind.NAMES
            yield Piece(kind, names.end(), end if key < 0 else key)
            if key >= 0:
                yield Piece(Kind.VALUE, key + 2, source.rfind(b")", key, end))
        else:
            yield Piece(Kind.VALUE, start, end)
