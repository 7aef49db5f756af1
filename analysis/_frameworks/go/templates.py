"""The templates that Go code renders, and the functions that it offers to them."""

import posixpath
from collections.abc import Iterator

from ..._application.code import Call, Value
from ..._application.findings import HOLE, Provision, Unread, key
from ..._application.rules import Findings, Framework, OnCall
from ..formats.go_template import FUNCTION
from ..keys import renders
from .handlers import ECHO, GIN

_TEMPLATES = ("html/template", "text/template", "html/template.*", "text/template.*")
_PARSING = ("ParseFiles", "ParseFS")
_INDEX = "_index"  # As the lowering of `m[key]` spells it.
_MAX_STEPS = 12


def _rendering(call: Call, name: Value) -> Findings:
    for text in name.texts:
        if HOLE not in text:
            yield from renders(call.source, text, call.at)
        elif not name.depends_on_caller:
            yield Unread("a template whose name is computed", call.at)


def _files(call: Call, parsing: Call) -> Findings:
    """The files that are parsed by name. A pattern, or a loop, only loads them for later."""
    listed = parsing.arguments[int(parsing.name == "ParseFS") :]
    for path in (text for given in listed for each in given.items for text in each.texts):
        path = posixpath.normpath(path.removeprefix(f"{HOLE}/")).replace("../", "")
        yield from () if "*" in path else renders(call.source, path, call.at)


def _parse(call: Call) -> Findings:
    return _files(call, call)


def _making(template: Value) -> Iterator[Call]:
    """The calls that made a template, from the latest."""
    for _ in range(_MAX_STEPS):
        if not (call := next(filter(None, (e.written_call for e in template.writings)), None)):
            return
        yield call
        template = call[0] if call.callee.written == "Must" else call.receiver


def _execute(call: Call) -> Findings:
    """A template that is taken from a map is known by its key there."""
    is_template = call.receiver.is_a(*_TEMPLATES)
    for earlier in _making(call.receiver):
        if earlier.callee.written == _INDEX:
            if any(each.is_a(*_TEMPLATES) for each in earlier.receiver.type_arguments):
                is_template = True
                yield from _rendering(call, earlier[0])
        elif earlier.is_to(_TEMPLATES, "Lookup"):
            yield from _rendering(call, earlier[0])
        elif earlier.is_to(_TEMPLATES, _PARSING) and call.name == "Execute":
            yield from _files(call, earlier)
    if is_template and call.name == "ExecuteTemplate":
        yield from _rendering(call, call[1])


def _respond(call: Call) -> Findings:
    return _rendering(call, call[1])


def _functions(call: Call) -> Findings:
    """A lambda is part of the function that it is written in."""
    maker = next(filter(None, (each.written_call for each in call[0].writings)), None)
    around = maker.callee.definition if maker else call.definition
    for name, value in call[0].entries.items():
        if function := value.definition or (around if value.is_function else None):
            yield Provision(key(FUNCTION, name), function.end, call.at)


FRAMEWORKS = (
    Framework(
        "html/template, text/template",
        "templates, template functions",
        (
            OnCall(_TEMPLATES, _PARSING, _parse, through_wrappers=True),
            OnCall(("*", "?*"), ("Execute", "ExecuteTemplate"), _execute, through_wrappers=True),
            OnCall(f"{GIN}.Context()", "HTML", _respond, through_wrappers=True),
            OnCall(f"{ECHO}.Context()", "Render", _respond, through_wrappers=True),
            OnCall((*_TEMPLATES, f"{GIN}.*"), ("Funcs", "SetFuncMap"), _functions),
        ),
    ),
)
