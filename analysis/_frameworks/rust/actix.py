"""Actix Web: handlers' attributes, scopes, resources and middleware."""

from ..._application.code import Annotation, Call, Definition, Value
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
from ..._application.rules import Findings, Framework, OnAnnotation, OnCall
from .builders import calls_of, middleware, start_of
from .extractors import extractor_guards

_MACROS = ("actix_web", "actix_web_codegen")
_RESOURCES = ("actix_web*.resource()*", "actix_web*.Resource*")
_ROUTERS = (
    *_RESOURCES,
    *(f"actix_web*.{each}*" for each in ("App", "scope()", "Scope", "ServiceConfig()")),
)
_VERBS = ("get", "post", "put", "patch", "delete", "head", "options", "trace", "connect")
_BUILDING = (
    *("service", "route", "configure", "wrap", "wrap_fn", "app_data", "data", "data_factory"),
    *("guard", "name", "to", "default_service", "external_resource", *_VERBS),
)


def _router(value: Value) -> str:
    return start_of(value, _BUILDING).identity


def _as_router(handler: Definition) -> str:
    """A handler with an attribute is mounted as a router is."""
    return f"{handler.file.path}:{handler.key}"


def _attributed(annotation: Annotation) -> Findings:
    if (handler := annotation.definition) is None:
        return
    router, at = _as_router(handler), annotation.at
    wraps = (Guard(each.literal.partition("(")[0]) for each in annotation["wrap"].items)
    guards = (*wraps, *extractor_guards(handler.value))
    yield Mount(router, "", HOLE, at, is_fallback=True)
    for method in [each.literal for each in annotation["method"].items] or [annotation.name]:
        yield Route(router, method.upper(), annotation[0].text, Handler((handler.end,)), at, guards)


def _scope(call: Call) -> Findings:
    """A scope or a resource with a path is mounted on what `service` is given."""
    for prefix in (text for each in call[0].items for text in each.texts):
        yield Mount(call.result.identity, _with_prefix(call.result.identity), prefix, call.at)


def _with_prefix(router: str) -> str:
    return f"{router} with its prefix"


def _service(call: Call) -> Findings:
    for each in call[0].items:
        if each.is_function and each.definition:
            yield Mount(_as_router(each.definition), _router(call.receiver), "", call.at)
        elif each.is_a(*_ROUTERS):
            yield Mount(_with_prefix(_router(each)), _router(call.receiver), "", call.at)
        elif not each.is_a("*"):
            yield Unread("a service could not be followed", call.at)


def _configure(call: Call) -> Findings:
    yield Mount(call[0].parameter(0).identity, _router(call.receiver), "", call.at)


def _methods(steps: list[Call]) -> list[str]:
    """Those of `web::get()`, `.method(Method::GET)` and `.guard(guard::Get())`."""
    given = (name for each in steps if each.name in ("method", "guard") for name in each[0].names)
    words = [*(each.name for each in steps), *(each.rpartition(".")[2] for each in given)]
    return [verb.upper() for each in words if (verb := each.strip("()").lower()) in _VERBS]


def _route(call: Call) -> Findings:
    """`route(path, web::get().to(h))`, or on a resource `route(…)`, `to(h)` and `get(h)`."""
    steps = calls_of(call[-1]) if call.name == "route" else [call]
    path = call[0].text if len(call.arguments) > 1 else ""
    answer = next((each for each in reversed(steps) if each.name == "to"), call)
    wraps = [g for each in reversed(steps) if each.name == "wrap" for g in middleware(each[0])]
    guards, handler = (*wraps, *extractor_guards(answer[-1])), answer.handler(answer[-1])
    for method in _methods(steps) or [ANY_METHOD]:
        yield Route(_router(call.receiver), method, path, handler, call.at, guards)


def _wrap(call: Call) -> Findings:
    """The last middleware to be added is the first to run."""
    wraps = [each for each in (call, *call.after) if each.name == "wrap"]
    guards = tuple(guard for each in reversed(wraps) for guard in middleware(each[0]))
    yield Guarding(_router(call.receiver), guards, call.at)


FRAMEWORKS = (
    Framework(
        "Actix Web",
        "routes, guards",
        (
            OnAnnotation(_MACROS, (*_VERBS, "route"), _attributed),
            OnCall("actix_web.web", ("scope", "resource"), _scope),
            OnCall(("actix_web.Scope()", "actix_web.Resource()"), "new", _scope),
            OnCall(_ROUTERS, "service", _service),
            OnCall(_ROUTERS, "configure", _configure),
            OnCall(_ROUTERS, "route", _route),
            OnCall(_RESOURCES, ("to", *_VERBS), _route),
            OnCall(_ROUTERS, "wrap", _wrap),
        ),
    ),
)
