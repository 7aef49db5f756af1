"""Echo: routes, groups and middleware."""

from ..._application.code import Call
from ..._application.rules import Findings, Framework, OnCall
from .handlers import ECHO
from .routing import VERBS, group, guards_in, use, use_for_caller, verb_routes

_ROUTERS = tuple(f"{ECHO}.{name}()" for name in ("New", "Echo", "Group", "*.Group"))


def _route(call: Call) -> Findings:
    """The handler comes first, and its middleware after it."""
    path = int(call.name in ("Add", "Match"))
    return verb_routes(call, path, call[path + 1], guards_in(call.arguments[path + 2 :]))


def _group(call: Call) -> Findings:
    return group(call, call.result, call.receiver, call[0], guards_in(call.arguments[1:]))


def _use(call: Call) -> Findings:
    """A group's middleware misses the routes that it already has. The server's does not."""
    return use(call, is_ordered=call.receiver.is_a("*.Group()"))


FRAMEWORKS = (
    Framework(
        "Echo",
        "routes, guards",
        (
            OnCall(_ROUTERS, (*VERBS, "Any", "Add", "Match"), _route, through_wrappers=True),
            OnCall(_ROUTERS, "Group", _group, through_wrappers=True),
            OnCall(_ROUTERS, ("Use", "Pre"), _use),
            OnCall(_ROUTERS, "Use", use_for_caller, through_wrappers=True),
        ),
    ),
)
