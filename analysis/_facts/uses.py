"""The places where a file uses a name, and how byte positions become lines and columns.

There are several uses for each line of code, and only the linking of their own file reads them. So
the facts keep them packed, and a file that is merely imported does not pay for decoding them.
"""

import re
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from enum import IntEnum
from itertools import accumulate

from msgspec import Struct, msgpack

from .expressions import Ref

_CONTINUATION_BYTE = re.compile(rb"[\x80-\xbf]")


class Role(IntEnum):
    """What a use does with the thing that it names."""

    READ = 0
    CALL = 1
    WRITE = 2
    TYPE = 3
    IMPORT = 4
    INHERIT = 5
    DECORATE = 6
    VALUE = 7
    """Only the linker gives this role: to a `READ` that turns out to name a function or a class."""
    KEYWORD = 8
    """The keyword of an argument. It is a `WRITE` if it turns out to name a field."""
    REDECLARE = 9
    """An assignment that declares a field. It is a `WRITE` of an inherited one, or else no use."""
    KEY = 10
    """A bare key in a literal. It is a `WRITE` if it turns out to name a field, else a `READ`."""
    SEND = 11
    """A call with no arguments written. It is a `READ` if it turns out to name a field."""


_ROLE_NAMES = {role.value: role.name.lower() for role in Role} | dict.fromkeys(
    (Role.KEYWORD.value, Role.REDECLARE.value), "write"
)


def role_name(role: int, is_code: bool, kind: str) -> str:
    """The word for a use's role once it has been linked, or empty if it turns out to be no use.

    `kind` is that of what it refers to, or empty if that is unknown.
    """
    if role == Role.REDECLARE and not kind:
        return ""
    if role == Role.KEY:
        role = Role.WRITE if kind in ("field", "") else Role.READ
    elif role == Role.SEND:
        role = Role.READ if kind == "field" else Role.CALL
    return "value" if is_code and role == Role.READ else _ROLE_NAMES[role]


class Uses(Struct, array_like=True, gc=False):
    """A file's uses in the order of the source, as lists of equal length.

    An expression is the `Name` or `Member` that is written, `UNKNOWN` if it cannot be followed, or
    for a `KEYWORD` what is called. A call is the `Call` of which the name is the callee, if any.
    A source is the position of the enclosing definition, or `NONE`. `is_inferred` says that the
    language's rules record only some uses, so that the linker must double-check them.
    """

    names: Sequence[str] = ()
    lines: Sequence[int] = ()
    columns: Sequence[int] = ()
    roles: Sequence[int] = ()
    sources: Sequence[int] = ()
    expressions: Sequence[Ref] = ()
    calls: Sequence[Ref] = ()
    is_inferred: bool = False


_DECODER = msgpack.Decoder(Uses)


def pack_uses(uses: Uses) -> bytes:
    return zlib.compress(msgpack.encode(uses), 1) if uses.names else b""


def unpack_uses(packed: bytes) -> Uses:
    return _DECODER.decode(zlib.decompress(packed)) if packed else Uses()


class Positions:
    """Turns positions in UTF-8 text into lines and columns, which count characters from 1."""

    def __init__(self, source: bytes) -> None:
        self._starts = list(accumulate([len(line) + 1 for line in source.split(b"\n")], initial=0))
        found = () if source.isascii() else _CONTINUATION_BYTE.finditer(source)
        self._continuations = [each.start() for each in found]

    def of(self, offset: int) -> tuple[int, int]:
        line, extra = bisect_right(self._starts, offset), self._continuations
        start = self._starts[line - 1]
        skipped = bisect_left(extra, offset) - bisect_left(extra, start) if extra else 0
        return line, offset - start - skipped + 1

    def of_each(self, offsets: Sequence[int]) -> tuple[list[int], list[int]]:
        """The lines, and the columns."""
        starts = self._starts
        lines = [bisect_right(starts, offset) for offset in offsets]
        if self._continuations:
            return lines, [self.of(offset)[1] for offset in offsets]
        return lines, [at - starts[line - 1] + 1 for at, line in zip(offsets, lines, strict=True)]
