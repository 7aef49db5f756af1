"""Digests of inputs, and of the code that turns them into outputs."""

import hashlib
import os
from functools import cache
from io import FileIO
from pathlib import Path

import msgspec

_PACKAGE = Path(__file__).resolve().parent.parent


def digest_of(*values: object) -> str:
    """The SHA-256 of some plain values."""
    return hashlib.sha256(msgspec.msgpack.encode(values)).hexdigest()


@cache
def code_version(*folders: str) -> str:
    """A digest of some of Insight's own folders, so nobody has to remember to raise a number."""
    digest = hashlib.sha256()
    for folder in folders:
        for parent, children, names in os.walk(_PACKAGE / folder):
            children[:] = sorted(set(children) - {"__pycache__"})
            for name in sorted(names):
                # Every build reads hundreds of these, and a `Path` for each doubles the time.
                with FileIO(f"{parent}/{name}") as file:
                    digest.update(name.encode() + file.read())
    return digest.hexdigest()
