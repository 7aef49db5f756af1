"""chi: routes, subrouters and middleware."""

from ..._application.code import Call
from ..._application.findings import HOLE, Mount
from ..._application.routes import joined
from ..._application.rules import Findings, Framework, OnCall
from .handlers import CHI, ROUTERS, served_by
from .routing import (
    VERBS,
    group,
    guards_in,
    routes,
    unknown_place,
    use,
    use_for_caller,
    verb_routes,
)

_ROUTERS = tuple(each for each in ROUTERS if each.startswith(CHI))
_WITH_METHOD = ("Method", "MethodFunc")
_ADDING = (*map(str.title, VERBS), "Handle", "HandleFunc", *_WITH_METHOD)


def _route(call: Call) -> Findings:
    return verb_routes(call, int(call.name in _WITH_METHOD), call[-1])


def _subrouter(call: Call) -> Findings:
    """`Route` and `Group` give the new router to a function, and also return it."""
    yield from group(call, call.result, call.receiver, call[0] if call.name == "Route" else "")
    yield Mount(call[-1].parameter(0).identity, call.result.identity, "", call.at)


def _with(call: Call) -> Findings:
    return group(call, call.result, call.receiver, "", guards_in(call.arguments))


def _mount(call: Call) -> Findings:
    yield from unknown_place(call.receiver, call.at)
    prefix, parent = call[0].text, call.receiver.identity
    for each in served_by(call[1]):
        if each.router:
            # Only chi's own routers see the path without the prefix.
            seen = prefix if each.value.is_a(*_ROUTERS) else each.stripped
            yield Mount(each.router, parent, seen, call.at, each.guards, is_fallback=HOLE in seen)
        elif not call[0].depends_on_caller:
            yield from routes(call, call.receiver, [""], joined(prefix, "*"), call[1])


FRAMEWORKS = (
    Framework(
        "chi",
        "routes, guards",
        (
            OnCall(_ROUTERS, _ADDING, _route, through_wrappers=True),
            OnCall(_ROUTERS, ("Route", "Group"), _subrouter, through_wrappers=True),
            OnCall(_ROUTERS, "Mount", _mount, through_wrappers=True),
            OnCall(_ROUTERS, "With", _with),
            OnCall(_ROUTERS, "Use", use),
            OnCall(_ROUTERS, "Use", use_for_caller, through_wrappers=True),
        ),
    ),
)
