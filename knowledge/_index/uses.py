"""A file's uses of names as the index keeps them: one packed row, decoded when it is asked for.

There are several uses to a line of code, so a row for each would double the time of a build.
Beside the packed uses are their *marks*: a checksum for each thing that the file uses. Scanning
the marks finds the files that are worth decoding.
"""

import zlib
from array import array
from collections.abc import Iterable, Iterator
from itertools import compress
from operator import not_
from typing import NamedTuple

from msgspec import Struct, msgpack

from ...storage._store import sealed, unsealed

CODE, DATA, UNRESOLVED = range(3)
"""What a mark stands for: the id of a function or class, the id of anything else, or a name."""


class Occurrence(NamedTuple):
    """A name as it is written in the node `source`. `target` is an id, or empty if unknown."""

    path: str
    line: int
    column: int
    name: str
    role: str
    source: str
    target: str


class _Packed(Struct, array_like=True, gc=False):
    """`positions` has each use's place in `referents`. The first of those is for the unresolved."""

    referents: list[tuple[list[str], bool]]
    positions: list[int]
    sources: list[str]


_DECODER = msgpack.Decoder(_Packed)


def marks_of(texts: Iterable[str], sort: int) -> set[int]:
    return {zlib.crc32(text.encode(), sort) for text in texts}


def read_marks(marks: bytes) -> array:
    return array("I", bytes(unsealed(marks)))


def pack(
    uses: bytes, referents: list[tuple[list[str], bool]], positions: list[int], sources: list[str]
) -> tuple[bytes, bytes, bytes]:
    """A file's row: its marks, its uses as the facts have them, and what they refer to."""
    from ...analysis._facts.uses import unpack_uses

    marks = marks_of(set(compress(unpack_uses(uses).names, map(not_, positions))), UNRESOLVED)
    marks |= marks_of([id for ids, is_code in referents if is_code for id in ids], CODE)
    marks |= marks_of([id for ids, is_code in referents if not is_code for id in ids], DATA)
    packed = zlib.compress(msgpack.encode(_Packed(referents, positions, sources)), 1)
    return sealed(array("I", sorted(marks)).tobytes()), sealed(uses), sealed(packed)


class FileUses:
    def __init__(self, path: str, uses: bytes, packed: bytes) -> None:
        from ...analysis._facts.uses import role_name, unpack_uses

        self._path, self._role_name = path, role_name
        self._uses = unpack_uses(bytes(unsealed(uses)))
        self._packed = _DECODER.decode(zlib.decompress(unsealed(packed)))

    def all(self) -> Iterator[Occurrence]:
        return self._at(at for at, position in enumerate(self._packed.positions) if position >= 0)

    def of(self, ids: set[str], *, only_data: bool = False) -> Iterator[Occurrence]:
        referents, positions = self._packed.referents, self._packed.positions
        wanted = {
            at
            for at, (targets, is_code) in enumerate(referents)
            if not (ids.isdisjoint(targets) or (only_data and is_code))
        }
        found = self._at(compress(range(len(positions)), map(wanted.__contains__, positions)))
        return (each for each in found if each.target in ids)

    def unresolved(self, names: set[str]) -> Iterator[Occurrence]:
        uses, positions = self._uses, self._packed.positions
        named = compress(range(len(positions)), map(names.__contains__, uses.names))
        return self._at(at for at in named if not positions[at])

    def _at(self, places: Iterable[int]) -> Iterator[Occurrence]:
        uses, packed = self._uses, self._packed
        for at in places:
            targets, is_code = packed.referents[packed.positions[at]]
            kind = targets[0].partition(":")[0] if targets else ""
            if role := self._role_name(uses.roles[at], is_code, kind):
                where = self._path, uses.lines[at], uses.columns[at]
                source = packed.sources[uses.sources[at]]
                for target in targets or ("",):
                    yield Occurrence(*where, uses.names[at], role, source, target)
