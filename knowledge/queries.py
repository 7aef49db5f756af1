"""Questions about a project's code, answered from its graph.

    from insight.knowledge.queries import Codebase

    with Codebase.open("path/to/project") as code:
        for caller in code.callers("Cart.total").results:
            print(caller.name, caller.at)

A `node` is an id, a path, `path:name`, `path:line`, `Class.method` or a name. A `limit` is the
most entries in each list; without one, an answer stays under 4,000 tokens.
"""

import os
from pathlib import Path
from typing import Self

from ._project import find_project
from ._queries.answers import (
    Answer,
    Calls,
    Connection,
    Excerpt,
    Explanation,
    Group,
    Reference,
    Search,
    Step,
    Symbol,
)
from ._queries.context import symbol
from ._queries.neighbours import callees, callers, explain
from ._queries.resolve import UnknownNodeError, resolve
from ._queries.session import Session

__all__ = [
    "Answer",
    "Calls",
    "Codebase",
    "Connection",
    "Excerpt",
    "Explanation",
    "Group",
    "Reference",
    "Search",
    "Step",
    "Symbol",
    "UnknownNodeError",
]


class Codebase:
    """One project. It can be kept open and shared by threads, and sees each new build.

    Every method raises InsightError if there is no graph, and UnknownNodeError for a `node` that
    fits nothing or several things. Modules that few questions need are imported by those.
    """

    def __init__(self, session: Session) -> None:
        """Use `Codebase.open`."""
        self._session = session

    @classmethod
    def open(cls, root: str | os.PathLike[str] | None = None) -> Self:
        """The project at `root`, or the nearest from the working directory upward."""
        return cls(Session(find_project(None if root is None else Path(root))))

    def close(self) -> None:
        self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def resolve(self, node: str) -> Symbol:
        """The one node that is meant."""
        return self._session.ask(lambda context: symbol(resolve(context, node)))

    def search(self, text: str, *, limit: int | None = None) -> Search:
        """The nodes whose names, paths, summaries and doc text best fit a name or a question."""
        from ._queries.search import search

        return self._session.ask(lambda context: search(context, text, limit))

    def explain(self, node: str, *, limit: int | None = None) -> Explanation:
        """A node's summary, source and links."""
        return self._session.ask(lambda context: explain(context, resolve(context, node), limit))

    def callers(self, node: str, *, limit: int | None = None) -> Calls:
        """What calls a function or class, or imports a file."""
        return self._session.ask(lambda context: callers(context, resolve(context, node), limit))

    def callees(self, node: str, *, limit: int | None = None) -> Calls:
        """What a function or class calls, or a file imports."""
        return self._session.ask(lambda context: callees(context, resolve(context, node), limit))

    def path(self, source: str, target: str, *, limit: int | None = None) -> Connection:
        """The shortest chain of calls, or failing that of other links, between two nodes."""
        from ._queries.connection import connect

        return self._session.ask(
            lambda context: connect(
                context, resolve(context, source), resolve(context, target), limit
            )
        )
