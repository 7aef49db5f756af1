"""Questions about a project's code, answered from its graph.

    from insight.knowledge.queries import Codebase

    with Codebase.open("path/to/project") as code:
        for caller in code.callers("Cart.total").results:
            print(caller.name, caller.at)

A `node` is an id, a path, `path:name`, `path:line`, `path:line:column`, `Class.member` or a name.
It may be a route such as `POST /items`, a table or an environment variable.
A `limit` is the most entries in each list; without one, an answer stays under 4,000 tokens.
"""

import os
from collections.abc import Collection
from pathlib import Path
from typing import Literal, Self

from ._answers.answers import (
    Answer,
    Calls,
    Connection,
    Definitions,
    Diff,
    Document,
    Explanation,
    Exploration,
    Impact,
    Location,
    Overview,
    References,
    Routes,
    ScipIndex,
    Search,
    Tests,
    UnmatchedRequests,
)
from ._answers.parts import (
    Affected,
    Change,
    Command,
    Cycle,
    Declaration,
    Excerpt,
    FileCount,
    Finding,
    Group,
    Hub,
    Job,
    Layer,
    Match,
    NodeClaim,
    Reference,
    Role,
    Route,
    RouteGroup,
    RunnerCommand,
    Service,
    Step,
    Stop,
    Symbol,
    Table,
    TrailEnd,
    UnmatchedRequest,
    Use,
    Violation,
)
from ._answers.review import Caller, Review, Risk
from ._answers.team import (
    Check,
    Coupling,
    Hotspot,
    Hotspots,
    RuleOutcome,
    Status,
    Unused,
    UnusedSymbol,
)
from ._project import find_project
from ._queries.context import MAX_DEFAULT_TOKENS, Context, symbol
from ._queries.neighbours import callees, callers, explain
from ._queries.resolve import UnknownNodeError, resolve
from ._queries.session import Session

__all__ = [
    "Affected",
    "Answer",
    "Caller",
    "Calls",
    "Change",
    "Check",
    "Codebase",
    "Command",
    "Connection",
    "Coupling",
    "Cycle",
    "Declaration",
    "Definitions",
    "Diff",
    "Document",
    "Excerpt",
    "Explanation",
    "Exploration",
    "FileCount",
    "Finding",
    "Group",
    "Hotspot",
    "Hotspots",
    "Hub",
    "Impact",
    "Job",
    "Layer",
    "Location",
    "Match",
    "NodeClaim",
    "Overview",
    "Reference",
    "References",
    "Review",
    "Risk",
    "Role",
    "Route",
    "RouteGroup",
    "Routes",
    "RuleOutcome",
    "RunnerCommand",
    "ScipIndex",
    "Search",
    "Service",
    "Status",
    "Step",
    "Stop",
    "Symbol",
    "Table",
    "Tests",
    "TrailEnd",
    "UnknownNodeError",
    "UnmatchedRequest",
    "UnmatchedRequests",
    "Unused",
    "UnusedSymbol",
    "Use",
    "Violation",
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
        return cls(Session(find_project(_path(root))))

    def close(self) -> None:
        self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def resolve(self, node: str) -> Symbol:
        """The one node that is meant."""
        return self._session.ask(lambda context: symbol(resolve(context, node)))

    def search(
        self,
        text: str,
        *,
        path: str | None = None,
        kind: str | None = None,
        language: str | None = None,
        limit: int | None = None,
    ) -> Search:
        """The nodes that best fit a name, a question, a phrase or an error message.

        `path` is a folder, a file or a glob, and `kind` is a type such as `function` or `field`.
        """
        from ._queries.filters import Filter
        from ._queries.search import search

        return self._session.ask(
            lambda context: search(context, text, Filter(context, path, kind, language), limit)
        )

    def locate(
        self,
        text: str,
        *,
        path: str | None = None,
        language: str | None = None,
        limit: int | None = None,
    ) -> Location:
        """The symbols to change for a bug report, a stack trace or a log, each with its reason."""
        from ._queries.filters import Filter
        from ._queries.search import locate

        return self._session.ask(
            lambda context: locate(context, text, Filter(context, path, None, language), limit)
        )

    def explain(self, node: str, *, limit: int | None = None) -> Explanation:
        """A node's summary, source and links."""
        return self._session.ask(lambda context: explain(context, resolve(context, node), limit))

    def callers(self, node: str, *, limit: int | None = None) -> Calls:
        """What calls a function or class, or imports a file."""
        return self._session.ask(lambda context: callers(context, resolve(context, node), limit))

    def callees(self, node: str, *, limit: int | None = None) -> Calls:
        """What a function or class calls, or a file imports."""
        return self._session.ask(lambda context: callees(context, resolve(context, node), limit))

    def references(
        self, node: str, *, role: Role | Collection[Role] | None = None, limit: int | None = None
    ) -> References:
        """Every use of a function, type, field, constant or variable, or those with a `role`."""
        from ._queries.references import references

        roles = (role,) if isinstance(role, str) else role or ()
        return self._session.ask(
            lambda context: references(context, resolve(context, node), roles, limit)
        )

    def definition(self, position: str, *, limit: int | None = None) -> Definitions:
        """Where the name at `path:line:column` is declared. Columns count characters from 1."""
        from ._queries.references import definition

        return self._session.ask(lambda context: definition(context, position, limit))

    def routes(self, text: str = "", *, limit: int | None = None) -> Routes:
        """The routes with each word of `text` in their method, path, handler, guards or file."""
        from ._queries.routes import routes

        return self._session.ask(lambda context: routes(context, text, limit))

    def unmatched_requests(self, text: str = "", *, limit: int | None = None) -> UnmatchedRequests:
        """The requests that fit no route or several, filtered as for `routes`."""
        from ._queries.routes import unmatched_requests

        return self._session.ask(lambda context: unmatched_requests(context, text, limit))

    def path(self, source: str, target: str, *, limit: int | None = None) -> Connection:
        """The shortest chain of calls, or failing that of other links, between two nodes."""
        from ._queries.path import connect

        return self._session.ask(
            lambda context: connect(
                context, resolve(context, source), resolve(context, target), limit
            )
        )

    def explore(self, text: str, *, tokens: int | None = None) -> Exploration:
        """The code that best answers a question, in about `tokens` tokens at most (4,000)."""
        from ._queries.explore import explore

        budget = MAX_DEFAULT_TOKENS if tokens is None else tokens
        return self._session.ask(lambda context: explore(context, text, budget))

    def impact(self, node: str, *, limit: int | None = None) -> Impact:
        """What a change to a node can reach, and where the static trail ends."""
        from ._queries.impact import impact

        return self._session.ask(lambda context: impact(context, resolve(context, node), limit))

    def tests(
        self,
        node: str,
        *,
        coverage: str | os.PathLike[str] | None = None,
        pytest: bool = False,
        limit: int | None = None,
    ) -> Tests:
        """The tests that may run a node.

        `coverage` is a coverage.py database with test contexts. `pytest` fills `pytest_arguments`.
        """
        from ._queries.impact import tests

        return self._session.ask(
            lambda context: tests(context, resolve(context, node), _path(coverage), pytest, limit)
        )

    def diff(
        self,
        revision: str = "HEAD",
        *,
        pytest: bool = False,
        review: bool = False,
        limit: int | None = None,
    ) -> Diff:
        """What has changed since the branch left `revision`, uncommitted work included.

        It writes diff-overlay.json in the output folder. `pytest` is as for `tests`.
        `review` adds what `to_markdown` starts with: risks, broken callers and violations.
        """
        from ._queries.diff import diff

        return self._session.ask(lambda context: diff(context, revision, pytest, review, limit))

    def check(self, *, baseline: bool = True, limit: int | None = None) -> Check:
        """The violations of the rules in insight.toml, without those that the `baseline` accepts.

        Unlike the command, it does not update the graph. A bad rule is an InsightError.
        """
        from ._queries.check import check

        return self._session.ask(lambda context: check(context, baseline, limit))

    def write_baseline(self) -> int:
        """Accept today's violations in insight-baseline.json, and count them."""
        from ._queries.check import accept_violations

        return self._session.ask(accept_violations)

    def unused(self, *paths: str, public: bool = False, limit: int | None = None) -> Unused:
        """What nothing reaches, within any patterns in `paths`. `public` adds a library's API."""
        from ._queries.unused import unused

        return self._session.ask(lambda context: unused(context, paths, public, limit))

    def hotspots(
        self, *paths: str, commits: int | None = None, limit: int | None = None
    ) -> Hotspots:
        """Source files by complexity, dependants and changes in the latest `commits` (2,000)."""
        from ._queries.hotspots import hotspots

        return self._session.ask(lambda context: hotspots(context, paths, commits, limit))

    def status(self) -> Status:
        """Whether the graph describes today's files. This one needs no graph."""
        from ._status import status_of

        return status_of(self._session.project)

    def overview(self, *, limit: int | None = None) -> Overview:
        """What the project consists of, how to run and test it, and what to read first."""
        from ._queries.overview import overview

        return self._session.ask(lambda context: overview(context, limit))

    def onboard(self, *, limit: int | None = None) -> Document:
        """A guide in Markdown for someone new to the project."""
        from ._queries.overview import onboard

        return self._session.ask(lambda context: onboard(context, limit))

    def export(
        self,
        format: Literal["mermaid", "dot", "graphml"] = "mermaid",
        *,
        layer: str | None = None,
        node: str | None = None,
        depth: int = 1,
        limit: int | None = None,
    ) -> Document:
        """One layer, or what is within `depth` edges of a node.

        With neither, a diagram shows the layers and GraphML holds the whole graph, uncut.
        """
        from ._queries.export import export

        def draw(context: Context) -> Document:
            centre = None if node is None else resolve(context, node)
            return export(context, format, layer, centre, depth, limit)

        return self._session.ask(draw)

    def export_sarif(self, answer: Check | Unused) -> str:
        """The results that an answer holds, as SARIF for code scanning."""
        from ._queries.alerts import as_sarif

        return as_sarif(self._session.project.checkout, answer)

    def export_scip(self) -> ScipIndex:
        """Every declaration and resolved use, as the bytes of a SCIP index."""
        from ._queries.scip import scip_index

        return self._session.ask(scip_index)


def _path(path: str | os.PathLike[str] | None) -> Path | None:
    return None if path is None else Path(path)
