"""Valid Swift that the grammar cannot parse, rewritten so that it can."""

import re

from ..._lowering.recovery import blank_matches

_MISREAD = re.compile(
    rb"""^[ \t]*+\#(?:if|elseif|else|endif)\b[^\n]*+  # between members or cases, these break a type
    | (?<![\w.])try[?!](?=\s)  # in a condition, this takes the block for a trailing closure""",
    re.VERBOSE | re.MULTILINE,
)
_UNPARSED = re.compile(
    rb"""(?<=[\s(\[])~(?=[A-Z])  # a prefix operator, or a suppressed conformance
    | @_\w++(?![\w(])  # a compiler's own attribute, which often follows another
    | \bnonisolated\((?:unsafe|nonsending)\)
    | (?<=[:>][ ])(?:sending|isolated)(?=[ ][\w@(\[])
    | (?<=switch[ ])consume\b
    | (?<=[ ]in[ ])repeat[ ]each\b""",
    re.VERBOSE,
)
_EMPTY_TUPLE = re.compile(rb"(?:(?<=return )|(?<=\w\()|(?<=  )|(?<=: ))\(\)(?=\)| as|\r?$)", re.M)
_SECOND_CONSTRAINT = re.compile(rb"\bassociatedtype \w+ ?:[\w ,.]+")
# The label of a further trailing closure, on a line of its own.
_LATE_LABEL = re.compile(rb"\}(\r?\n\s++)(?!default\b)(?=\w+: \{)")


def normalised(source: bytes) -> bytes:
    """Without what the grammar misreads. All the branches of an `#if` remain."""
    return blank_matches(_MISREAD, source)


def repaired(source: bytes) -> bytes:
    source = _SECOND_CONSTRAINT.sub(lambda found: found[0].replace(b",", b"&"), source)
    source = _LATE_LABEL.sub(lambda found: b" " + found[1][:-1] + b"}", source)
    return blank_matches(_UNPARSED, _EMPTY_TUPLE.sub(b"0 ", source))
