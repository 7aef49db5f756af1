"""Jinja and Django templates: their names, and what they include, link to and call."""

import re

from ..._application.code import Call, File
from ..._application.findings import Provision, Relation, Unread, key
from ..._application.rules import Findings, Framework, OnCall, OnFile
from ..._facts.model import CALLS
from ..._paths import join
from ..keys import links_to_route, renders, template

FILTER, FUNCTION, LIBRARY = "template filter", "template function", "template library"
"""The kinds of key by which Python's code offers things to templates. A tag is a function."""

_FOLDER = re.compile(r"(?:^|/)(?:templates|jinja2)(?=/)")
_KEYS = {"jinja_filter": FILTER, "jinja_function": FUNCTION, "jinja_load": LIBRARY}


def _named(file: File) -> Findings:
    for folder in _FOLDER.finditer(file.path):
        yield template(file.path[folder.end() + 1 :], file.end, file.at)


def _named_anywhere(call: Call) -> Findings:
    """A loader may be pointed at any folder above a template. The usual folders come first."""
    file = call.file
    parts = file.path.split("/")
    for start in range(len(parts)) if not _FOLDER.search(file.path) else ():
        yield Provision(key("template", "/".join(parts[start:])), file.end, file.at, rank=1)


def _included(call: Call) -> Findings:
    if not (name := call[0].literal):
        yield Unread("a template whose name is computed", call.at)
    elif name.startswith(("./", "../")) and (folder := _FOLDER.search(call.file.path)):
        name = join(call.file.path[folder.end() + 1 :].rpartition("/")[0], name)
    yield from renders(call.source, name, call.at)


def _linked(call: Call) -> Findings:
    yield links_to_route(call.source, call[0].literal, call.at)


def _called(call: Call) -> Findings:
    kind = _KEYS[call.name]
    edge = "depends_on" if kind == LIBRARY else CALLS
    yield Relation(edge, call.source, key(kind, call[0].literal), call.at)


FRAMEWORKS = (
    Framework(
        "Jinja, Django templates",
        "includes, URLs, tags, filters",
        (
            OnFile(_FOLDER.pattern, _named),
            OnCall("", "jinja_template", _named_anywhere),
            OnCall("", "jinja_include", _included),
            OnCall("", "jinja_url", _linked),
            OnCall("", tuple(_KEYS), _called),
        ),
    ),
)
