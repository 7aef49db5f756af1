"""Gives each question a current index, making one if need be."""

import sqlite3
import threading
from collections.abc import Callable
from typing import TypeVar

from ...storage._store import DamagedStoreError
from .._index.opening import open_index, state_of
from .._index.reader import Reader
from .._project import Project
from .context import Context

T = TypeVar("T")


class Session:
    """An open index. It can be kept for long and shared by threads, which take turns."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._turn = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._opened_at: object = None
        self._reader: tuple[int, Reader] | None = None

    def ask(self, question: Callable[[Context], T]) -> T:
        """Run a function on one unchanging state of the index."""
        with self._turn:
            try:
                return self._ask(question, is_damaged=False)
            except (sqlite3.DatabaseError, DamagedStoreError):
                return self._ask(question, is_damaged=True)

    def close(self) -> None:
        with self._turn:
            if self._connection:
                self._connection.close()
            self._connection = self._reader = None

    def _ask(self, question: Callable[[Context], T], is_damaged: bool) -> T:
        self.project.require_graph()
        output = self.project.output
        state = state_of(output)
        if self._connection is None or is_damaged or state != self._opened_at:
            self.close()
            self._connection, self._opened_at = open_index(output, is_damaged), state
        connection = self._connection
        connection.execute("BEGIN")
        try:
            version = connection.execute("PRAGMA data_version").fetchone()[0]
            if self._reader is None or self._reader[0] != version:
                self._reader = version, Reader(connection)
            return question(Context(self.project, self._reader[1]))
        finally:
            connection.rollback()
