"""Collects the uses of names during a walk, and packs them when it ends."""

import re
from bisect import bisect_left
from operator import attrgetter

from msgspec import Struct

from .._facts.expressions import TYPE, UNKNOWN, VALUE, Ref
from .._facts.uses import Positions, Role, Uses, pack_uses

# A name may be given with its quotes, as a symbol, or with its type arguments.
_NAME = re.compile(rb"""["'`](.+)["'`]$|(?:r#|:)?([$@#]*[\w$\x80-\xff]+[?!=]?)\s*(?:<|$)""")
_start = attrgetter("start")

ROLE_IN_SPACE = (Role.READ, Role.READ, Role.TYPE, Role.READ)
"""The role of a use with nothing else to go by, at its name space's bits `VALUE` and `TYPE`."""
ROLE_BITS = VALUE | TYPE


class Use(Struct, gc=False):
    """A name between two bytes. `Uses` says what the other fields are."""

    start: int
    end: int
    expression: Ref
    source: int
    role: int
    call: Ref = UNKNOWN


class UseLog:
    """What is keyed here goes by the byte after a name, which is also where `a.b.name` ends."""

    def __init__(self) -> None:
        self.noted: dict[int, Use | None] = {}
        """The first reading of a name counts. None stands for a local variable."""
        self.also: list[Use] = []
        """Uses with a role of their own, which may share a place, as `{ a }` names two things."""
        self.roles: dict[int, Role] = {}
        self.calls: dict[int, Ref] = {}
        self.imports: list[tuple[int, int]] = []
        """The byte ranges of import statements."""
        self.annotations: list[tuple[int, int, str]] = []
        """The byte range and the dotted name of each decorator, annotation or attribute."""
        self.declared: set[int] = set()
        """The first bytes of the names that declare something, and so are no uses."""

    def add_shifted(self, quoted: "UseLog", shift: int) -> None:
        """Take the uses in a quotation that starts at the byte `shift`."""
        for use in filter(None, quoted.noted.values()):
            moved = Use(use.start + shift, use.end + shift, use.expression, use.source, use.role)
            self.noted.setdefault(moved.end, moved)

    def uses(self, source: bytes) -> list[Use]:
        """The uses with their final roles, each cut down to the name itself."""
        noted, declared = self.noted, self.declared
        for end, call in self.calls.items():
            if use := noted.get(end):
                use.role, use.call = Role.CALL, call
        for end, role in self.roles.items():
            if use := noted.get(end):
                use.role = role
        uses = [use for use in noted.values() if use and use.start not in declared]
        uses += [use for use in self.also if use.expression or use.start not in declared]
        return [
            use
            for use in uses
            if source[use.start : use.end].replace(b"_", b"a").isalnum() or _cut(use, source)
        ]

    def pack(self, uses: list[Use], source: bytes, at: Positions, is_inferred: bool) -> bytes:
        uses.sort(key=_start)
        starts = list(map(_start, uses))
        for start, end in self.imports:
            for use in uses[bisect_left(starts, start) : bisect_left(starts, end)]:
                use.role = Role.IMPORT
        return pack_uses(
            Uses(
                [source[use.start : use.end].decode(errors="replace") for use in uses],
                *at.of_each(starts),
                [use.role for use in uses],
                [use.source for use in uses],
                [use.expression for use in uses],
                [use.call for use in uses],
                is_inferred,
            )
        )


def unescape(uses: list[Use], source: bytes, escape: bytes) -> None:
    """Leave a mark out of the uses that start with it, and out of their ends if it is a quote."""
    for use in uses if escape in source else ():
        if source.startswith(escape, use.start, use.end - 1):
            use.start += len(escape)
            use.end -= source.endswith(escape, use.start, use.end)


def _cut(use: Use, source: bytes) -> bool:
    """Narrow a use to the one name in it, and say whether there is one."""
    if found := _NAME.match(source, use.start, use.end):
        use.start, use.end = found.span(found.lastindex or 0)
    return bool(found)
