"""Gin: routes, groups and middleware."""

from ..._application.code import Call
from ..._application.rules import Findings, Framework, OnCall
from .handlers import GIN
from .routing import VERBS, group, guards_in, use, use_for_caller, verb_routes

_ROUTERS = f"{GIN}.*"


def _route(call: Call) -> Findings:
    """The last of the handlers answers, and the others run before it."""
    start = 2 if call.name in ("Handle", "Match") else 1
    if handlers := [each for listed in call.arguments[start:] for each in listed.items]:
        yield from verb_routes(call, start - 1, handlers[-1], guards_in(handlers[:-1]))


def _group(call: Call) -> Findings:
    return group(call, call.result, call.receiver, call[0], guards_in(call.arguments[1:]))


def _use(call: Call) -> Findings:
    yield from use(call, is_ordered=True)
    yield from group(call, call.result, call.receiver, "")


FRAMEWORKS = (
    Framework(
        "Gin",
        "routes, guards",
        (
            OnCall(_ROUTERS, (*VERBS, "Any", "Handle", "Match"), _route, through_wrappers=True),
            OnCall(_ROUTERS, "Group", _group, through_wrappers=True),
            OnCall(_ROUTERS, "Use", _use),
            OnCall(_ROUTERS, "Use", use_for_caller, through_wrappers=True),
        ),
    ),
)
