"""Go's templates.

What a template defines, includes, calls and requests becomes a call such as
`go_include("header")`, for framework rules to read. Its values have no types, so each field and
method is a possible use.
"""

import re

from ..._facts.expressions import UNKNOWN, Call, Name, Ref
from ..._facts.model import END, NONE
from ..._facts.uses import Positions, Role, Uses, pack_uses
from .outline import Outline

# An opening that is never closed ends at the next one, which keeps the search linear.
_ACTION = re.compile(rb"\{\{-?\s*+((?:(?!\{\{).)*?)\}\}", re.S)
_COMMENT = re.compile(rb"\{\{-?\s*+/\*(?:(?!\{\{-?\s*/\*).)*?\*/\s*-?\}\}", re.S)
_NAMING = re.compile(rb'(define|block|template)\s+["`]([^"`]*)["`]')
_TOKEN = re.compile(rb""""(?:\\.|[^"\\])*+"?|`[^`]*`?|(?P<mark>[.$]?)\b(?P<name>[A-Za-z_]\w*)""")
_BUILT_IN = frozenset(
    b"and block break call continue define else end eq false ge gt html if index js le len lt ne "
    b"nil not or print printf println range slice template true urlquery with".split()
)
_TAG = re.compile(rb"<([a-z]+)\b([^<>]*)>", re.I)
_URL_ATTRIBUTE = re.compile(
    rb'\s(?:href|action|formaction|hx-(get|post|put|patch|delete)|(data-(?:\w+-)*url))="([^"]*)"'
)
_POSTING = re.compile(rb"""method=["']?post""", re.I)
_PATH_ARGUMENT = re.compile(rb'\w+\s+"(/[^"]*)"')
_FORMAT_VERB = re.compile(r"%[sdv]")


def read(outline: Outline, text: str) -> None:
    source = text.encode()
    _Template(outline, source).read(_COMMENT.sub(lambda each: b" " * len(each[0]), source))


class _Template:
    def __init__(self, outline: Outline, source: bytes) -> None:
        self._outline, self._positions = outline, Positions(source)
        self._uses: list[tuple[str, int, int, int]] = []

    def read(self, source: bytes) -> None:
        self._call("template", 0)
        for action in _ACTION.finditer(source):
            self._action(source, *action.span(1))
        # Actions hold quotes and brackets of their own, which must not end a tag or a value.
        masked = _ACTION.sub(lambda each: b"_" * len(each[0]), source)
        for tag in _TAG.finditer(masked):
            self._requests(source, tag)
        if self._uses:
            names, lines, columns, roles = zip(*self._uses, strict=True)
            unknown = [UNKNOWN] * len(names)
            uses = Uses(names, lines, columns, roles, [NONE] * len(names), unknown, unknown)
            self._outline.facts.uses = pack_uses(uses)

    def _action(self, source: bytes, start: int, end: int) -> None:
        if named := _NAMING.match(source, start, end):
            verb = "include" if named[1] == b"template" else "define"
            self._call(verb, start, self._text(named[2].decode()))
        for token in _TOKEN.finditer(source, start, end):
            name, at = token["name"], token.start("name")
            if token["mark"] == b".":
                self._uses.append((name.decode(), *self._positions.of(at), Role.READ.value))
            elif name and not token["mark"] and name not in _BUILT_IN:
                self._call("function", at, self._text(name.decode()))

    def _requests(self, source: bytes, tag: re.Match[bytes]) -> None:
        for found in _URL_ATTRIBUTE.finditer(tag.string, *tag.span(2)):
            if found[1] or found[2]:
                method = (found[1] or b"").decode().upper()
            elif tag[1] in (b"a", b"form"):
                method = "POST" if _POSTING.search(tag[2]) else "GET"
            elif tag[1] in (b"button", b"input"):
                method = ""
            else:
                continue
            url = self._url(source[found.start(3) : found.end(3)])
            self._call("request", found.start(3), self._text(method), url)

    def _url(self, written: bytes) -> Ref:
        """A hole for each action, and after it any path that the action gives to a function."""
        first, *rest = _ACTION.split(written)
        pieces = [first.decode()]
        for action, after in zip(rest[::2], rest[1::2], strict=True):
            path = _PATH_ARGUMENT.match(action)
            pieces += _FORMAT_VERB.split(path[1].decode()) if path else [""]
            pieces[-1] += after.decode()
        return self._outline.text(UNKNOWN, pieces, [UNKNOWN] * (len(pieces) - 1))

    def _text(self, text: str) -> Ref:
        return self._outline.text(UNKNOWN, (text,))

    def _call(self, verb: str, at: int, *arguments: Ref) -> None:
        call = Call(self._outline.add(Name(f"go_{verb}", 0, END)), arguments)
        self._outline.call(call, "", NONE, self._positions.of(at)[0])
