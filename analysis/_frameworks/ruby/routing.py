"""Rails' routes. A `routes.draw` block is a small program, which is followed as Rails runs it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from msgspec import structs

from ..._application.code import File
from ..._application.findings import (
    ANY_METHOD,
    HOLE,
    At,
    Finding,
    Guard,
    Handler,
    Mount,
    Route,
    Unread,
)
from ..._application.rules import Findings, Framework, OnFile
from ..._describe.wording import word_set
from ..._facts.model import NONE
from ..inflection import plural, snake_case
from .controllers import Controllers
from .conventions import beside, isolated_namespace, root_of
from .route_arguments import Options, Place, Symbol, listed, text
from .route_options import constraints, is_given, scoped, target_of
from .route_scopes import Resource, Scope
from .statements import Statement, constant_name, outermost, statements

_MAX_STATEMENTS = 50_000
_MAX_NESTING = 40
_VERBS = ("get", "post", "put", "patch", "delete", "options")
_ACTIONS = (
    ("index", "collection", "get"), ("create", "collection", "post"), ("new", "new", "get"),
    ("edit", "member", "get"), ("show", "member", "get"), ("update", "member", "patch"),
    ("update", "member", "put"), ("destroy", "member", "delete"),
)  # fmt: skip
_RESOURCE_OPTIONS = word_set("as concerns controller except only param path")
_NO_ROUTES = word_set(
    "default_url_options direct lambda proc puts raise redirect require resolve use"
)
_LOOPS = ("each", "each_pair", "each_key", "each_with_index", "map")


@dataclass(frozen=True)
class _Step:
    """A call that is being followed."""

    statement: Statement
    place: Place
    scope: Scope
    arguments: list[object]
    options: Options

    @property
    def at(self) -> At:
        return self.statement.at(self.place.file)

    @property
    def texts(self) -> list[str]:
        return list(map(text, self.arguments))


class _Mapper:
    """Follows one `draw` block. `router` is the name of an engine, or empty."""

    def __init__(self, file: File, router: str) -> None:
        self._file, self._router, self._controllers = file, router, Controllers(file)
        self._routes: list[Route] = []
        self._others: list[Finding] = []
        self._concerns: dict[str, _Step] = {}
        self._steps = self._depth = 0
        self._is_api = _is_api_only(file)
        self._readers: dict[str, Callable[[_Step], None]] = (
            dict.fromkeys((*_VERBS, "match"), self._match)
            | dict.fromkeys(("resource", "resources"), self._resources)
            | dict.fromkeys(("collection", "member", "new", "nested"), self._level)
            | dict.fromkeys(("authenticate", "authenticated", "constraints"), self._guarded)
            | dict.fromkeys(("controller", "defaults", "scope", "shallow"), self._scope)
            | {"root": self._root, "namespace": self._namespace, "mount": self._mount}
            | {"concern": self._concern, "concerns": self._use_concerns, "draw": self._draw}
        )

    def read(self, draw: Statement, scope: Scope) -> list[Finding]:
        self._run(draw.body, Place(self._file), scope)
        return [*_with_names_by_verb(self._routes), *self._others]

    def _run(self, body: list[Statement], place: Place, scope: Scope) -> None:
        self._depth += 1
        for each in body:
            self._steps += 1
            if self._steps > _MAX_STATEMENTS or self._depth > _MAX_NESTING:
                self._others.append(Unread("routes nest or repeat too much", self._file.at))
                break
            if each.is_bare or self._is_on_variable(each, place):
                step = _Step(each, place, scope, *place.arguments(each))
                if each.name not in _NO_ROUTES:
                    self._readers.get(each.name, self._other)(self._with_merged_options(step))
            elif each.block:
                self._loop(each, place, scope)
        self._depth -= 1

    def _enter(self, step: _Step, scope: Scope) -> None:
        self._run(step.statement.body, step.place, scope)

    # Ruby around the routes

    def _is_on_variable(self, statement: Statement, place: Place) -> bool:
        """Whether it is called on the parameter of a `with_options` block."""
        name = getattr(place.file.facts.expressions[statement.receiver], "name", "")
        return place.variables.get(name) is self

    def _with_merged_options(self, step: _Step) -> _Step:
        merged = step.place.variables.get("with_options")
        return replace(step, options=merged | step.options) if isinstance(merged, dict) else step

    def _loop(self, statement: Statement, place: Place, scope: Scope) -> None:
        items = place.value(statement.receiver) if statement.name in _LOOPS else None
        if isinstance(items, dict):
            rounds = [[name, value] for name, value in items.items()]
        else:
            rounds = [[each] for each in items] if isinstance(items, list) else [[]]
        for values in rounds:
            self._run(statement.body, place.in_block(statement, values), scope)

    def _other(self, step: _Step) -> None:
        statement, place, facts = step.statement, step.place, step.place.file.facts
        methods = (n for n, each in enumerate(facts.definitions) if each.name == statement.name)
        if statement.name == "with_options":
            place = place.in_block(statement, [self])
            place = replace(place, variables=place.variables | {"with_options": step.options})
            self._run(statement.body, place, step.scope)
        elif (method := next(methods, NONE)) != NONE and facts.definitions[method].signatures:
            place = place.binding(facts.definitions[method].signatures[-1], step.arguments)
            self._run(_body_of(place.file, method), place, step.scope)
        else:
            if statement.name not in ("devise_scope", "unauthenticated"):
                reason = f"the routes that `{statement.name}` adds are not read"
                self._others.append(Unread(reason, step.at))
            self._enter(step, step.scope)

    def _draw(self, step: _Step) -> None:
        if file := beside(self._file, f"routes/{''.join(step.texts[:1])}"):
            self._run(_body_of(file, NONE), Place(file), step.scope)
        else:
            self._others.append(Unread("a file of routes to `draw` was not found", step.at))

    def _concern(self, step: _Step) -> None:
        if step.statement.block:
            self._concerns["".join(step.texts[:1])] = step

    def _use_concerns(self, step: _Step) -> None:
        for name in step.texts:
            if concern := self._concerns.get(name):
                place = concern.place.in_block(concern.statement, [step.options])
                self._run(concern.statement.body, place, step.scope)
            else:
                self._others.append(Unread(f"the routing concern `{name}` is not read", step.at))

    # Scopes

    def _scope(self, step: _Step) -> None:
        name = step.statement.name
        options: Options = step.options
        if name == "shallow":
            options = {"shallow": "true"}
        elif name == "defaults":
            options = {"defaults": options}
        elif step.arguments:
            options = {**options, "path" if name == "scope" else name: "/".join(step.texts)}
        self._enter(step, scoped(step.scope, options))

    def _namespace(self, step: _Step) -> None:
        name, scope = "".join(step.texts[:1]), step.scope
        options: Options = {"module": name, "as": name, "path": name} | step.options
        options = {"shallow_path": options["path"], "shallow_prefix": options["as"]} | options
        self._enter(step, scoped(scope.on("nested") if scope.is_resource else scope, options))

    def _guarded(self, step: _Step) -> None:
        name, scope = step.statement.name, step.scope
        guards = constraints(step.arguments) if name == "constraints" else (Guard(name),)
        self._enter(step, replace(scope, guards=scope.guards + guards))

    def _level(self, step: _Step) -> None:
        self._enter(step, step.scope.on(step.statement.name))

    def _resources(self, step: _Step) -> None:
        is_single, scope, options = step.statement.name == "resource", step.scope, step.options
        if options.get("shallow") == "true":
            scope = replace(scope, is_shallow=True)
        scope = scope.on("nested") if scope.is_resource else scope
        rest = {k: v for k, v in step.options.items() if k not in _RESOURCE_OPTIONS}
        scope = scoped(scope, rest)
        chosen = options if "only" in options or "except" in options else scope.options
        if any(HOLE in each for each in step.texts):
            self._others.append(Unread("a resource's name or options are computed", step.at))
            return
        for name in step.texts:
            path = text(options["path"]) if is_given(options.get("path")) else name
            param, called = text(options.get("param")) or "id", text(options.get("as")) or name
            inner = scope.inside(Resource(called, path, param, is_single))
            controller = options.get("controller") or (plural(name) if is_single else name)
            inner = inner.having({"controller": controller})
            self._enter(step, inner)
            concerns = listed(options.get("concerns"))
            self._use_concerns(replace(step, scope=inner, arguments=concerns, options={}))
            # A single resource's name goes to `show`, which Rails adds before `create`.
            for action, on, verb in (*_ACTIONS[2:], _ACTIONS[1]) if is_single else _ACTIONS:
                if self._has_action(step, chosen, action):
                    self._add(step, inner.on(on), Symbol(action), {"via": verb})

    def _has_action(self, step: _Step, chosen: Options, action: str) -> bool:
        only, excepted = chosen.get("only"), listed(chosen.get("except"))
        if HOLE in (*listed(only), *excepted):
            self._others.append(Unread("a resource's actions are computed", step.at))
        if action in excepted:
            return False
        if is_given(only):
            return action in listed(only)
        return not (self._is_api and action in ("new", "edit"))

    # Routes

    def _match(self, step: _Step) -> None:
        paths, options = step.arguments, dict(step.options)
        if not paths and options:  # `get "/about" => "pages#about"`
            path = next(iter(options))
            paths, target = [path], options.pop(path)
            is_name = type(target) is str and "#" not in target
            options["action" if type(target) is Symbol else "controller" if is_name else "to"] = (
                target
            )
        if step.statement.name in _VERBS:
            options["via"] = step.statement.name
        scope = step.scope
        if on := text(options.get("on")) or {"resources": "nested", "resource": "member"}.get(
            scope.level
        ):
            scope = scope.on(on)
        for path in paths:
            self._add(step, scope, text(path), options)

    def _root(self, step: _Step) -> None:
        options: Options = {"as": "root", "via": "get"} | step.options
        if step.arguments:
            options["to"] = step.arguments[0]
        scope = step.scope.on("root") if step.scope.level == "resources" else step.scope
        self._match(replace(step, scope=scope, arguments=["/"], options=options))

    def _mount(self, step: _Step) -> None:
        facts, refs = step.place.file.facts, step.statement.arguments
        written = facts.expressions[refs[0]] if refs else None
        app = next(iter(getattr(written, "keys", ()) or refs), 0)
        path = text(step.options.get("at", next(iter(step.options.values()), HOLE)))
        engine, scope = step.place.file.value(app).definition, step.scope
        self._others.append(
            Mount(
                constant_name(facts, app),
                self._router,
                scope.under(path).path,
                step.at,
                scope.guards,
            )
        )
        if not (engine and engine.extends("Rails.Engine")):
            to = step.place.value(app)
            self._add(step, scope, path, {"via": "all", "to": to, "as": step.options.get("as", "")})

    def _add(self, step: _Step, scope: Scope, given: str, options: Options) -> None:
        """Add the route for a path, or for an action that is given as a symbol."""
        options = scope.options | options
        if type(given) is Symbol:
            own = text(options.get("path", scope.path_of(given)))
        else:
            own = given = given.removesuffix("(.:format)")
        path = scope.under(own).path + (".:format" if options.get("format") == "true" else "")
        if self._router and path == "/":
            path = ""  # An engine's root is where it is mounted.
        action = given if re.fullmatch(r"[-\w/]+", given) else ""
        is_nameless = options.get("as") in ("", "false")
        name = "" if is_nameless else scope.name_of(text(options.get("as")), action)
        handler, guards = self._controllers.answer(target_of(scope, given, options))
        guards = (*scope.guards, *constraints(listed(options.get("constraints"))), *guards)
        for verb in map(text, listed(options.get("via")) or ["all"]):
            method = ANY_METHOD if verb in ("all", HOLE) else verb.upper()
            self._routes.append(Route(self._router, method, path, handler, step.at, guards, name))


def _with_names_by_verb(routes: list[Route]) -> Iterator[Route]:
    """A name goes to the first route that asks for it. `DELETE name` is the same path's DELETE."""
    first = {each.name: each for each in reversed(routes) if each.name}
    names: dict[str, list[str]] = {}
    for name, route in first.items():
        names.setdefault(route.path, []).append(name)
    for each in routes:
        yield each if first.get(each.name) is each else _named(each, "")
        methods = map(str.upper, _VERBS) if each.method == ANY_METHOD else [each.method]
        alias = structs.replace(each, handler=Handler(), guards=())
        for method in methods:
            yield from (_named(alias, f"{method} {name}") for name in names.get(each.path, ()))


def _named(route: Route, name: str) -> Route:
    return structs.replace(route, name=name)


def _body_of(file: File, definition: int) -> list[Statement]:
    facts = file.facts
    own = [n for n, each in enumerate(facts.sites) if each.source == definition]
    found = outermost(facts, range(own[0], own[-1] + 1)) if own else []
    return [each for each in found if each.source == definition]


def _is_api_only(routes: File) -> bool:
    application = beside(routes, "application")
    calls = application.calls if application else ()
    return any(each.callee.written == "api_only=" and each[0].literal == "true" for each in calls)


def _routes(file: File) -> Findings:
    if not any(each.name == "routes" for each in file.facts.sites):
        return
    for each in statements(file.facts):
        if each.name in ("draw", "append", "prepend") and each.block:
            yield from _drawn(file, each)


def _drawn(file: File, draw: Statement) -> Findings:
    routes = file.value(draw.receiver)
    if not routes.is_a("*.routes()") or (call := routes.written_call) is None:
        return
    owner, scope, router = call.receiver, Scope(), ""
    if not owner.is_a("Rails.application()", "Rails.Application"):
        engine = owner.definition
        router = (engine.key if engine else "".join(owner.names[:1])).replace(".", "::")
        scope = Scope(module="/".join(map(snake_case, isolated_namespace(engine))))
    # An isolated engine's names are its own, and may repeat the application's.
    namespace = root_of(file.path) if scope.module else ""
    for each in _Mapper(file, router).read(draw, scope):
        yield _named(each, namespace + each.name) if isinstance(each, Route) and each.name else each


FRAMEWORKS = (
    Framework(
        "Rails routing",
        "routes, guards, route names",
        (OnFile(r"\.(?:rb|ru)$", _routes),),
        packages=("Rails", "ActionController", "ActionDispatch"),
    ),
)
