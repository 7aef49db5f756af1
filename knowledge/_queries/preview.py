"""Answers from an update that has made its rows, and has yet to make its layers and its tour."""

import sqlite3
from collections.abc import Callable
from typing import Any, TypeVar

from msgspec.structs import replace

from .._index.reader import Reader
from .._project import Project
from .context import Context
from .session import Session

T = TypeVar("T")


class NotYetError(Exception):
    """The question needs a part of the graph that the update has not made yet."""


class _RowReader(Reader):
    def _about(self, name: str) -> Any:
        if name != "kind":
            raise NotYetError
        return super()._about(name)


class Preview(Session):
    """A session on the update's own connection. It is good only until the update goes on."""

    def __init__(self, project: Project, draft: sqlite3.Connection) -> None:
        super().__init__(project)
        self._rows = rows = _RowReader(draft)
        rows.origin = replace(rows.origin, branch=project.checkout.branch or "")

    def ask(self, question: Callable[[Context], T]) -> T:
        return question(Context(self.project, self._rows))
