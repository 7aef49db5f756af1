"""FastEndpoints, where each route is a class that configures itself."""

from ..._application.code import Call, Definition
from ..._application.findings import HOLE, Guard, Handler, Route
from ..._application.routes import joined
from ..._application.rules import Findings, Framework, OnCall
from .guards import policy_guard
from .names import instances

_ENDPOINTS = instances("Endpoint`*", "EndpointWithoutRequest*", "EndpointWithMapping`*")
_VERBS = ("Get", "Post", "Put", "Patch", "Delete", "Head")


def _guards(configure: Definition) -> tuple[Guard, ...]:
    """An endpoint needs a signed-in user unless it says otherwise."""
    calls = configure.calls
    if any(each.name == "AllowAnonymous" for each in calls):
        return ()
    named = [each for each in calls if each.name in ("Roles", "Policies", "Permissions")]
    return (policy_guard("Authorize", [given for each in named for given in each.arguments]),)


def _route(call: Call) -> Findings:
    configure = call.definition
    if configure and configure.name == "Configure" and (cls := configure.parent):
        method = cls.method("HandleAsync") or cls.method("ExecuteAsync") or cls
        is_grouped = any(each.name == "Group" for each in configure.calls)
        for each in call.arguments:
            path = joined(HOLE if is_grouped else "", each.text)
            yield Route(
                "", call.name.upper(), path, Handler((method.end,)), call.at, _guards(configure)
            )


FRAMEWORKS = (Framework("FastEndpoints", "routes, guards", (OnCall(_ENDPOINTS, _VERBS, _route),)),)
