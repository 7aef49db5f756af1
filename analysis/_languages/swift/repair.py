"""Valid Swift that the grammar cannot parse, blanked so that what surrounds it is still read."""

import re

_UNPARSED = re.compile(
    rb"""^[ \t]*+\#(?:if|elseif|else|endif)\b[^\n]*+  # between members or cases, these break a type
    | (?<=[\s(\[])~(?=[A-Z])  # a prefix operator, or a suppressed conformance
    | @_\w++(?![\w(])  # a compiler's own attribute, which often follows another
    | \bnonisolated\(unsafe\)""",
    re.VERBOSE | re.MULTILINE,
)


def repaired(source: bytes) -> bytes:
    """Every position stays as it was. All the branches of an `#if` remain."""
    return _UNPARSED.sub(lambda found: b" " * len(found[0]), source)
