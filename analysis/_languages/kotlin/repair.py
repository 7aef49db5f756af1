"""Valid Kotlin that the grammar cannot parse, rewritten so that it can."""

import re
from collections.abc import Iterator

_UNPARSED = re.compile(
    rb"""(?<=\.\.)<  # an open-ended range
    | ^[ \t]*+!?in(?=[ ][^\n]*->)  # taken to continue the branch of `when` above it""",
    re.VERBOSE | re.MULTILINE,
)
# In these the second group belongs on the line before, in front of the first.
_LATE_CONSTRUCTOR = re.compile(
    rb"""\bclass[ ]\w++(?:<[^\n]{1,200}>)?
    (\r?\n\s*+(?:(?:@\w++|public|private|protected|internal)\s++)*+constructor)(\()""",
    re.VERBOSE,
)
_ANNOTATION = re.compile(rb"@(\w+)")
_LATE_CAST = re.compile(rb"\)(\r?\n[ \t]++)(as\??)(?=[ ])")
_BRACKETED_BRANCH = re.compile(rb'(?<=[\w")])(\r?\n[ \t]*)[ \t](?=\([^\n]*->)')


def repaired(source: bytes) -> bytes:
    """Every name stays at its position and on its line."""
    for late in (_LATE_CONSTRUCTOR, _LATE_CAST):
        source = late.sub(_moved_up, source)
    source = _BRACKETED_BRANCH.sub(rb"\1;", source)
    return _UNPARSED.sub(lambda found: _blank(found[0]), source)


def blanked_annotations(source: bytes) -> Iterator[tuple[int, int]]:
    """The byte range of each annotation's name that `repaired` takes out."""
    for late in _LATE_CONSTRUCTOR.finditer(source):
        yield from (each.span(1) for each in _ANNOTATION.finditer(source, *late.span(1)))


def _moved_up(found: re.Match[bytes]) -> bytes:
    return found[0][: found.start(1) - found.start()] + found[2] + _blank(found[1])


def _blank(text: bytes) -> bytes:
    return re.sub(rb"[^\r\n]", b" ", text)
