"""Valid Kotlin that the grammar cannot parse, rewritten so that it can."""

import re

from ..._lowering.recovery import blank, blank_matches

_MISREAD = re.compile(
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
_LATE_OPERATOR = re.compile(rb"(?<=[\w)>?])(\r?\n[ \t]++)(as\??|by)(?=[ ]\w)")
_ANNOTATION = re.compile(rb"@(\w+)")
# A line that starts with a bracket, which would be taken for a call of the line above.
_BRACKETED_START = re.compile(rb'(?<=[\w")}])(\r?\n[ \t]*)[ \t](?=\([^\n]*->|\([\w.]+ as\b)')
# `class A : B by c {`, whose body would be taken for a lambda that is passed to `c`.
_DELEGATION = re.compile(
    rb"""((?:\b(?:class|object)\b(?:(?![{}]|\b(?:val|var|fun)\b)[^\n]){0,300}?[:,]|^[ \t]*\)[ ]?:)
    [ ]*[A-Z][\w.]*+(?:<[^\n=]{1,200}?>)?
    | \bclass[ ][^\n{]{1,300}?\)[ ]?:[ ]*[A-Z][\w.]*+(?:<[^\n=]{1,200}?>)?
    | ^[ \t]++[A-Z][\w.]*+(?:<[^\n=]{1,200}?>)?)
    [ ]by[ ]([\w.]++(?:\([^\n{}]*\))?)[ ](?=\{)""",
    re.VERBOSE | re.MULTILINE,
)

_DOLLAR_STRING = re.compile(rb'(\${2,}+)("""(?s:.*?)"""|"(?:\\.|[^"\\\n])*+")')
_DOLLARS = re.compile(rb"\$+")
_ONE_LINE_TYPE = re.compile(rb"\b(?:class|object|interface)\b[^\n{]{0,300}+\{[^\n]*\}")
_LAST_MEMBER_END = re.compile(rb"(?<=[^\s{;,]) (?=\})")
_SOFT_KEYWORD = re.compile(
    rb"""\b(?:abstract|annotation|companion|const|crossinline|enum|external|final|infix|init|inline
    |internal|lateinit|noinline|open|operator|out|override|private|protected|public|sealed|suspend
    |tailrec|vararg)(?=[ ]?(?:[-+=!]?=|->|\??\.|[,)])|[ ]\{(?<!init[ ]\{)(?<!suspend[ ]\{))""",
    re.VERBOSE,
)
_GUARD = re.compile(rb"(?m)^([ \t]*+(?:!?is |!?in |[\w.]++(?= if ))[^\n]*?)\bif(?= [^\n]*->)")
_UNPARSED = re.compile(
    rb""",(?=\s*+->)  # a trailing comma in a branch of `when`
    | ^[ \t]*+context\([^\n]*?\)(?=\s++(?:@|(?:\w+[ ])*?(?:fun|val|var)\b))
    | (?<=@)all:""",
    re.VERBOSE | re.MULTILINE,
)


def normalised(source: bytes) -> bytes:
    """Without what the grammar misreads, often with no error. Every name keeps its position."""
    for late in (_LATE_CONSTRUCTOR, _LATE_OPERATOR):
        source = late.sub(_moved_up, source)
    if b" by " in source:
        source = _DELEGATION.sub(rb"\1(   \2)", source)
    if b'$$"' in source:
        source = _DOLLAR_STRING.sub(_plain_string, source)
    return blank_matches(_MISREAD, _BRACKETED_START.sub(rb"\1;", source))


def repaired(source: bytes) -> bytes:
    source = _ONE_LINE_TYPE.sub(lambda found: _LAST_MEMBER_END.sub(b";", found[0]), source)
    source = _SOFT_KEYWORD.sub(lambda found: b"_" + found[0][1:], source)
    return blank_matches(_UNPARSED, _GUARD.sub(_guard_as_condition, source))


def blanked_annotations(source: bytes) -> list[tuple[int, int]]:
    """The byte range of each annotation's name that `normalised` takes out."""
    return [
        each.span(1)
        for late in _LATE_CONSTRUCTOR.finditer(source)
        for each in _ANNOTATION.finditer(source, *late.span(1))
    ]


def _moved_up(found: re.Match[bytes]) -> bytes:
    before = found[0][: found.start(1) - found.start()]
    if found[2] == b"(":
        return before + found[2] + blank(found[1])
    return before + b" " + found[2] + blank(found[1])[:-1]


def _plain_string(found: re.Match[bytes]) -> bytes:
    """`$$"…"`, in which it takes as many dollars to interpolate, as an ordinary string."""

    def dollars(run: re.Match[bytes]) -> bytes:
        return (b"$" if len(run[0]) >= len(found[1]) else b"").rjust(len(run[0]))

    return blank(found[1]) + _DOLLARS.sub(dollars, found[2])


def _guard_as_condition(found: re.Match[bytes]) -> bytes:
    """`is A if b ->` as `is A, b ->`, and `else if b ->` as `b ->`."""
    return blank(found[0]) if found[1].strip() == b"else" else found[1] + b", "
