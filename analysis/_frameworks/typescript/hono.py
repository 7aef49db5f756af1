"""Hono: routes, sub-applications, base paths and middleware."""

from ..._application.code import Call
from ..._application.findings import Mount, Prefix, Unread
from ..._application.rules import Findings, Framework, OnCall
from . import routers
from .routers import router_of, routes
from .values import UNTYPED, keyed_rows, literals, path, rounds

_OWNERS = ("hono*", "@hono/*")


def _base_path(call: Call) -> Findings:
    """It gives a view of the same application, which may itself be mounted in its place."""
    if whole := router_of(call.receiver):
        view = call.result.fresh_identity
        yield Prefix(view, path(call[0]))
        yield Mount(view, whole.identity, "", call.at, is_fallback=True)


def _route(call: Call) -> Findings:
    if len(call.arguments) == 2 and (parent := router_of(call.receiver)):
        rows = keyed_rows(call) or [(path(first), rest) for first, *rest in rounds(call)]
        for prefix, (application,) in rows:
            if router := router_of(application):
                yield Mount(router.identity, parent.identity, prefix, call.at)
            elif not parent.is_tentative:
                yield Unread("a router that is chosen at run time", call.at)


def _on(call: Call) -> Findings:
    if router := router_of(call.receiver):
        yield from routes(call, router, literals(call[0]), call[1], call.arguments[2:])


def _openapi(call: Call) -> Findings:
    described = call[0].call[0] if call[0].call else call[0]
    if router := router_of(call.receiver):
        handlers = [described["middleware"], call[1]]
        yield from routes(call, router, literals(described["method"]), described["path"], handlers)


FRAMEWORKS = (
    Framework(
        "Hono",
        "routes, middleware",
        (
            OnCall(_OWNERS, ("Hono", "OpenAPIHono"), routers.made),
            OnCall(_OWNERS, routers.METHODS, routers.verb, through_wrappers=True),
            OnCall(_OWNERS, "use", routers.use, through_wrappers=True),
            OnCall(_OWNERS, "basePath", _base_path),
            OnCall((*_OWNERS, UNTYPED), "route", _route),
            OnCall(_OWNERS, "on", _on),
            OnCall(_OWNERS, "openapi", _openapi),
        ),
        packages=("hono",),
    ),
)
