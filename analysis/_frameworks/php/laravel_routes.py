"""Laravel's routes and resources, and the URLs that are made from their names."""

from dataclasses import replace
from itertools import product

from ..._application.code import Call, Definition, Value
from ..._application.findings import ANY_METHOD, HOLE, Guard, Handler, Route, Unread, key
from ..._application.routes import joined
from ..._application.rules import Findings, Framework, OnCall
from ..inflection import singular
from ..keys import links_to_route
from . import laravel_groups, laravel_guards
from .laravel_groups import (
    ROUTERS,
    Attributes,
    attributes_around,
    attributes_at,
    is_on_router,
    is_to_read,
    router_of,
)
from .loops import turns
from .names import class_named, facade, lower

_METHODS = {
    **{verb: verb.upper() for verb in lower("get post put patch delete options")},
    **dict.fromkeys(lower("any redirect permanentRedirect"), ANY_METHOD),
    **dict.fromkeys(lower("view inertia livewire"), "GET"),
}
# Each action's methods, whether it is on one member, and the end of its path.
_ACTIONS = {
    "index": (("GET",), False, ""),
    "create": (("GET",), False, "create"),
    "store": (("POST",), False, ""),
    "show": (("GET",), True, ""),
    "edit": (("GET",), True, "edit"),
    "update": (("PUT", "PATCH"), True, ""),
    "destroy": (("DELETE",), True, ""),
}
_RESOURCES = lower("resource apiResource singleton apiSingleton")
_URL_MAKERS = (
    *facade("URL"),
    *facade("Redirect"),
    "redirect()",
    "url()",
    "Illuminate.Routing.*()",
)

Action = tuple[Handler, tuple[Guard, ...]]
"""A handler, with the guards that its controller and its parameters give it."""


def _routes(
    call: Call, methods: tuple[str, ...], path: str, action: Action, attributes: Attributes
) -> Findings:
    handler, own = action
    guards = replace(attributes, added=attributes.added + own).guards
    for prefix, method in product(attributes.prefixes, methods):
        full_path = joined(prefix, path.strip("/"))
        yield Route(router_of(call), method, full_path, handler, call.at, guards, attributes.name)


def _controller(call: Call, named: Value | str, attributes: Attributes) -> Definition | None:
    if isinstance(named, Value) and not named.literal:
        return named.definition
    name = named if isinstance(named, str) else named.literal
    relative = f"{attributes.namespace}\\{name}".lstrip("\\")
    if name.startswith("\\"):
        return class_named(call.file, name)
    roots = laravel_groups.root_namespaces(call.file)
    return next(filter(None, (class_named(call.file, f"{r}\\{relative}") for r in roots)), None)


def _method_of(controller: Definition | None, name: str) -> Action:
    if controller and (method := controller.method(name.lower())):
        return Handler((method.end,)), tuple(laravel_guards.action_guards(controller, method))
    # A class that has no `__invoke` in the project is a page's component, as with Livewire.
    return Handler((controller.end,) if controller and name == "__invoke" else ()), ()


def _action(call: Call, given: Value, attributes: Attributes) -> Action:
    if call.name == "view":
        return Handler((key("template", given.literal.replace("/", ".")),)), ()
    if call.name in ("inertia", "redirect", "permanentredirect"):
        return Handler(), ()
    unnamed = [item for name, item in given.pairs if not name]
    if len(unnamed) == 2:
        return _method_of(_controller(call, unnamed[0], attributes), unnamed[1].literal)
    given = given["uses"] or next(iter(unnamed), given)
    if given.is_function:
        return call.handler(given), ()
    cls, _, method = given.literal.partition("@")
    if attributes.controller and cls and not method:
        return _method_of(_controller(call, attributes.controller, attributes), cls)
    if given.parts and (tail := given.text).startswith(f"{HOLE}@"):  # `A::class . '@b'`
        return _method_of(given.parts[0].definition, tail[2:])
    return _method_of(_controller(call, cls or given, attributes), method or "__invoke")


def _route(call: Call) -> Findings:
    if not (is_on_router(call) and is_to_read(call)):
        return
    first = int(call.name == "match")
    verbs = [each.literal for each in call[0].items] if first else [_METHODS[call.name]]
    methods = tuple(each.upper() or ANY_METHOD for each in verbs)
    given, outer = call.argument(first + 1, "action"), attributes_around(call)
    chain = [*reversed(call.before), *call.after]
    own = replace(outer, prefixes=("",)).with_array(given).with_calls(chain)
    # A route's own prefix goes before those of its groups.
    prefixes = tuple(joined(mine, theirs) for mine in own.prefixes for theirs in outer.prefixes)
    attributes = replace(own, prefixes=prefixes, name="" if own.name == outer.name else own.name)
    for path, action in turns(call.argument(first, "uri"), given):
        if path == HOLE:
            yield Unread("a route's path could not be read", call.at)
        else:
            handler = _action(call, action, attributes)
            yield from _routes(call, methods, path, handler, attributes)


def _fallback(call: Call) -> Findings:
    if is_on_router(call):
        attributes = replace(attributes_at(call), name="")
        action = _action(call, call[0], attributes)
        yield from _routes(call, ("GET",), "{fallbackPlaceholder}", action, attributes)


class _Resource:
    """One resource, with the options of its array and of the calls after it."""

    def __init__(self, call: Call, name: str, options: Value) -> None:
        self._call = call
        self._prefix, _, self._name = name.strip("/").rpartition("/")
        self._is_single = "singleton" in call.name
        self._options = {option: [value] for option, value in options.entries.items()}
        self._options |= {each.name: each.arguments for each in call.after}
        self._is_shallow = "shallow" in self._options

    def routes(self, named: Value) -> Findings:
        # Laravel ignores a prefix in a resource's own chain.
        call = self._call
        outer = attributes_around(call).with_calls(e for e in call.before if e.name != "prefix")
        outer = outer.given("middleware", self._listed("middleware"))
        outer = outer.given("withoutmiddleware", self._listed("withoutmiddleware"))
        controller = _controller(call, named, outer)
        for action in self._actions():
            methods, is_member, ending = _ACTIONS[action]
            attributes = replace(outer, name=outer.name + self._route_name(action, is_member))
            for each in call.after:
                if each.name.endswith("middlewarefor") and action in _words(each[0].items):
                    attributes = attributes.given(each.name.removesuffix("for"), each[1].items)
            path = joined(self._prefix, self._path(is_member), ending)
            yield from _routes(call, methods, path, _method_of(controller, action), attributes)

    def _listed(self, option: str) -> list[Value]:
        return [item for each in self._options.get(option, ()) for item in each.items]

    def _actions(self) -> list[str]:
        left_out = set(_words(self._listed("except")))
        if self._call.name.startswith("api"):
            left_out |= {"create", "edit"}
        if self._is_single:
            left_out.add("index")
            if "creatable" not in self._options:
                left_out |= {"create", "store"}
                left_out |= set() if "destroyable" in self._options else {"destroy"}
        if only := _words(self._listed("only")):  # It takes the place of an API's own list.
            left_out -= {"create", "edit"} - set(_words(self._listed("except")))
        return [each for each in _ACTIONS if each not in left_out and each in (only or _ACTIONS)]

    def _segments(self, is_member: bool) -> list[str]:
        segments = self._name.split(".")
        return segments[-1:] if self._is_shallow and is_member else segments

    def _path(self, is_member: bool) -> str:
        parts = [p for s in self._segments(is_member) for p in (s, f"{{{self._parameter(s)}}}")]
        return "/".join(parts if is_member and not self._is_single else parts[:-1])

    def _parameter(self, segment: str) -> str:
        return (self._renamed("parameter", segment) or singular(segment)).replace("-", "_")

    def _route_name(self, action: str, is_member: bool) -> str:
        base = "".join(_words(self._options.get("names", []))) or ".".join(
            self._segments(is_member)
        )
        outer = "".join(f"{each}." for each in _words(self._listed("as")))
        return self._renamed("name", action) or f"{outer}{base}.{action}"

    def _renamed(self, option: str, old: str) -> str:
        """What `names([old => new])` or `name(old, new)` says, and likewise for parameters."""
        calls = (each for each in self._call.after if each.name == option)
        found = [each[1] for each in calls if each[0].literal == old]
        found += [each[old] for each in self._options.get(f"{option}s", ())]
        return found[0].literal if found else ""


def _words(values: list[Value]) -> list[str]:
    return [word for each in values if (word := each.literal)]


def _resource(call: Call) -> Findings:
    if not (is_on_router(call) and is_to_read(call)):
        return
    if call.name in _RESOURCES:
        named, options = turns(call.argument(0, "name"), call.argument(1, "controller")), call[2]
    else:
        named, options = ((name.text, item) for name, item in call[0].pairs), call[1]
    for name, controller in named:
        if HOLE in name:
            yield Unread("a resource's name could not be read", call.at)
        else:
            yield from _Resource(call, name, options).routes(controller)


def _from_package(call: Call) -> Findings:
    yield Unread("routes that a package adds are not listed", call.at)


def _link(call: Call) -> Findings:
    for name in call.argument(0, "name").texts:
        if HOLE not in name:
            yield links_to_route(call.source, name, call.at)


FRAMEWORKS = (
    Framework(
        "Laravel",
        "routes, resources, middleware, form requests, route names",
        (
            OnCall(ROUTERS, (*_METHODS, "match"), _route, through_wrappers=True),
            OnCall(ROUTERS, "fallback", _fallback),
            OnCall(
                ROUTERS,
                (*_RESOURCES, *(f"{each}s" for each in _RESOURCES)),
                _resource,
                through_wrappers=True,
            ),
            OnCall((*facade("Auth"), *facade("Broadcast")), "routes", _from_package),
            OnCall("", ("route", "to_route"), _link, through_wrappers=True),
            OnCall(_URL_MAKERS, lower("route signedRoute temporarySignedRoute"), _link),
            *laravel_groups.RULES,
            *laravel_guards.RULES,
        ),
    ),
)
