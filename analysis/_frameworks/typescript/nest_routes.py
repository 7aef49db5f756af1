"""NestJS's routes: controllers, with the prefix, versions and guards of their application."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..._application.code import Annotation, Call, Definition, Value
from ..._application.findings import ANY_METHOD, HOLE, Guard, Handler, Mount, Prefix, Route, Unread
from ..._application.routes import joined
from ..._application.rules import Findings, Framework, OnAnnotation, OnCall
from ..._describe.purpose import Purpose, purpose_of
from ..http import VERBS
from .nest_modules import COMMON, Modules, modules_of
from .values import first_entry, path, paths

_METHODS = {each.capitalize(): each.upper() for each in VERBS} | {"All": ANY_METHOD, "Sse": "GET"}
_PREFIXED = "nest:prefixed"
"""A router that exists if some application puts anything before its controllers' paths."""
_SETTERS = ("enableVersioning", "setGlobalPrefix", "useGlobalGuards")


@dataclass(frozen=True)
class _Action:
    """One route of a controller. Each is its own router, since each may have its own versions."""

    router: str
    method: str
    path: str
    handler: Definition
    versions: Value


def _decorators(definition: Definition, *names: str) -> Iterator[Call]:
    """Its decorators of some names, also inside one that the project makes of several."""
    for each in definition.annotations:
        whole = each.result.call if each.callee.definition else each
        is_composite = whole and whole.is_to(COMMON, "applyDecorators")
        parts = [part.call for part in whole.arguments] if whole and is_composite else [whole]
        yield from (part for part in parts if part and part.is_to(COMMON, names))


def _actions(controller: Definition) -> Iterator[_Action]:
    if (declared := next(_decorators(controller, "Controller"), None)) is None:
        return
    options = declared[0]
    prefixes = paths(options["path"] if options.entries else options) or [""]
    methods = {m.name: m for cls in reversed(controller.lineage) for m in cls.children}
    for handler in methods.values():
        versions = next((each[0] for each in _decorators(handler, "Version")), options["version"])
        for route in _decorators(handler, *_METHODS):
            method = _METHODS[route.name]
            for full in (joined(a, b) for a in prefixes for b in paths(route[0]) or [""]):
                router = f"nest:{controller.end.path}:{controller.key}.{handler.name}:{full}"
                yield _Action(router, method, full.strip("/"), handler, versions)


def _guard(value: Value, method: str = "canActivate") -> Guard:
    cls = value.definition
    found = cls.method(method) if cls and cls.kind == "class" else None
    return Guard(cls.name, found.end) if cls and found else value.guard


def _guards(definition: Definition) -> list[Guard]:
    return [
        _guard(each) for call in _decorators(definition, "UseGuards") for each in call.arguments
    ]


def _controller(annotation: Annotation) -> Findings:
    if (controller := annotation.definition) is None:
        return
    shared = [each for cls in reversed(controller.lineage) for each in _guards(cls)]
    for action in _actions(controller):
        handler = action.handler
        at = handler.at if handler.end.path == annotation.at.path else annotation.at
        guards = (*shared, *_guards(handler))
        yield Route(action.router, action.method, action.path, Handler((handler.end,)), at, guards)
        # If no module is seen to list the controller, its path must not look complete.
        yield Mount(action.router, _PREFIXED, HOLE, at, is_fallback=True, is_tentative=True)


def _application(call: Call) -> Findings:
    """Mounts each route of each controller that the root module brings in."""
    if purpose_of(call.at.path) is Purpose.TEST:
        return
    modules, setters = modules_of(call[0]), _setters(call)
    prefixing, versioning = setters.get("setGlobalPrefix"), setters.get("enableVersioning")
    prefix = _setting(prefixing[0], modules) if prefixing else ""
    if HOLE in prefix:
        yield Unread("the global prefix of a NestJS application is not known", call.at)
    if prefixing or versioning or modules.paths:
        yield Prefix(_PREFIXED, "")
    guards, middleware = _global_guards(modules, setters), list(_middleware(modules))
    for controller, module in modules.controllers.items():
        for action in _actions(controller):
            inner = joined(modules.paths.get(module, ""), action.path).strip("/")
            excluded = prefixing[1]["exclude"].items if prefixing else []
            own = "" if _is_among(excluded, controller, action.method, inner) else prefix
            before = [
                guard
                for applied, routes, but in middleware
                for guard in applied
                if _is_among(routes, controller, action.method, inner, or_below=True)
                and not _is_among(but, controller, action.method, inner)
            ]
            for version in _versions(versioning, action.versions):
                full = joined(own, version, modules.paths.get(module, "")).rstrip("/")
                yield Mount(action.router, "", full, call.at, (*before, *guards))


def _setters(creation: Call) -> dict[str, Call]:
    """The calls that configure an application, beside its creation or one call away."""
    beside = creation.definition.calls if creation.definition else creation.file.calls
    called = (each for call in beside for target in call.targets for each in target.calls)
    named = (each for each in (*called, *beside) if each.callee.written in _SETTERS)
    return {each.callee.written: each for each in named}


def _setting(value: Value, modules: Modules) -> str:
    """A text, or the default of the setting that `ConfigService` is asked for."""
    asking = value.call
    if asking and asking.callee.written in ("get", "getOrThrow") and asking[0].literal:
        first, *rest = names = asking[0].literal.split(".")
        record, names = (first, rest) if first in modules.settings else ("", names)
        found = modules.settings.get(record, value[""])
        for name in names:
            found = found[name]
        options = (path(each) for each in (found, asking[1], value))
        return next((each for each in options if each and HOLE not in each), HOLE)
    return path(value)


def _versions(versioning: Call | None, own: Value) -> list[str]:
    """The parts that versions add to a path, if they are in the URI."""
    if versioning is None or versioning[0]["type"].is_a("*.HEADER", "*.MEDIA_TYPE", "*.CUSTOM"):
        return [""]
    options = versioning[0]
    mark = "" if options["prefix"].literal == "false" else options["prefix"].text or "v"
    listed = (own or options["defaultVersion"]).items
    return ["" if each.is_a("*.VERSION_NEUTRAL") else mark + path(each) for each in listed] or [""]


def _global_guards(modules: Modules, setters: dict[str, Call]) -> list[Guard]:
    provided = (each for each in modules.providers if each["provide"].is_a("*.APP_GUARD"))
    values = [first_entry(each, "useClass", "useExisting", "useFactory") for each in provided]
    values += setters["useGlobalGuards"].arguments if "useGlobalGuards" in setters else []
    return [_guard(each) for each in values]


def _middleware(modules: Modules) -> Iterator[tuple[list[Guard], list[Value], list[Value]]]:
    """What each `consumer.apply()` applies, to which routes, and except for which."""
    for configure in filter(None, (each.method("configure") for each in modules.classes)):
        for call in (each for each in configure.calls if each.is_to(COMMON, "forRoutes")):
            earlier = {each.callee.written: each.arguments for each in reversed(call.before)}
            applied = [_guard(each, "use") for each in earlier.get("apply", ())]
            yield applied, call.arguments, earlier.get("exclude", [])


def _is_among(
    listed: list[Value], controller: Definition, method: str, route: str, or_below: bool = False
) -> bool:
    """Whether a route is one of some controllers, paths and records of a path and a method."""
    for each in listed:
        pattern = path(each["path"] or each).strip("/")
        start = min(pattern.partition(mark)[0] for mark in "*({").rstrip("/")
        is_open = start != pattern or (or_below and not each["method"])
        fits = route == start or (is_open and route.startswith(f"{start}/".lstrip("/")))
        is_for_method = not each["method"] or each["method"].is_a("*.ALL", f"*.{method}")
        if each.definition == controller or (fits and is_for_method):
            return True
    return False


FRAMEWORKS = (
    Framework(
        "NestJS",
        "routes, guards, middleware",
        (
            OnAnnotation(COMMON, "Controller", _controller),
            OnCall("@nestjs/core.NestFactory", "create", _application),
        ),
    ),
)
