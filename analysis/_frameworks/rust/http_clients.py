"""Rust's HTTP clients: reqwest, and the requests that tests of Axum and Actix build."""

from ..._application.code import Call, Value
from ..._application.findings import Request
from ..._application.rules import Findings, Framework, OnCall

_REQWEST = (
    *("reqwest", "reqwest.blocking"),
    *(f"reqwest*.{each}()" for each in ("Client", "Client().new", "Client().default", "build")),
    "reqwest*.ClientWithMiddleware()",
)
_BUILDERS = ("http.Request*", "axum*.Request*", "hyper.Request*", "actix_web.test.TestRequest*")
_VERBS = ("get", "post", "put", "patch", "delete", "head")


def _method_in(value: Value) -> str:
    """`GET`, for both `"GET"` and `Method::GET`. It is empty if it is not known."""
    words = (value.literal, *(name.rpartition(".")[2] for name in value.names))
    return next((each for each in words if each.lower() in _VERBS), "")


def _send(call: Call) -> Findings:
    method = _method_in(call[0]) if call.name == "request" else call.name.upper()
    return (Request(call.source, method, url, call.at) for url in call[-1].texts)


def _uri(call: Call) -> Findings:
    steps = (*call.before, *call.after)
    given = (_method_in(each[0]) for each in steps if each.name == "method")
    named = (each.name.upper() for each in steps if each.name in _VERBS)
    method = next(given, next(named, "GET"))
    return (Request(call.source, method, url, call.at) for url in call[0].texts)


FRAMEWORKS = (
    Framework(
        "reqwest, http",
        "requests",
        (
            OnCall(_REQWEST, (*_VERBS, "request"), _send, through_wrappers=True),
            OnCall(("http.Request()", "axum*.Request()"), _VERBS, _send, through_wrappers=True),
            OnCall(_BUILDERS, "uri", _uri, through_wrappers=True),
        ),
    ),
)
