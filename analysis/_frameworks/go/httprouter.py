"""httprouter: routes."""

from ..._application.code import Call
from ..._application.rules import Findings, Framework, OnCall
from .handlers import HTTPROUTER
from .routing import VERBS, verb_routes

_ROUTERS = (f"{HTTPROUTER}.New()", f"{HTTPROUTER}.Router()")
_ADDING = (*VERBS, "Handle", "Handler", "HandlerFunc")


def _route(call: Call) -> Findings:
    return verb_routes(call, int(call.name not in VERBS), call[-1])


FRAMEWORKS = (
    Framework(
        "httprouter", "routes, guards", (OnCall(_ROUTERS, _ADDING, _route, through_wrappers=True),)
    ),
)
