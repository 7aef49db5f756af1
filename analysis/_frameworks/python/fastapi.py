"""FastAPI and Starlette: routes, routers and dependencies."""

from collections.abc import Iterable, Iterator

from ..._application.code import Annotation, Call, Definition, Value
from ..._application.findings import (
    HOLE,
    Guard,
    Guarding,
    Handler,
    Mount,
    Prefix,
    Relation,
    Route,
    Unread,
)
from ..._application.origins import UNTYPED
from ..._application.routes import joined
from ..._application.rules import Findings, Framework, OnAnnotation, OnCall
from ..._facts import expressions as ex
from ..keys import links_to_route
from ..mounts import needs_mount, unfollowed_mount
from .values import (
    VERBS,
    is_untyped,
    methods,
    option,
    paths,
    route_paths,
    unread_methods,
    with_paths,
    with_prefixes,
)
from .views import decorators, guards, verb_methods

_PACKAGES = ("fastapi*", "starlette*")
_ROUTERS = (
    "fastapi*.FastAPI()", "fastapi*.APIRouter()", "starlette*.Starlette()", "starlette*.Router()",
)  # fmt: skip
_DECORATORS = (*VERBS, "api_route", "route", "websocket", "websocket_route")
_ADDERS = ("add_api_route", "add_route", "add_api_websocket_route", "add_websocket_route")
_MARKERS = ("fastapi*.Depends()", "fastapi*.Security()")


class _Dependencies:
    """Gathers what runs before a handler, in order, and who depends on what."""

    def __init__(self) -> None:
        self.guards: list[Guard] = []
        self.relations: list[Relation] = []
        self._seen: set[Definition] = set()

    def add_listed(self, listed: Value) -> None:
        for marker in _markers(listed.items):
            self._add(marker.argument(0, "dependency"), None)

    def add_parameters(self, function: Definition) -> None:
        if function in self._seen:
            return
        self._seen.add(function)
        stated = [each for each in function.all_annotations if each.parameter]
        for name, type_ in function.parameters.items():
            written = [each.result for each in stated if each.parameter == name]
            for marker in _markers(written or _aliased(function, name)):
                # `Depends()` makes an instance of the parameter's own type.
                given = marker.argument(0, "dependency")
                cls = None if given else type_.definition
                self._add(cls.value if cls else given, function)

    def _add(self, dependency: Value, user: Definition | None) -> None:
        if not dependency:
            return
        found = dependency.definition
        if found and found.kind == "class":
            found = found.method("__call__" if dependency.call else "__init__") or found
        if found:
            self.add_parameters(found)
        guard = dependency.guard
        self.guards.append(guard)
        for end in dict.fromkeys(filter(None, (guard.end, found and found.end))):
            if user:
                self.relations.append(Relation("depends_on", user.end, end, user.at))


def _markers(values: Iterable[Value]) -> Iterator[Call]:
    return (each.call for each in values if each.call and each.is_a(*_MARKERS))


def _aliased(function: Definition, parameter: str) -> list[Value]:
    """What `Annotated` adds in the alias that is a parameter's type. It is the alias's value."""
    file, facts = function.file, function.file.facts
    listed = facts.signatures[function.fact.signatures[-1]].parameters
    written = facts.expressions[next(each.type for each in listed if each.name == parameter)]
    match facts.expressions[written.type] if isinstance(written, ex.Instance) else None:
        case ex.Name(name, scope):
            return file.look_up(name, scope).items
        case ex.Member(module, name):
            return file.value(module).member(name).items
    return []


def _router(call: Call) -> Value:
    """The router that a call is on. A factory may also give it from a cache, which has no type."""
    return next((each for each in call.receiver.options if not is_untyped(each)), call.receiver)


def _placed(call: Call) -> Findings:
    """What a router was made with. It may be of a subclass, whose making no rule sees."""
    router = _router(call)
    if router.is_a(*_ROUTERS) and router.call:
        before = _Dependencies()
        before.add_listed(option(router, "dependencies"))
        yield from before.relations
        yield Prefix(router.identity, paths(option(router, "prefix"))[0])
        yield Guarding(router.identity, tuple(before.guards), call.at)


def _given_routes(call: Call, router: str, views: Value, passing: Call) -> Findings:
    """The routes of a view that is an argument, of this call or of the one after it."""
    for view, spelt in with_paths(views, call.argument(0, "path"), route_paths):
        yield from _routes(call, router, spelt, view.definition, passing.handler(view))


def _routes(
    call: Call, router: str, spelt: list[str], view: Definition | None, handler: Handler
) -> Findings:
    is_decorator = isinstance(call, Annotation)
    if spelt == [HOLE]:
        yield Unread("a route whose path is computed", call.at)
        return
    before = _Dependencies()
    before.add_listed(call["dependencies"])
    if "websocket" in call.name.lower():
        answers = {"WEBSOCKET": handler}
    elif view and view.kind == "class":
        answers = {verb: Handler((method.end,)) for verb, method in verb_methods(view)}
    else:
        verbs = [call.name.upper()] if call.name in VERBS else methods(call["methods"])
        yield from unread_methods(call["methods"], call.at)
        answers = dict.fromkeys(verbs or ["GET"], handler)
    if view:
        before.add_parameters(view)
        before.guards += guards(decorators(view, call.at.line if is_decorator else 0))
    yield from before.relations
    name = call["name"].literal or (view.name if view else "")
    for method, answer in answers.items():
        for each in spelt:
            yield Route(router, method, each, answer, call.at, tuple(before.guards), name)


def _is_ours(call: Call) -> bool:
    """Whether a call is on a router, which a function that is given one seldom says."""
    return not is_untyped(call.receiver) or (
        call.file.imports(*_PACKAGES) and paths(call.argument(0, "path"))[0].startswith("/")
    )


def _decorated(route: Annotation) -> Findings:
    if _is_ours(route):
        yield from _placed(route)
        router, spelt = _router(route).identity, paths(route.argument(0, "path"))
        yield from _routes(route, router, spelt, route.definition, Handler((route.source,)))


def _applied(route: Call) -> Findings:
    """`router.get("/")(view)`"""
    for call in route.after[:1]:
        if call.callee.written_call:
            yield from _placed(route)
            yield from _given_routes(route, _router(route).identity, call[0], call)


def _added(call: Call) -> Findings:
    is_override = call.definition and call.definition.name == call.name
    if _is_ours(call) and not is_override:
        view = call.argument(1, "endpoint", "route")
        yield from _placed(call)
        yield from _given_routes(call, _router(call).identity, view, call)


def _listed_route(call: Call) -> Findings:
    return _given_routes(call, call.result.identity, call.argument(1, "endpoint"), call)


def _listing(call: Call) -> Findings:
    """An application, a router or a mount that is made with its routes."""
    is_mount, parent = call.name == "Mount", call.result.identity
    if call.name == "APIRouter":
        yield needs_mount(parent, "fastapi", call.at)
    listed = call["routes"] or call.argument(*((1, "app") if is_mount else (0,)))
    prefix = call.argument(0, "path").text if is_mount else ""
    namespace = f"{name}:" if (name := call["name"].literal) else ""
    for each in listed.items:
        yield Mount(each.identity, parent, prefix, call.at, (), namespace)


def _included(call: Call) -> Findings:
    before, parent = _Dependencies(), _router(call).identity
    before.add_listed(call["dependencies"])
    yield from before.relations
    yield from _placed(call)
    routers = with_prefixes(call.argument(0, "router"), call["prefix"])
    if not routers and not is_untyped(call.receiver):
        yield from unfollowed_mount("fastapi", call.at, has_prefix=bool(call["prefix"]))
    for router, prefix in routers:
        if not router.is_a(*_ROUTERS):
            yield Unread("a router that a library makes", call.at)
        own = option(router, "prefix")  # Here the arguments of a factory are known.
        whole = joined(prefix, paths(own)[0])
        yield Mount(router.identity, parent, whole, call.at, tuple(before.guards), "", bool(own))


def _mounted(call: Call) -> Findings:
    mounted, parent = call.argument(1, "app"), _router(call).identity
    for app, prefix in with_prefixes(mounted, call.argument(0, "path")) if _is_ours(call) else ():
        yield Mount(app.identity, parent, prefix, call.at, is_fallback=HOLE in prefix)


def _middleware(hook: Annotation) -> Findings:
    if hook.definition:
        yield Guarding(_router(hook).identity, (hook.definition.value.guard,), hook.at)


def _added_middleware(call: Call) -> Findings:
    if call[0].definition:
        yield Guarding(_router(call).identity, (call[0].guard,), call.at)


def _url_for(call: Call) -> Findings:
    yield links_to_route(call.source, call[0].text, call.at)


FRAMEWORKS = (
    Framework(
        "FastAPI, Starlette",
        "routes, guards, dependencies",
        (
            OnAnnotation((*_ROUTERS, UNTYPED), _DECORATORS, _decorated),
            OnCall((*_ROUTERS, UNTYPED), _ADDERS, _added, through_wrappers=True),
            OnCall(_ROUTERS, _DECORATORS, _applied),
            OnCall((*_ROUTERS, UNTYPED), "include_router", _included),
            OnCall((*_ROUTERS, UNTYPED), "mount", _mounted),
            OnCall(_PACKAGES, ("Route", "APIRoute", "WebSocketRoute"), _listed_route),
            OnCall(_PACKAGES, ("Starlette", "FastAPI", "Router", "APIRouter", "Mount"), _listing),
            OnAnnotation(_ROUTERS, "middleware", _middleware),
            OnCall(_ROUTERS, "add_middleware", _added_middleware),
            OnCall(_PACKAGES, ("url_for", "url_path_for"), _url_for),
        ),
        packages=("fastapi", "starlette"),
    ),
)
