"""Go's templates: their names, and what they include, call and request."""

from ..._application.code import Call
from ..._application.findings import HOLE, Relation, Request, key
from ..._application.rules import Findings, Framework, OnCall
from ..._facts.model import CALLS
from ..keys import renders, template

FUNCTION = "Go template function"
"""The kind of key by which a `FuncMap` offers a function to templates."""


def _named(call: Call) -> Findings:
    """A template is parsed by a path from any folder above it, and run by its base name."""
    parts = call.file.path.split("/")
    return (template("/".join(parts[n:]), call.file.end, call.at) for n in range(len(parts)))


def _defined(call: Call) -> Findings:
    yield template(call[0].literal, call.file.end, call.at)


def _included(call: Call) -> Findings:
    return renders(call.source, call[0].literal, call.at)


def _called(call: Call) -> Findings:
    yield Relation(CALLS, call.source, key(FUNCTION, call[0].literal), call.at)


def _requested(call: Call) -> Findings:
    if (url := call[1].text).lstrip(HOLE).startswith("/"):
        yield Request(call.source, call[0].literal, url, call.at)


FRAMEWORKS = (
    Framework(
        "Go templates",
        "includes, functions, links and forms",
        (
            OnCall("", "go_template", _named),
            OnCall("", "go_define", _defined),
            OnCall("", "go_include", _included),
            OnCall("", "go_function", _called),
            OnCall("", "go_request", _requested),
        ),
    ),
)
