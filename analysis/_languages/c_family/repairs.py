"""Small edits that keep the grammar on track: macros in statements, and syntax that it lacks."""

import re

from .preprocessor import Preprocessed

_MACRO = rb"(?:_?[A-Z][A-Z0-9_]{2,}+|__\w++)"
_ARGUMENTS = rb"\([^()\n]*+\)"

# In each of these, the one group is hidden.
_NOISE = [
    re.compile(pattern % {b"macro": _MACRO, b"arguments": _ARGUMENTS})
    for pattern in (
        # int* RESTRICT p
        rb"(?:\*\s*+|_t\s++|int\s++|char\s++)(%(macro)s(?:%(arguments)s)?)"
        rb"\s++(?!else\b)\w++\s*+[\w=;,)\[]",
        # static ALIGNED(8) int x
        rb"(?:static|const)\s++(%(macro)s%(arguments)s)\s++\w++[\s*]++\w",
        # (CALLBACK *f)(int)
        rb"\(\s*+(%(macro)s)\s*+\*\s*+\w++\s*+\)\s*+\(",
        # void f(int) = delete;
        rb"(=\s*+delete)\s*+;",
        # new T*[n]
        rb"new [\w:<> ]{1,100}+(\*++)\s*+\[",
        # void (T::*f)(int)
        rb"\((\w++::)\*",
    )
]
_POINTER_TO_MEMBER = re.compile(rb"->\*|\.\*(?=[A-Za-z_])")

_STATEMENT_MACRO = re.compile(rb"[;{}]\s*+((?:[A-Z][a-z]_)?[A-Z][A-Z0-9_]{2,}+)\b[ \t]*+")
_AFTER_LONE_MACRO = re.compile(
    rb"\s*+(?:\{\s*?\n|(?:static|int|char|void|auto|unsigned)\b|const\s++\w++[\s*&]++\w)"
    rb"|[ \t\r]*+\n\s*+[\w}]"
)
_BEFORE_NEXT_STATEMENT = re.compile(rb"[\r\n]*+([ \t])\s*+[\w{}]")
_LOOK_BACK = 12
_IN_PARAMETERS = re.compile(rb"[<>(),]|(?<![=!<>])=(?!=)")


def repair_expressions(file: Preprocessed) -> None:
    for pattern in _NOISE:
        for span in [match.span(1) for match in pattern.finditer(file.bare)]:
            file.blank(*span)
    # Any operator whose result is unknown will do in its place.
    for match in _POINTER_TO_MEMBER.finditer(file.bare):
        file.code[match.start() : match.end()] = b"%".ljust(len(match[0]))


def repair_statements(file: Preprocessed, start: int, end: int) -> None:
    """Hide or finish the macros that begin a statement and have no semicolon after them."""
    at = start
    while match := _STATEMENT_MACRO.search(file.bare, at, end):
        at = match.end()
        if file.bare.startswith(b"(", at):
            at = file.past(b"(", at)
            if gap := _BEFORE_NEXT_STATEMENT.match(file.bare, at):
                file.code[gap.start(1)] = ord(";")
        elif _AFTER_LONE_MACRO.match(file.bare, match.end(1)):
            file.blank(*match.span(1))


def hide_default_arguments(file: Preprocessed, start: int, end: int) -> None:
    """A template's defaults are not used, and are where the grammar most often loses its way."""
    depth, default = 0, None
    for match in list(_IN_PARAMETERS.finditer(file.bare, start, end)):
        sign = bytes(match[0])
        depth += (sign in b"<(") - (sign in b">)")
        if not depth and sign == b"=":
            default = match.start()
        elif not depth and sign == b"," and default is not None:
            _hide_default(file, default, match.start())
            default = None
    if default is not None:
        _hide_default(file, default, end)


def _hide_default(file: Preprocessed, start: int, end: int) -> None:
    file.blank(start, end)
    # The grammar wants a name after `enable_if<…>::type`.
    if file.bare[start - _LOOK_BACK : start].rstrip(b" *").endswith((b"::type", b">")):
        file.code[start] = ord("_")
