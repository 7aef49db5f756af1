"""Ktor's routing and its client."""

from ..._application.code import Call, Definition, File
from ..._application.findings import ANY_METHOD, HOLE, Guard, Mount, Request, Route, Unread
from ..._application.routes import joined
from ..._application.rules import Findings, Framework, OnCall, OnFile, Supplies
from ..._facts import expressions as ex
from ..._facts.builder import FactsBuilder
from ..._facts.model import CALLS
from ..._lowering.namespaces import EXTERNAL
from ..http import VERBS
from ..java.classes import given
from ..java.http_clients import under, verb_in

_SERVER = ("io.ktor.server.*", "io.ktor.routing*", "io.ktor.auth*", "io.ktor.websocket*")
_GROUPS = ("route", "authenticate", "rateLimit")
_HANDLERS = (*VERBS, "webSocket", "sse", "handle")
_ROUTE_TYPES = ("Route", "Routing")
_CLIENTS = ("io.ktor.client.HttpClient()", "io.ktor.server.testing*.client")
_MAX_NESTING = 10


def _open_routes(out: FactsBuilder, text: str, path: str) -> None:
    """In a routing block `this` is a `Route`, so the project's extensions of that can be called."""
    facts = out.facts
    for site in facts.sites:
        call = facts.expressions[site.expression]
        if site.kind != CALLS or not isinstance(call, ex.Call) or not call.arguments:
            continue
        block = facts.expressions[call.arguments[-1]]
        if site.name in ("routing", *_GROUPS) and isinstance(block, ex.Function):
            for each in _ROUTE_TYPES:
                out.open(facts.signatures[block.signature].scope, out.module(EXTERNAL + each))


def _extends_route(function: Definition | None) -> bool:
    return bool(function) and function.key.rpartition(".")[0].endswith(_ROUTE_TYPES)


def _router_of(function: Definition) -> str:
    return f"ktor:{function.end.path}:{function.key}"


def _routing(file: File) -> Findings:
    if not file.imports(*_SERVER):
        return
    for call in file.calls:
        if call.is_to(_SERVER, _HANDLERS):
            yield from _route(call)
        for target in filter(_extends_route, call.targets):
            router, prefix, guards = _place(call)
            yield Mount(_router_of(target), router, prefix, call.at, guards)


def _place(call: Call) -> tuple[str, str, tuple[Guard, ...]]:
    """The router, the prefix and the guards that the blocks around a call give it."""
    prefix, guards = "", ()
    for block in call.around:
        if block.name == "route":
            prefix = joined(_path(block), prefix)
        elif block.name == "authenticate":
            names = ", ".join(each.text for each in block.arguments if not each.is_function)
            guards = (Guard(f"authenticate({names})" if names else "authenticate"), *guards)
    function = call.definition
    return _router_of(function) if function and _extends_route(function) else "", prefix, guards


def _path(call: Call) -> str:
    """The path that a call is given, or that of its type-safe resource."""
    if call.type_arguments and call.name != "route" and not call[0].is_a("String()"):
        return _resource_path(call.type_arguments[0].definition)
    path = call.argument("path", 0)
    return "" if path.is_function else path.text


def _resource_path(cls: Definition | None) -> str:
    """A nested resource has the path of the one that it takes as its parent."""
    parts: list[str] = []
    while cls and len(parts) < _MAX_NESTING:
        if not (marks := cls.annotated("io.ktor.*", ("Resource", "Location"))):
            break
        parts.insert(0, given(marks[0], "path").text)
        cls = cls.member("parent").definition or cls.parent
    return joined(*parts)


def _route(call: Call) -> Findings:
    around = call.around
    is_routing = _extends_route(call.definition) or any(
        each.name in ("routing", "install", *_GROUPS) for each in around
    )
    # Inside a handler, these names are those of other things.
    is_in_handler = any(each.name in _HANDLERS for each in around)
    if not (is_routing and call[-1].is_function) or is_in_handler:
        return
    router, prefix, guards = _place(call)
    verb = call.name.upper() if call.name in VERBS else "GET"
    if call.name == "handle":
        stated = (verb_in(each.argument("method", 1)) for each in around if each.name == "route")
        verb = next(filter(None, stated), ANY_METHOD)
    path = joined(prefix, _path(call))
    yield Route(router, verb, path, call.handler(call[-1]), call.at, guards)
    if HOLE in path:
        yield Unread("part of the path of a route is not known", call.at)


def _request(call: Call) -> Findings:
    is_test = any(each.name == "testApplication" for each in call.around)
    if not (is_test and call.receiver.written == "client") and not call.is_to(_CLIENTS, VERBS):
        return
    url = call.argument("urlString", 0)
    if url.is_function:
        url = next((each[0] for each in call.inside if each.name == "url"), url)
    for each in url.texts:
        yield Request(call.source, call.name.upper(), each if is_test else under("", each), call.at)


def _uses_client(file: File) -> bool:
    return file.imports("io.ktor.client.*")


FRAMEWORKS = (
    Framework(
        "Ktor",
        "routes, guards, requests",
        (
            Supplies(("io.ktor.",), _open_routes),
            OnFile(r"\.kt$", _routing),
            OnCall(("*", "?*"), VERBS, _request, through_wrappers=True, only_in=_uses_client),
        ),
    ),
)
