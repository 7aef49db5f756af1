"""Flask, Quart and Flask-RESTful: routes, blueprints and what runs before a request."""

from collections.abc import Iterator

from ..._application.code import Annotation, Call, Definition, Value
from ..._application.findings import (
    ANY_METHOD,
    HOLE,
    Guard,
    Guarding,
    Handler,
    Mount,
    Prefix,
    Route,
    Unread,
)
from ..._application.origins import UNTYPED
from ..._application.rules import Findings, Framework, OnAnnotation, OnCall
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
from .views import Decorator, decorators, guards, unwrapped, verb_methods

_PACKAGES = ("flask*", "quart*", "apiflask*")
_BLUEPRINTS = tuple(f"{each}Blueprint()" for each in _PACKAGES)
_APIS = ("flask_rest*.Api()", "flask_rest*.Namespace()", "flask_rest*.Api().namespace()")
_APPLICATIONS = ("flask*.Flask()", "quart*.Quart()", "apiflask*.APIFlask()")
# A function that is given the application seldom says so.
_ROUTERS = (*_APPLICATIONS, *_BLUEPRINTS, *_APIS, "flask_smorest.Api()", UNTYPED)


def _is_ours(call: Call) -> bool:
    return not is_untyped(call.receiver) or call.file.imports(*_PACKAGES)


def _answers(
    view: Definition | None, listed: Value, after_line: int = 0
) -> Iterator[tuple[str, Handler, tuple[Guard, ...]]]:
    """Each method that a function or a class answers, with its handler and its guards."""
    if view is None or view.kind != "class":
        handler = Handler((view.end,) if view else ())
        own = guards(decorators(view, after_line)) if view else ()
        yield from ((method, handler, own) for method in methods(listed) or ["GET"])
        return
    stated = (view.member(name).items for name in ("decorators", "method_decorators"))
    shared = guards(Decorator.of(each) for items in stated for each in reversed(items))
    allowed, by_verb = methods(listed or view.member("methods")), dict(verb_methods(view))
    for method in (ANY_METHOD in allowed and by_verb) or allowed or by_verb or ["GET"]:
        found = by_verb.get(method) or view.method("dispatch_request")
        if found or not by_verb:
            own = guards(decorators(found)) if found else ()
            yield method, Handler(((found or view).end,)), shared + own


def _placed(router: Value, call: Call) -> Findings:
    """What a router was made with: its prefix, and for an API the blueprint that it is on."""
    if router.is_a(*_BLUEPRINTS):
        yield Prefix(router.identity, paths(option(router, "url_prefix"))[0])
        yield needs_mount(router.identity, "flask", call.at)
    elif router.is_a("flask_rest*.Api()"):
        yield Prefix(router.identity, option(router, "prefix").text)
        if parent := option(router, 0, "app"):
            yield Mount(router.identity, parent.identity, "", call.at)
            yield from _placed(parent, call) if parent.is_a(*_BLUEPRINTS) else ()
    elif router.is_a(*_APIS) and (made := router.call):
        yield Prefix(router.identity, made["path"].text or made.argument(0, "name").text)
        if made.name == "namespace":
            yield Mount(router.identity, made.receiver.identity, "", call.at)
            yield from _placed(made.receiver, call)


def _decorated(route: Annotation) -> Findings:
    # A decorator above the route's wraps the function too late to guard it.
    return _routed(route, route.definition, route.at.line)


def _applied(route: Call) -> Findings:
    """`app.route("/")(view)`"""
    for call in route.after[:1]:
        yield from _routed(route, call[0].definition, 0) if call.callee.written_call else ()


def _routed(route: Call, view: Definition | None, after_line: int) -> Findings:
    rule, router = route.argument(0, "rule"), route.receiver
    if view is None or (is_untyped(router) and not paths(rule)[0].startswith("/")):
        return
    if not _is_ours(route):
        if route.name == "route":
            yield Unread("a route on an object of an unknown type", route.at)
        return
    if paths(rule) == [HOLE]:
        yield Unread("a route whose path is computed", route.at)
        return
    yield from _placed(router, route)
    yield from unread_methods(route["methods"], route.at)
    name = route["endpoint"].literal or view.name
    for method, handler, own in _answers(view, route["methods"], after_line):
        verb = method if route.name == "route" else route.name.upper()
        for path in paths(rule):
            yield Route(router.identity, verb, path, handler, route.at, own, name)


def _added(call: Call) -> Findings:
    is_resource = call.name == "add_resource"
    given = call[0] if is_resource else call.argument(2, "view_func")
    if not given or (is_untyped(call.receiver) and is_resource and not _is_ours(call)):
        return
    yield from _placed(call.receiver, call)
    yield from unread_methods(call["methods"], call.at)
    named = call["endpoint"] if is_resource else call.argument(1, "endpoint")
    for rule in call.arguments[1:] if is_resource else [call.argument(0, "rule")]:
        for view, spelt in with_paths(given, rule, route_paths):
            yield from _added_view(call, view, spelt, named.literal)


def _added_view(call: Call, given: Value, spelt: list[str], name: str) -> Findings:
    if spelt == [HOLE]:
        yield Unread("a route whose path is computed", call.at)
        return
    view, router = unwrapped(given), call.receiver.identity
    found = view.value.definition
    own_name = view.value.written or (found.name if found else "")
    name = name or (view.as_view[0].literal if view.as_view else own_name)
    for method, handler, own in _answers(found, call["methods"]):
        before, handler = guards(view.wrappers) + own, handler if found else call.handler(given)
        yield from (Route(router, method, path, handler, call.at, before, name) for path in spelt)


def _registered(call: Call) -> Findings:
    prefix, parent = call.argument(1, "url_prefix", "path"), call.receiver.identity
    yield from _placed(call.receiver, call)
    if not (blueprints := with_prefixes(call.argument(0, "blueprint"), prefix)):
        yield from unfollowed_mount("flask", call.at, has_prefix=bool(prefix))
    for each, given in blueprints:
        name = call["name"].literal or option(each, 0, "name").literal
        own = option(each, "url_prefix")  # Here the arguments of a factory are known.
        path = given if prefix else paths(own)[0]
        yield Mount(each.identity, parent, path, call.at, (), f"{name}.", bool(prefix or own))


def _initialized(call: Call) -> Findings:
    yield Mount(call.receiver.identity, call[0].identity, "", call.at)


def _before(hook: Annotation) -> Findings:
    if hook.definition and _is_ours(hook):
        yield Guarding(hook.receiver.identity, (hook.definition.value.guard,), hook.at)


def _before_by_call(call: Call) -> Findings:
    if call[0] and _is_ours(call):
        yield Guarding(call.receiver.identity, (call[0].guard,), call.at)


def _url_for(call: Call) -> Findings:
    for name in call.argument(0, "endpoint").texts:
        if name.startswith(".") and call.definition:  # It is in the view's own blueprint.
            routers = (each.receiver for each in call.definition.annotations)
            blueprint = next((each for each in routers if each.is_a(*_BLUEPRINTS)), None)
            name = (option(blueprint, 0, "name").literal if blueprint else "") + name
        yield links_to_route(call.source, name, call.at)


FRAMEWORKS = (
    Framework(
        "Flask, Quart, Flask-RESTful",
        "routes, guards",
        (
            OnAnnotation(_ROUTERS, ("route", "websocket", *VERBS), _decorated),
            OnCall((*_APPLICATIONS, *_BLUEPRINTS), VERBS, _applied),
            OnCall(_ROUTERS, "route", _applied),
            OnCall(_ROUTERS, ("add_url_rule", "add_resource"), _added, through_wrappers=True),
            OnCall(_ROUTERS, "register_blueprint", _registered),
            OnCall(_APIS, "add_namespace", _registered),
            OnCall(_APIS, "init_app", _initialized),
            OnAnnotation(_ROUTERS, "before_request", _before),
            OnCall(_ROUTERS, "before_request", _before_by_call),
            OnCall(_PACKAGES, "url_for", _url_for),
        ),
        packages=("flask", "quart"),
    ),
)
