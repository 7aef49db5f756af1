"""What the graph in the store was made from, and how it stands to the saved files."""

import sqlite3
from contextlib import closing, suppress

from msgspec import Struct

from ...storage._output import OutputFolder
from ...storage._store import DamagedStoreError, StoreFile, read_about


class Origin(Struct):
    inputs: str = ""
    analysis: str = ""
    """The version of the code that built it, or empty if it was read from the graph file."""
    revision: bytes = b""
    """That of the analysis which it shows."""
    signature: list[int] = []
    """That of the saved files. While they keep it, the store is at least as new as they are."""
    graph: str = ""
    """The digest of the graph file with that signature, if the store descends from it."""
    is_saved: bool = True
    """False from a commit until the files have followed it."""
    branch: str = ""
    dropped: int = 0
    """How many entries of the graph were invalid."""


def read_origin(connection: sqlite3.Connection) -> Origin:
    return read_about(connection, "origin", Origin, Origin())


def stored_origin(output: OutputFolder) -> Origin:
    """It is empty if the store cannot be used."""
    if connection := StoreFile(output).open():
        with closing(connection), suppress(sqlite3.Error, DamagedStoreError):
            return read_origin(connection)
    return Origin()
