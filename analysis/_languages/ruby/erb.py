"""Turns an ERB template into the Ruby that it holds, with every byte where it was."""

import re

_TAG = re.compile(rb"<%%|(<%(?:==?|[-#])?)(.*?)(?:-?%>|\Z)", re.DOTALL)
_STRING_OR_COMMENT = re.compile(
    rb""""(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?|(\#(?!\{).*)""", re.DOTALL
)
BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


def ruby_in(template: bytes) -> bytes:
    """Blank all but the code, and end each tag's code with a semicolon."""
    code = bytearray(template.translate(BLANKS))
    for tag in _TAG.finditer(template):
        if tag[1] in (None, b"<%#"):
            continue
        start, end = tag.span(2)
        # A comment ends with its tag, and must not hide the tags after it on the line.
        last_line = max(start, template.rfind(b"\n", start, end))
        pieces = _STRING_OR_COMMENT.finditer(template, last_line, end)
        stop = next((each.start() for each in pieces if each[1]), end)
        code[start:stop] = template[start:stop]
        if end < len(code):
            code[end] = ord(";")
    return bytes(code)
