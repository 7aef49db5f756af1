"""Fiber: routes, groups and middleware."""

from ..._application.code import Call
from ..._application.findings import Guarding, Mount
from ..._application.rules import Findings, Framework, OnCall
from .handlers import FIBER, ROUTERS
from .routing import VERBS, group, guards_in, verb_routes

_ROUTERS = tuple(each for each in ROUTERS if each.startswith(FIBER))


def _route(call: Call) -> Findings:
    """The last of the handlers answers, and the others run before it."""
    path = int(call.name == "Add")
    if handlers := [each for listed in call.arguments[path + 1 :] for each in listed.items]:
        yield from verb_routes(call, path, handlers[-1], guards_in(handlers[:-1]))


def _group(call: Call) -> Findings:
    return group(call, call.result, call.receiver, call[0], guards_in(call.arguments[1:]))


def _subrouter(call: Call) -> Findings:
    yield from group(call, call.result, call.receiver, call[0])
    yield Mount(call[1].parameter(0).identity, call.result.identity, "", call.at)


def _use(call: Call) -> Findings:
    """After an optional prefix there is middleware, or another application to mount."""
    prefix = call[0].literal
    if call[-1].is_a(*_ROUTERS):
        yield from group(call, call[-1], call.receiver, call[0] if call[1] else "")
    else:
        guards = guards_in(call.arguments[bool(prefix) :])
        yield Guarding(call.receiver.identity, guards, call.at, prefix, is_ordered=True)


FRAMEWORKS = (
    Framework(
        "Fiber",
        "routes, guards",
        (
            OnCall(_ROUTERS, (*map(str.title, VERBS), "All", "Add"), _route, through_wrappers=True),
            OnCall(_ROUTERS, "Group", _group, through_wrappers=True),
            OnCall(_ROUTERS, "Route", _subrouter, through_wrappers=True),
            OnCall(_ROUTERS, ("Use", "Mount"), _use),
        ),
    ),
)
