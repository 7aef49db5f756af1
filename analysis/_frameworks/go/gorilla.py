"""gorilla/mux, where a route is a chain of matchers in any order."""

from itertools import takewhile

from ..._application.code import Call, Value
from ..._application.findings import Mount
from ..._application.rules import Findings, Framework, OnCall
from .handlers import GORILLA
from .routing import group, is_for_caller, method_in, routes, use, use_for_caller
from .tables import rows_of

_ANYTHING = f"{GORILLA}.*"
_SETTINGS = ("StrictSlash", "SkipClean", "UseEncodedPath")
_PATHS = ("Handle", "HandleFunc", "Path", "PathPrefix")
_HANDLERS = ("Handle", "HandleFunc", "Handler", "HandlerFunc")
_MATCHERS = (
    *_PATHS,
    *_HANDLERS,
    *("Methods", "Name", "NewRoute", "Host", "Schemes", "Queries"),
    *("Headers", "HeadersRegexp", "MatcherFunc"),
)


def _chain(call: Call) -> tuple[Value, list[Call]]:
    """A call's router, and the matchers from there to the call itself."""
    earlier = takewhile(lambda each: each.is_to(_ANYTHING, _MATCHERS), call.before)
    matchers = [*reversed(list(earlier)), call]
    return matchers[0].receiver, matchers


def _methods(matchers: list[Call]) -> list[Value]:
    listed = (each for call in matchers if call.name == "Methods" for each in call.arguments)
    return [method for each in listed for method in each.items]


def _route(call: Call) -> Findings:
    router, matchers = _chain(call)
    matchers += call.after
    paths = [each[0] for each in matchers if each.name in _PATHS]
    methods = _methods(matchers)
    if not methods and (made := router.call) and made.name == "Subrouter":
        methods = _methods(_chain(made)[1])
    for row in rows_of(paths[-1] if paths else call[-1]):
        pieces = [row.fill(each) for each in paths]
        if not any(is_for_caller(call, each) for each in pieces):
            verbs = [method_in(one) for each in methods for one in row.fill(each).items] or [""]
            path = "".join(each.text for each in pieces)
            yield from routes(call, router, verbs, path, call[-1], row=row)


def _subrouter(call: Call) -> Findings:
    router, matchers = _chain(call)
    prefix = "".join(each[0].text for each in matchers if each.name in _PATHS)
    return group(call, call.result, router, prefix)


def _setting(call: Call) -> Findings:
    """These return the router that they are called on."""
    yield Mount(call.result.identity, call.receiver.identity, "", call.at, is_alias=True)


FRAMEWORKS = (
    Framework(
        "gorilla/mux",
        "routes, guards",
        (
            OnCall(_ANYTHING, _HANDLERS, _route, through_wrappers=True),
            OnCall(_ANYTHING, "Subrouter", _subrouter, through_wrappers=True),
            OnCall(_ANYTHING, _SETTINGS, _setting),
            OnCall(_ANYTHING, "Use", use),
            OnCall(_ANYTHING, "Use", use_for_caller, through_wrappers=True),
        ),
    ),
)
