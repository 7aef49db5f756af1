"""Laravel's route groups, and how files and functions of routes are loaded inside them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from itertools import islice, product

from ..._application.code import Call, Definition, File, Value
from ..._application.findings import Guard, Handler, Mount, Route, Unread, key
from ..._application.routes import MAX_PLACES, joined
from ..._application.rules import EVERY_NAME, Findings, OnCall, OnFile
from .laravel_guards import middleware
from .loops import turns
from .names import facade, files_named, listed, lower

_TYPED_ROUTERS = (
    *facade("Route"),
    "Illuminate.Routing.Router()",
    "Illuminate.Contracts.Routing.Registrar()",
    "Laravel.Lumen.Routing.Router()",
)
_CHAINS = (*_TYPED_ROUTERS, *(f"{each}.*()" for each in _TYPED_ROUTERS))
ROUTERS = (*_CHAINS, "$router", "?")
"""What may be a router. `is_on_router` says whether it is."""

_ATTRIBUTES = lower(
    "as can controller domain middleware missing name namespace prefix scopeBindings where"
    " whereAlpha whereAlphaNumeric whereIn whereNumber whereUlid whereUuid withoutMiddleware"
    " withoutScopedBindings"
)
_PROVIDERS = ("/Providers/RouteServiceProvider.php", "/app/Providers/RouteServiceProvider.php")


@dataclass(frozen=True)
class Attributes:
    """What a route has from the groups around it, and from the calls of its own chain."""

    prefixes: tuple[str, ...] = ("",)
    """There are several inside a loop."""
    name: str = ""
    namespace: str = ""
    controller: Value | None = None
    added: tuple[Guard, ...] = ()
    removed: tuple[Guard, ...] = ()

    @property
    def guards(self) -> tuple[Guard, ...]:
        return tuple(each for each in self.added if each not in self.removed)

    def given(self, attribute: str, values: list[Value]) -> "Attributes":
        text = values[0].text if values else ""
        match attribute:
            case "prefix" if values:
                added = [each.strip("/") for each, _ in turns(values[0], values[0])]
                both = islice(product(self.prefixes, added), MAX_PLACES)
                return replace(self, prefixes=tuple(joined(*each) for each in both))
            case "as" | "name":
                return replace(self, name=self.name + text)
            case "namespace":
                outer = "" if text.startswith("\\") else self.namespace
                return replace(self, namespace=f"{outer}\\{text}".strip("\\"))
            case "controller" if values:
                return replace(self, controller=values[0])
            case "middleware":
                return replace(self, added=self.added + middleware(values))
            case "can":
                return replace(self, added=(*self.added, Guard(f"can:{text}")))
            case "withoutmiddleware" | "excluded_middleware":
                return replace(self, removed=self.removed + middleware(values))
        return self

    def with_calls(self, calls: Iterable[Call]) -> "Attributes":
        for call in calls:
            self = self.given(call.name, listed(call))
        return self

    def inside(self, group: Call) -> "Attributes":
        found = self.with_calls(reversed(group.before))
        return found.with_array(group[0]) if group[1] and group.name == "group" else found

    def with_array(self, array: Value) -> "Attributes":
        for attribute, value in array.entries.items():
            self = self.given(attribute, value.items)
        return self


def is_on_router(call: Call) -> bool:
    if call.is_to(("$router", "?"), "*"):
        # Other frameworks have a `$router` too, with groups of another form.
        if call.receiver.written != "$router" or not _is_about_routes(call.file):
            return False
        in_group = any(each.is_to(_CHAINS, "group") for each in call.around)
        return in_group or bool(call.file.module("/artisan"))
    makers = call.before[:-1] if call.is_to("*Router().*()", "*") else call.before
    return call.is_to(_TYPED_ROUTERS, "*") or all(each.name in _ATTRIBUTES for each in makers)


def _is_about_routes(file: File) -> bool:
    return "routes" in file.path.lower() or "Route" in file.words


def _is_group(call: Call) -> bool:
    return call.is_to(ROUTERS, "group") and is_on_router(call)


def attributes_around(call: Call) -> Attributes:
    """What the groups around a call give it."""
    return reduce(Attributes.inside, filter(_is_group, reversed(call.around)), Attributes())


def attributes_at(call: Call) -> Attributes:
    return attributes_around(call).inside(call)


def is_to_read(call: Call) -> bool:
    """A route whose path comes from its function's parameters is read for each call of that."""
    if not (call.definition and call.definition.parameters):
        return True
    spots = (each.spot for each in call.result.origins if each.spot)
    as_written = next((call.file.value(each.ref).written_call for each in spots), None) or call
    groups = list(filter(_is_group, as_written.around))
    paths = [as_written[int(call.name == "match")], *(each[0]["prefix"] for each in groups)]
    paths += [link[0] for each in groups for link in each.before if link.name == "prefix"]
    return any(each.depends_on_caller for each in paths) == _is_for_a_caller(call)


def _is_for_a_caller(call: Call) -> bool:
    return call.definition is not None and call.source != call.definition.end


def router_of(call: Call) -> str:
    """The function or the file that a call is in. Each is mounted wherever it is run."""
    if _is_for_a_caller(call):
        return _site(call)
    return _router(call.definition) if call.definition else call.file.path


def _site(call: Call) -> str:
    """The router of what a function declares for one call of it."""
    return f"{call.at.path}:{call.at.line}"


def _router(function: Definition) -> str:
    return f"{function.end.path}:{function.key}"


def root_namespaces(file: File) -> Iterator[str]:
    """Where a file's controllers may be, if strings name them. Its provider's word comes first."""
    provider = next(filter(None, (file.module(each).file for each in _PROVIDERS)), None)
    for call in provider.calls if provider else ():
        if _is_group(call):
            ours = [
                each
                for named in (call[-1], *(inner[0] for inner in call.inside))
                for each in files_named(call.file, named)
                if each.path == file.path
            ]
            yield from [attributes_at(call).namespace] if ours else ()
    yield from ("", "App\\Http\\Controllers")


def _mount(router: str, call: Call) -> Findings:
    found = attributes_at(call)
    for prefix in found.prefixes:
        yield Mount(router, router_of(call), prefix, call.at, found.guards, found.name)


def _load(call: Call, path: Value) -> Findings:
    files = files_named(call.file, path)
    for file in files:
        yield from _mount(file.path, call)
    named = path.call[-1] if path.call else path
    is_left_to_callers = named.depends_on_caller and call.definition and call.definition.parameters
    if not (files or is_left_to_callers or "vendor/" in named.text):
        yield Unread("a file of routes could not be found", call.at)


def _group(call: Call) -> Findings:
    for routes in call[-1].items if is_on_router(call) else ():
        if function := routes.definition:
            yield from _mount(_router(function), call)
        elif not routes.is_function:
            yield from _load(call, routes)
        elif routes.written:
            yield Unread("routes in a variable's closure lack their group's prefix", call.at)


def _require(call: Call) -> Findings:
    return _load(call, call[0])


def _function_call(call: Call) -> Findings:
    for target in call.targets:
        if target.kind == "function" and _is_about_routes(target.file):
            yield from _mount(_router(target), call)
            yield from _mount(_site(call), call)


def _default_group(name: str) -> tuple[Guard, ...]:
    return (Guard(name, key("middleware", name)),)


def _with_routing(call: Call) -> Findings:
    prefix = call["apiPrefix"].text if call["apiPrefix"] else "api"
    for position, name, under in ((1, "web", ""), (2, "api", prefix)):
        for path in call.argument(position, name).items:
            for file in files_named(call.file, path):
                yield Mount(file.path, "", under, call.at, _default_group(name))
    if health := call["health"].literal:
        yield Route("", "GET", health, Handler(), call.at)


def _by_convention(file: File) -> Findings:
    """An application's `routes/api.php` is under `/api`, unless something says otherwise."""
    if file.module("./../composer.json"):
        yield Mount(file.path, "", "api", file.at, _default_group("api"), is_fallback=True)


RULES = (
    OnCall(ROUTERS, "group", _group, through_wrappers=True),
    OnCall("", "require", _require, only_in=_is_about_routes),
    OnCall("Illuminate.*ServiceProvider()", lower("loadRoutesFrom"), _require),
    OnCall("<project>*", EVERY_NAME, _function_call, only_in=_is_about_routes),
    OnCall("Illuminate.Foundation.Application.configure()*", lower("withRouting"), _with_routing),
    OnFile(r"(^|/)routes/api\.php$", _by_convention),
)
