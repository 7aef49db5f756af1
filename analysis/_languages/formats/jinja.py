"""Jinja and Django templates.

What a template includes, links to and calls becomes a call such as `jinja_include("base.html")`,
for framework rules to read. Its values have no types, so each attribute is a possible use.
"""

import re
from collections.abc import Iterator

from ..._facts.expressions import UNKNOWN, Call, Name
from ..._facts.model import END, NONE
from ..._facts.uses import Positions, Role, Uses, pack_uses
from .outline import Outline

# An opening that is never closed ends at the next one, which keeps the search linear.
_PIECE = re.compile(
    rb"\{#|\{%[-+]?(?P<tag>(?:(?!\{%).)*?)%\}|\{\{(?P<value>(?:(?!\{\{).)*?)\}\}", re.S
)
_UNREAD_BLOCKS = (b"comment", b"raw", b"verbatim")
_TOKEN = re.compile(
    rb"""(?P<text>"[^"]*"|'[^']*')|(?P<mark>[.|]?)\s?(?P<name>[A-Za-z_]\w*)(?P<call>\()?"""
)
_TAG = re.compile(rb"\s*(\w+)")
_INCLUDING = (b"extends", b"from", b"import", b"include")
_CONTROL = (b"block", b"elif", b"else", b"for", b"if", b"set", b"with")
_LIQUID_FILE = re.compile(rb"\s*[\w/-]+\.(?:html|liquid|md|svg)\b")  # Jekyll's tags look alike.
_FIRST_TEXT = re.compile(rb"""\s*["']([^"']*)["'](?!\s*[~+|%])""")
_LISTED_TEXTS = re.compile(rb"""\s*\[([^]]*)\]""")


def read(outline: Outline, text: str) -> None:
    _Template(outline, text.encode()).read()


class _Template:
    def __init__(self, outline: Outline, source: bytes) -> None:
        self._outline, self._source, self._positions = outline, source, Positions(source)
        self._uses: list[tuple[str, int, int, int]] = []

    def read(self) -> None:
        self._call("template", b"", 0)
        for start, end, is_tag in self._pieces():
            if is_tag and (tag := _TAG.match(self._source, start, end)):
                self._tag(tag[1], start := tag.end(), end)
            self._expression(start, end)
        if self._uses:
            names, lines, columns, roles = zip(*self._uses, strict=True)
            unknown = [UNKNOWN] * len(names)
            uses = Uses(names, lines, columns, roles, [NONE] * len(names), unknown, unknown)
            self._outline.facts.uses = pack_uses(uses)

    def _pieces(self) -> Iterator[tuple[int, int, bool]]:
        """The inside of each tag and each `{{ value }}` that is not commented out."""
        source, at, awaited = self._source, 0, b""
        last_comment_end = source.rfind(b"#}")
        while piece := _PIECE.search(source, at):
            at = piece.end()
            if piece.lastgroup is None:
                at = source.find(b"#}", at) + 2 if at <= last_comment_end else at
                continue
            name = tag[1] if (tag := _TAG.match(piece["tag"] or b"")) else b""
            if awaited:
                awaited = b"" if name == awaited else awaited
            elif name in _UNREAD_BLOCKS:
                awaited = b"end" + name
            else:
                yield *piece.span(piece.lastgroup), piece.lastgroup == "tag"

    def _tag(self, name: bytes, start: int, end: int) -> None:
        source = self._source
        if name in _INCLUDING and not _LIQUID_FILE.match(source, start, end):
            listed = _LISTED_TEXTS.match(source, start, end)
            for each in listed[1].split(b",") if listed else [source[start:end]]:
                self._call(
                    "include", first[1] if (first := _FIRST_TEXT.match(each)) else b"", start
                )
        elif name == b"url":
            self._url(start, end)
        elif name == b"load":
            for library in source[start:end].rpartition(b" from ")[2].split():
                self._call("load", library, start)
        elif name == b"filter" and (first := _TAG.match(source, start, end)):
            self._call("filter", first[1], start)
        elif name not in _CONTROL and not name.startswith(b"end"):
            self._call("function", name, start)

    def _url(self, start: int, end: int) -> None:
        if first := _FIRST_TEXT.match(self._source, start, end):
            self._call("url", first[1], start)

    def _expression(self, start: int, end: int) -> None:
        for token in _TOKEN.finditer(self._source, start, end):
            name, at = token["name"], token.start("name")
            if token["mark"] == b"|":
                self._call("filter", name, at)
            elif name in (b"url_for", b"url") and token["call"]:
                self._url(token.end(), end)
            elif token["mark"]:
                role = Role.CALL if token["call"] else Role.READ
                self._uses.append((name.decode(), *self._positions.of(at), role.value))
            elif token["call"]:
                self._call("function", name, at)
                self._uses.append((name.decode(), *self._positions.of(at), Role.CALL.value))

    def _call(self, verb: str, argument: bytes, at: int) -> None:
        outline = self._outline
        text = outline.text(UNKNOWN, (argument.decode(),))
        call = Call(outline.add(Name(f"jinja_{verb}", 0, END)), (text,))
        outline.call(call, "", NONE, self._positions.of(at)[0])
