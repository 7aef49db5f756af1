"""The digests of a snapshot. Other programs compute them too, so they are of JSON, not msgpack."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec

from ...analysis._text import decode_text

ID_DIGITS = 24

_CANONICAL = msgspec.json.Encoder(order="sorted")


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def identity_of(value: object) -> str:
    """The digest of compact UTF-8 JSON with sorted keys."""
    return sha256(_CANONICAL.encode(value))


def identity_without(value: msgspec.Struct, *left_out: str) -> str:
    names = zip(value.__struct_fields__, value.__struct_encode_fields__, strict=True)
    return identity_of({key: getattr(value, name) for name, key in names if name not in left_out})


def repo_id_of(root: Path) -> str:
    return sha256(os.fsencode(root))[:ID_DIGITS]


def lines_of(data: bytes) -> list[str]:
    """A file's lines as the parsers count them. An empty file has one."""
    return decode_text(data).removesuffix("\n").split("\n")


def range_identity(lines: Sequence[str], first: int, last: int) -> str:
    return sha256("\n".join(lines[first - 1 : last]).encode())


def merkle_root(leaves: Iterable[object]) -> str:
    level = [identity_of(leaf) for leaf in leaves] or [sha256(b"")]
    while len(level) > 1:
        level += level[-1:] * (len(level) % 2)
        level = [sha256((a + b).encode()) for a, b in zip(level[::2], level[1::2], strict=True)]
    return level[0]
