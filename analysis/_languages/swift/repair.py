"""Valid Swift that the grammar cannot parse, blanked so that what surrounds it is still read."""

import re

_UNPARSED = re.compile(
    rb"""^[ \t]*+\#(?:if|elseif|else|endif)\b[^\n]*+  # between members or cases, these break a type
    | (?<=[\s(\[])~(?=[A-Z])  # a prefix operator, or a suppressed conformance
    | @_\w++(?![\w(])  # a compiler's own attribute, which often follows another
    | (?<![\w.])try[?!](?=\s)  # in a condition, this takes the block for a trailing closure
    | \bnonisolated\(unsafe\)""",
    re.VERBOSE | re.MULTILINE,
)
_EMPTY_TUPLE = re.compile(rb"(?:(?<=return )|(?<=\w\()|(?<=  ))\(\)(?=\)|\r?$)", re.MULTILINE)


def repaired(source: bytes) -> bytes:
    """Every position stays as it was. All the branches of an `#if` remain."""
    return _UNPARSED.sub(lambda found: b" " * len(found[0]), _EMPTY_TUPLE.sub(b"0 ", source))
