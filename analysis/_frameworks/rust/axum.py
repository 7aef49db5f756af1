"""Axum: routes, nested and merged routers, and layers.

A layer wraps only what the router already has. So each layer makes a new router, on which the old
one is mounted, while every other method gives back the same one.
"""

from ..._application.code import Call, Value
from ..._application.findings import ANY_METHOD, HOLE, Guard, Mount, Route, Unread
from ..._application.rules import Findings, Framework, OnCall
from .builders import calls_of, middleware, start_of
from .extractors import extractor_guards

_ROUTERS = ("axum*.Router()*",)
_VERBS = ("get", "post", "put", "patch", "delete", "head", "options", "trace", "connect")
_LAYERS = ("layer", "route_layer")
_ROUTES = ("route", "route_service", "nest_service")
_KEEPING = (*_ROUTES, "nest", "merge", "with_state", "fallback", "fallback_service")


def _router(value: Value) -> Value:
    return start_of(value, _KEEPING)


def _methods(step: Call) -> list[str]:
    name = step.name.removesuffix("_service")
    if name == "on":
        filters = (each.rpartition(".")[2] for each in step[0].names)
        return [each for each in filters if each.lower() in _VERBS] or [ANY_METHOD]
    return [name.upper()] if name in (*_VERBS, "any") else []


def _answers(method_router: Value) -> list[tuple[str, Call, tuple[Guard, ...]]]:
    """For `get(a).layer(b).post(c)`, each method with its call and the layers round it."""
    found, guards = [], tuple[Guard, ...]()
    for step in reversed(calls_of(method_router)):
        guards += middleware(step[0]) if step.name in _LAYERS else ()
        found += [(method, step, guards) for method in _methods(step)]
    return found[::-1]


def _route(call: Call) -> Findings:
    if call[0].depends_on_caller:
        return
    if call[0].text == HOLE:
        yield Unread("a route's path is not a constant", call.at)
        return
    router, path = call.receiver.identity, call[0].text
    if call.name == "nest_service":
        if call[1].is_a(*_ROUTERS):
            yield from _nest(call)
            return
        path = f"{path.rstrip('/')}/*"
    path = "" if path == "/" else path  # Nested, it has no slash at its end.
    answers = _answers(call[1]) if call[1].is_a("axum*") else []
    for method, step, guards in answers or [(ANY_METHOD, call, ())]:
        handler = step[-1]
        while (layered := handler.written_call) and layered.callee.written == "layer":
            handler, guards = layered.receiver, (*guards, *middleware(layered[0]))
        guards += extractor_guards(handler)
        yield Route(router, method, path, step.handler(handler), call.at, guards)


def _nest(call: Call) -> Findings:
    if (inner := _router(call[-1])).depends_on_caller:
        return
    if inner.is_a(*_ROUTERS):
        prefix, outer = "" if call.name == "merge" else call[0].text, call.receiver.identity
        yield Mount(inner.identity, outer, prefix, call.at, is_fallback=HOLE in prefix)
    elif not inner.is_a("*"):
        yield Unread("a router that is nested or merged could not be followed", call.at)


def _keep(call: Call) -> Findings:
    yield Mount(call.result.identity, call.receiver.identity, "", call.at, is_alias=True)


def _layer(call: Call) -> Findings:
    if not (inner := _router(call.receiver)).depends_on_caller:
        yield Mount(inner.identity, call.result.identity, "", call.at, middleware(call[0]))


FRAMEWORKS = (
    Framework(
        "Axum",
        "routes, guards",
        (
            OnCall(_ROUTERS, _ROUTES, _route, through_wrappers=True),
            OnCall(_ROUTERS, ("nest", "merge"), _nest, through_wrappers=True),
            OnCall(_ROUTERS, _KEEPING, _keep),
            OnCall(_ROUTERS, _LAYERS, _layer, through_wrappers=True),
        ),
    ),
)
