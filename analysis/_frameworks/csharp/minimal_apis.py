"""ASP.NET Core's minimal APIs.

Each group is a router, and so is each endpoint, since guards are added to both in the same way.
"""

from ..._application.code import Call, Value
from ..._application.findings import (
    ANY_METHOD,
    HOLE,
    Guard,
    Guarding,
    Handler,
    Mount,
    Route,
    Unread,
)
from ..._application.rules import EVERY_NAME, Findings, Framework, OnCall
from .guards import attribute_guards, filter_guard, policy_guard
from .hosting import HOSTS, host_extension, sets_up_host
from .http_clients import method_of
from .names import NOT_OURS, class_of, instances

_VERBS = {f"Map{each}": each.upper() for each in ("Get", "Post", "Put", "Patch", "Delete")}
_WITHOUT_HANDLER = {"MapHealthChecks": "GET", "MapHub": ANY_METHOD, "MapForwarder": ANY_METHOD}
_ENDPOINTS = (*_VERBS, "MapMethods", *_WITHOUT_HANDLER)
_GROUPS = ("MapGroup", "NewVersionedApi")
_GUARDS = ("RequireAuthorization", "AllowAnonymous", "RequireRateLimiting", "AddEndpointFilter")
_MAX_EXTENSIONS = 5


def _router(builder: Value, extensions: int = _MAX_EXTENSIONS) -> str:
    """The group, the endpoint or the application that a chain of fluent calls stands for."""
    for link in builder.chain:
        if (call := link.call) is None:
            return link.identity
        if extension := host_extension(call):
            if extensions and (made := extension.value.result).call:
                return _router(made, extensions - 1)
        elif call.name.startswith("Map") or call.name in (*_GROUPS, "Build"):
            return link.identity
    return ""


def _mount(call: Call, prefix: str = "") -> Findings:
    """Put what a call makes on its receiver. A group that no call passes has an unknown prefix."""
    yield Mount(call.result.identity, parent := _router(call.receiver), prefix, call.at)
    start = call.receiver.chain[-1]
    if start.is_a(*instances("RouteGroupBuilder")) and start.identity == parent and not start.call:
        yield Mount(parent, "", HOLE, call.at, is_fallback=True)


def _pattern(call: Call) -> Value:
    return call.argument("pattern", "prefix", 0)


def _group(call: Call) -> Findings:
    yield from _mount(call, _pattern(call).text.strip("/") if call.name == "MapGroup" else "")
    for later in call.after:  # What these return may be passed on, and is the same group.
        if later.name.startswith("Map") or later.targets or host_extension(later):
            break
        yield Mount(later.result.identity, call.result.identity, "", call.at)


def _endpoint(call: Call) -> Findings:
    if _pattern(call).is_function or _pattern(call).texts in ([], [HOLE]):
        yield Unread(f"the path of a {call.name} is not known", call.at)
        return
    methods = [_VERBS.get(call.name) or _WITHOUT_HANDLER.get(call.name, "")]
    if call.name == "MapMethods":
        methods = [method_of(each) for each in call.argument("httpMethods", 1).items]
    guards: tuple[Guard, ...] = ()
    if call.name in _WITHOUT_HANDLER:
        handler = Handler(tuple(end for each in call.type_arguments for end in each.ends))
    else:
        given = call.argument("handler", "requestDelegate", -1)
        handler = call.handler(given)
        on_lambda = [each for each in call.inside if each.callee.written.endswith("Attribute")]
        guards = attribute_guards(given.definition.annotations if given.definition else on_lambda)
    router = call.result.identity
    yield from _mount(call)
    for path in _pattern(call).texts:
        for method in methods:
            yield Route(router, method or ANY_METHOD, path.strip("/"), handler, call.at, guards)


def _guard(call: Call) -> Findings:
    if call.name != "AddEndpointFilter":
        guard = policy_guard(call.name, call.arguments)
    elif cls := class_of(next(iter(call.type_arguments[-1:]), call[0])):
        guard = filter_guard(cls)
    else:
        guard = call[0].guard if call[0].definition else Guard(call.name)
    yield Guarding(_router(call.receiver), (guard,), call.at)


def _extension_call(call: Call) -> Findings:
    if extension := host_extension(call):
        yield Mount(extension.value.parameter(-1).identity, _router(call.receiver), "", call.at)


FRAMEWORKS = (
    Framework(
        "ASP.NET Core minimal APIs",
        "routes, guards",
        (
            OnCall(NOT_OURS, _GROUPS, _group),
            OnCall(NOT_OURS, _ENDPOINTS, _endpoint),
            OnCall(HOSTS, "Map", _endpoint),
            OnCall(NOT_OURS, _GUARDS, _guard),
            OnCall(NOT_OURS, EVERY_NAME, _extension_call, only_in=sets_up_host),
        ),
    ),
)
