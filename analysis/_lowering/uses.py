"""Collects the uses of names during a walk, and packs them when it ends."""

from bisect import bisect_left, bisect_right
from collections.abc import Container
from operator import itemgetter

from .._facts.expressions import TYPE, UNKNOWN, VALUE, Ref
from .._facts.uses import Positions, Role, Uses, pack_uses

Noted = tuple[int, int, Ref, int, int]
"""A name's first byte, the byte after it, its expression, its definition and its name space."""

_EITHER = VALUE | TYPE
_QUOTES = b"\"'`"
_READ, _CALL, _TYPE = Role.READ.value, Role.CALL.value, Role.TYPE.value


class UseLog:
    """Everything here is by the byte after a name, which is also where `a.b.name` ends."""

    def __init__(self) -> None:
        self.noted: dict[int, Noted | None] = {}
        """The first reading of a name counts. None stands for a local variable."""
        self.also: list[tuple[Noted, Role]] = []
        """Uses with a role of their own, which may share a place, as `{ a }` names two things."""
        self.roles: dict[int, Role] = {}
        self.calls: dict[int, Ref] = {}
        self.imports: list[tuple[int, int]] = []
        """The byte ranges of import statements."""

    def add_shifted(self, quoted: "UseLog", shift: int) -> None:
        """Take the uses in a quotation that starts at the byte `shift`."""
        for start, end, *rest in filter(None, quoted.noted.values()):
            ref, source, space = rest
            self.noted.setdefault(end + shift, (start + shift, end + shift, ref, source, space))

    def pack(self, source: bytes, positions: Positions, declared_at: Container[int]) -> bytes:
        """`declared_at` has the first bytes of the names that declare something."""
        rows = self._rows(declared_at)
        if not rows:
            return b""
        for index in [n for n, row in enumerate(rows) if source[row[0]] in _QUOTES]:
            start, end, *rest = rows[index]
            rows[index] = (start + 1, max(start + 1, end - 1), *rest)
        starts, ends, roles, sources, refs, calls = zip(*rows, strict=True)
        names = [source[a:b].decode(errors="replace") for a, b in zip(starts, ends, strict=True)]
        roles = list(roles)
        for start, end in self.imports:
            first, last = bisect_left(starts, start), bisect_right(starts, end - 1)
            roles[first:last] = [Role.IMPORT] * (last - first)
        return pack_uses(Uses(names, *positions.of_each(starts), roles, sources, refs, calls))

    def _rows(self, declared_at: Container[int]) -> list[tuple[int, ...]]:
        roles, calls = self.roles, self.calls
        rows: list[tuple[int, ...]] = [
            (
                start,
                end,
                roles.get(end)
                or (_CALL if end in calls else _TYPE if space & _EITHER == TYPE else _READ),
                source,
                ref,
                calls.get(end, UNKNOWN),
            )
            for start, end, ref, source, space in filter(None, self.noted.values())
            if start not in declared_at and start < end
        ]
        rows += [
            (start, end, role, source, ref, UNKNOWN)
            for (start, end, ref, source, _), role in self.also
            if start < end and (ref or start not in declared_at)
        ]
        rows.sort(key=itemgetter(0))
        return rows
