"""Valid Rust that the grammar cannot parse, blanked so that it can."""

import re

from ..._lowering.recovery import blank_matches

_UNPARSED = re.compile(
    rb"""\bsafe(?=\s++(?:fn|static)\s)
    | \bunsafe(?=\s++static\s)
    | (?:~const|\[const\])(?=[ ]\w)  # a bound that holds in constant functions
    | (?<=impl[ ])const(?=[ ][A-Z])""",
    re.VERBOSE,
)


def repaired(source: bytes) -> bytes:
    return blank_matches(_UNPARSED, source)
