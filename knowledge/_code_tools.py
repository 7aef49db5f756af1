"""The tools through which a model asks about code. Each docstring is written for the model."""

from typing import Annotated

from msgspec import Meta

from ._tools import Tool
from .queries import Codebase, Role

CodeTool = Tool[Codebase, str]

_LONGEST_TEXT = 1000
_LONGEST_REPORT = 100_000
_LONGEST_LIST = 200

Text = Annotated[str, Meta(min_length=1, max_length=_LONGEST_TEXT)]
Node = Annotated[
    Text,
    Meta(
        description="A name, Class.member, a file's path, path:name, path:line[:column], "
        'a route such as "POST /items", a table or an environment variable.'
    ),
]
Limit = Annotated[
    Annotated[int, Meta(ge=1, le=_LONGEST_LIST)] | None,
    Meta(description="The most entries in each list. Leave it out unless an answer was cut."),
]


def explore(
    code: Codebase,
    question: Annotated[Text, Meta(description='Such as "how is a request dispatched".')],
    tokens: Annotated[int | None, Meta(description="The answer's budget. Default 4000.")] = None,
) -> str:
    """Start here for any question about how the code works. One answer holds the most relevant
    functions and classes, their numbered source, how they connect and what depends on them."""
    return code.explore(question, tokens=tokens).to_text()


def search(
    code: Codebase,
    text: Text,
    limit: Limit = None,
    path: Annotated[Text | None, Meta(description="Only this folder, file or glob.")] = None,
    kind: Annotated[Text | None, Meta(description="Such as function, class or field.")] = None,
    language: Text | None = None,
) -> str:
    """Find code by name, in plain words, or by a phrase or error message in its body, strings,
    comments, templates or documents. Gives each match's file:line, and says if it is weak."""
    return code.search(text, path=path, kind=kind, language=language, limit=limit).to_text()


def locate(
    code: Codebase,
    text: Annotated[str, Meta(min_length=1, max_length=_LONGEST_REPORT)],
    limit: Limit = None,
) -> str:
    """Start here to fix a bug. Give the whole report, stack trace or log, with its title first.
    Ranks the files and functions to change, each with its reason, and says if it is weak."""
    return code.locate(text, limit=limit).to_text()


def explain(code: Codebase, node: Node, limit: Limit = None) -> str:
    """Show one function, class or file: its summary, numbered source, members, and what it uses
    and is used by. Use it instead of reading a whole file."""
    return code.explain(node, limit=limit).to_text()


def callers(code: Codebase, node: Node, limit: Limit = None) -> str:
    """List what calls a function or class, or imports a file, each with file:line. Calls are
    resolved by scope and type; unresolved calls of the same name are listed apart, as possible."""
    return code.callers(node, limit=limit).to_text()


def callees(code: Codebase, node: Node, limit: Limit = None) -> str:
    """List what a function or class calls, or a file imports, with where each is defined."""
    return code.callees(node, limit=limit).to_text()


def references(
    code: Codebase,
    node: Node,
    role: Annotated[Role | None, Meta(description="List only the uses with this role.")] = None,
    limit: Limit = None,
) -> str:
    """List every use of a function, type, field, constant or variable, with file:line:column, role
    and source. Unresolved uses of the name are listed apart. Use it before a rename, not grep."""
    return code.references(node, role=role, limit=limit).to_text()


def definition(
    code: Codebase,
    position: Annotated[Text, Meta(description="path:line:column, both counted from 1.")],
) -> str:
    """Show where the name at a position is declared, through imports, aliases and types."""
    return code.definition(position).to_text()


def path(code: Codebase, source: Node, target: Node) -> str:
    """Show how one function, class or file reaches another: the shortest chain of calls, or
    failing that of other links, with file:line for each step."""
    return code.path(source, target).to_text()


def impact(code: Codebase, node: Node, limit: Limit = None) -> str:
    """Before changing a function, class or file, see what the change can reach through calls,
    overrides, routes, jobs and tables, with the chain behind each result and where it ends."""
    return code.impact(node, limit=limit).to_text()


def tests(code: Codebase, node: Node, limit: Limit = None) -> str:
    """List the tests that may run a function, class or file, to run after changing it. Tests
    that only import it are listed apart, as possibly affected."""
    return code.tests(node, limit=limit).to_text()


def routes(
    code: Codebase,
    text: Annotated[
        str, Meta(max_length=_LONGEST_TEXT, description="Words of a path, a handler or a guard.")
    ] = "",
    unmatched: Annotated[bool, Meta(description="List requests that fit no route.")] = False,
    limit: Limit = None,
) -> str:
    """List the HTTP routes and RPCs that the project serves: method, full path, handler, guards
    and the code that requests each. Use it to find what answers a URL."""
    return (code.unmatched_requests if unmatched else code.routes)(text, limit=limit).to_text()


def overview(code: Codebase, limit: Limit = None) -> str:
    """Start here in a project that is new to you: what it is, how to run and test it, its layers,
    services, routes, tables, jobs and settings, and what to read first."""
    return code.overview(limit=limit).to_text()


def diff(
    code: Codebase,
    revision: Annotated[Text, Meta(description="A branch or commit to compare with.")] = "HEAD",
    limit: Limit = None,
) -> str:
    """List the functions and classes that have changed, uncommitted work included, with what they
    can affect and the tests to run. Use it after editing, and to review a branch."""
    return code.diff(revision, limit=limit).to_text()


CODE_TOOLS: tuple[CodeTool, ...] = tuple(
    map(
        Tool,
        (
            explore,
            search,
            locate,
            explain,
            callers,
            callees,
            path,
            impact,
            tests,
            references,
            definition,
            routes,
            overview,
            diff,
        ),
    )
)
