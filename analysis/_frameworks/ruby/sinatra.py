"""Sinatra's routes, and where Rack mounts an application."""

from ..._application.code import Call, Definition, File
from ..._application.findings import HOLE, Mount, Route, Unread
from ..._application.routes import joined
from ..._application.rules import Findings, Framework, OnCall, OnSubclass
from ..._languages.ruby.calls import BLOCK
from ..http import VERBS

_APPLICATIONS = ("Sinatra.Base", "Sinatra.Application")


def _router(cls: Definition | None) -> str:
    """An application is known by its constant, as Rails' `mount` writes it."""
    return cls.key.replace(".", "::") if cls else ""


def _prefix(call: Call, block: str) -> str:
    return joined(*(each[0].text for each in reversed(call.around) if each.callee.written == block))


def _route(call: Call) -> Findings:
    if not call[BLOCK]:
        return
    router, handler = _router(call.receiver.definition), call.handler(call[BLOCK])
    for path in (text for each in call[0].items for text in each.texts or [""]):
        if path == HOLE:
            yield Unread("a route's path is a pattern, or is computed", call.at)
        else:
            whole = joined(_prefix(call, "namespace"), path)
            yield Route(router, call.name.upper(), whole, handler, call.at)


def _is_classic(file: File) -> bool:
    return file.imports("sinatra")


def _run(call: Call) -> Findings:
    yield Mount(_router(call[0].definition), "", _prefix(call, "map"), call.at)


def _grape(cls: Definition) -> Findings:
    yield Unread("Grape's routes are not read", cls.at)


FRAMEWORKS = (
    Framework(
        "Sinatra",
        "routes",
        (
            OnCall(_APPLICATIONS, VERBS, _route),
            OnCall("", VERBS, _route, only_in=_is_classic),
            OnCall("", "run", _run, only_in=lambda file: file.path.endswith(".ru")),
            OnSubclass(("Grape.API", "Grape.API.Instance"), _grape),
        ),
        packages=("Sinatra",),
    ),
)
