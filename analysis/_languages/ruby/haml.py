"""Turns a Haml or Slim template into the Ruby that it holds, with every name where it was.

Indentation ends their blocks, which leaves no room for an `end`. So a block's opening is blanked,
and its lines become plain statements.
"""

import re
from collections.abc import Iterator

from .erb import BLANKS

_BRACES = rb"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
_CODE = rb"(?P<code>(?:[^\n]*,[ \t\r]*+\n)*+[^\n]*)"
_HAML_LINE = re.compile(
    rb"(?:[%%.#][\w:-]++)*+(?:\([^()]*+\))?(?:(?<![ \n#])(?P<hash>%b))?[<>]*+(?:[!&]?[=~]%b)?"
    % (_BRACES, _CODE)
)
_SLIM_VALUE = rb"""(?:"[^"\n]*+"|'[^'\n]*+'|(?:[^\s()]|\([^()\n]*+\))++)"""
_SLIM_ATTRIBUTE = re.compile(rb"[ \t]++[\w:-]++==?(%b)" % _SLIM_VALUE)
_SLIM_LINE = re.compile(
    rb"[\w.#:-]*+(?P<attributes>(?:%b)*)[ \t]*+(?:==?[<>']*+%b)?" % (_SLIM_ATTRIBUTE.pattern, _CODE)
)
_STATEMENT = re.compile(rb"-%b" % _CODE)
_INTERPOLATION = re.compile(rb"(?<!\\)#(%b)" % _BRACES)
_KEYWORD = re.compile(rb"\s*+(?:begin|case|else|elsif|ensure|if|rescue|unless|until|when|while)\b")
_BLOCK = re.compile(rb"\bdo *+(?:\|([^|\n]*+)\|)?\s*+$")
_COMMENTS, _FILTER = (b"-#", b"/"), re.compile(rb":\w+\s*$|\w+:\s*$|[|']")

_Piece = tuple[int, bytes]


def ruby_in(template: bytes, is_slim: bool) -> bytes:
    code = bytearray(template.translate(BLANKS))
    for start, piece in _pieces(template, is_slim):
        code[start : start + len(piece)] = piece
        if code[start - 1 : start] == b" ":
            code[start - 1] = ord(";")
    return bytes(code)


def _pieces(template: bytes, is_slim: bool) -> Iterator[_Piece]:
    """Each piece of code, with its position."""
    at, opener, depth = 0, b"", 0  # The comment or the filter that the lines are nested in.
    while at < len(template):
        end = found if (found := template.find(b"\n", at)) >= 0 else len(template)
        line = template[at:end].lstrip()
        start = end - len(line)
        if line and start - at <= depth:
            opener = b""
        if not opener and (line.startswith(_COMMENTS) or _FILTER.match(line)):
            opener, depth = line, start - at
        if opener.strip(b": \r") == b"ruby":
            yield from [(start, line)] if start - at > depth else ()
        elif not opener.startswith(_COMMENTS):
            pattern = _STATEMENT if line[:1] == b"-" else _SLIM_LINE if is_slim else _HAML_LINE
            read = None if opener else pattern.match(template, start)
            yield from _in_line(read) if read else ()
            texts = _INTERPOLATION.finditer(template, read.end() if read else start, end)
            yield from ((each.start(1) + 1, each[1][1:-1]) for each in texts)
            end = max(end, template.find(b"\n", read.end())) if read else end
        at = end + 1


def _in_line(read: re.Match[bytes]) -> Iterator[_Piece]:
    parts = read.groupdict()
    if parts.get("hash"):
        yield read.start("hash"), parts["hash"]
    if parts.get("attributes"):
        found = _SLIM_ATTRIBUTE.finditer(read.string, *read.span("attributes"))
        yield from ((each.start(1), each[1]) for each in found)
    if code := parts["code"]:
        keyword = _KEYWORD.match(code)
        skipped = keyword.end() if keyword else 0
        yield read.start("code") + skipped, _BLOCK.sub(_as_assignment, code[skipped:])


def _as_assignment(block: re.Match[bytes]) -> bytes:
    """A block's parameters are still local variables."""
    return (b";%b=0" % block[1] if block[1] else b"").ljust(len(block[0]))
