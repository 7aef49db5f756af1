"""FastAPI: routes, routers and dependencies."""

from ..._application.code import Annotation, Call, Value
from ..._application.findings import Guard, Guarding, Handler, Mount, Prefix, Route
from ..._application.rules import Findings, Framework, OnAnnotation, OnCall

_ROUTERS = ("fastapi*.FastAPI()", "fastapi*.APIRouter()")
_VERBS = ("get", "post", "put", "patch", "delete", "head", "options", "trace", "websocket")


def _dependencies(listed: Value) -> tuple[Guard, ...]:
    return tuple(each.call.argument(0, "dependency").guard for each in listed.items if each.call)


def _router(call: Call) -> Findings:
    yield Prefix(call.result.identity, call["prefix"].text)
    yield Guarding(call.result.identity, _dependencies(call["dependencies"]), call.at)


def _include(call: Call) -> Findings:
    router, guards = call.argument(0, "router").identity, _dependencies(call["dependencies"])
    yield Mount(router, call.receiver.identity, call["prefix"].text, call.at, guards)


def _route(annotation: Annotation) -> Findings:
    path, guards = annotation.argument(0, "path").text, _dependencies(annotation["dependencies"])
    methods = [each.literal for each in annotation["methods"].items] or ["get"]
    handler, router = Handler((annotation.source,)), annotation.receiver.identity
    for method in [annotation.name] if annotation.name in _VERBS else methods:
        yield Route(router, method.upper(), path, handler, annotation.at, guards)


FRAMEWORKS = (
    Framework(
        "FastAPI",
        "routes, dependencies",
        (
            OnCall("fastapi*", ("APIRouter", "FastAPI"), _router),
            OnCall(_ROUTERS, "include_router", _include),
            OnAnnotation(_ROUTERS, (*_VERBS, "api_route"), _route),
        ),
        packages=("fastapi",),
    ),
)
