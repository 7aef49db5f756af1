"""Valid Java that the grammar cannot parse, rewritten so that it can."""

import re

from ..._lowering.recovery import blank, blank_matches

_UNPARSED = re.compile(
    rb"""(?:@[\w.]++\s*+)++(?=\.\.\.)  # an annotation on the array of variable arguments
    | ^import[ ]module[ ][\w.]++;
    | (?<=\bcase[ ])final\b
    | (?<=[ ]_)(?:,\s*+[\w.]++[ ]_\b)++(?=\s*+(?:->|:|when\b))  # further patterns in one case""",
    re.VERBOSE | re.MULTILINE,
)
_PATTERN = re.compile(
    rb"\b(?:instanceof|case)\s++[\w.]++\((?:[^();]|\((?:[^();]|\([^();]*+\))*+\))*+\)"
)
_QUALIFIED_RECORD = re.compile(rb"\b\w++(?:\.\w++)++(?=\((?:\)|[\w.<>\[\]]++[ (]|_))")
_LATE_DELEGATION = re.compile(rb"(?<=[;}])(\s++)(?:super|this)(?=\()")


def repaired(source: bytes) -> bytes:
    source = _PATTERN.sub(lambda found: _QUALIFIED_RECORD.sub(_one_word, found[0]), source)
    # After other statements, `super(a)` is read for its arguments alone.
    source = _LATE_DELEGATION.sub(lambda found: blank(found[0])[:-1] + b"_", source)
    return blank_matches(_UNPARSED, source)


def _one_word(name: re.Match[bytes]) -> bytes:
    return name[0].replace(b".", b"_")
