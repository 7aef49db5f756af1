"""What Express, Fastify and Hono share: an object with a method for each verb, and middleware.

In JavaScript a function that is handed a router does not say so. Its routes are then tentative,
and count only if the join finds that a router is what it is handed.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product

from ..._application.code import Call, File, Value
from ..._application.findings import ANY_METHOD, HOLE, Guard, Guarding, Mount, Prefix, Route, Unread
from ..._application.rules import Findings
from ..http import VERBS
from ..mounts import needs_mount, unfollowed_mount
from .values import keyed_rows, paths, rounds

EXPRESS = (
    *(f"express{name}()" for name in ("", ".Router", ".Express", ".Application", ".IRouter")),
    *(f"express-serve-static-core.{name}()" for name in ("Express", "Application", "Router")),
    "express-promise-router()",
)
FASTIFY = ("fastify()", "fastify.fastify()", "fastify.Fastify()", "fastify.FastifyInstance()")
HONO = ("hono*.Hono()", "hono*.basePath()", "@hono/*.OpenAPIHono()", "@hono/*.basePath()")
METHODS = (*VERBS, "all")
HOOKS = ("onRequest", "preParsing", "preValidation", "preHandler")
"""Fastify's, in the order that they run."""

# These give back the object that they are called on.
_CHAINED = frozenset(
    {*METHODS, "addHook", "decorate", "disable", "enable", "notFound", "on", "onError", "openapi"}
    | {"param", "register", "route", "set", "use", "withTypeProvider"}
)
# Middleware that nearly every application has, and that says nothing of who may use a route.
_PLUMBING = (
    *("body-parser*", "compression()", "cookie-parser()", "cors()", "helmet*", "morgan()"),
    *(f"express.{name}()" for name in ("json", "raw", "static", "text", "urlencoded")),
    *(f"hono/{name}.*" for name in ("compress", "cors", "etag", "logger", "pretty-json")),
)
_NAMES_A_PATH = re.compile(r"(?:prefix|path|url|base|root)$", re.IGNORECASE)


@dataclass(frozen=True)
class Router:
    identity: str
    is_tentative: bool


def router_of(value: Value) -> Router | None:
    """The application or the router that a value is, if it may be one."""
    root = next((v for v in value.chain if not (v.call and v.call.name in _CHAINED)), value)
    if root.is_a(*EXPRESS, *FASTIFY, *HONO):
        return Router(root.fresh_identity, is_tentative=False)
    is_parameter = all(each.passed and not each.of for each in root.origins)
    is_untyped = not any(each.name or each.own for each in root.origins)
    return Router(root.identity, True) if root.origins and is_parameter and is_untyped else None


def made(call: Call) -> Findings:
    """Says that a new object is a router. In a field, it goes wherever its interface's goes."""
    yield Prefix(identity := call.result.fresh_identity, "")
    holder = call.definition
    cls = holder.parent if holder and holder.role == "constructor" else holder
    if cls and cls.kind == "class" and (bases := cls.lineage[1:]):
        names = [each for each in cls.member_names if cls.member(each).identity == identity]
        for router in filter(None, (router_of(b.member(name)) for b in bases for name in names)):
            yield Mount(identity, router.identity, "", call.at, is_fallback=True)
    if call.name in ("Router", "express-promise-router"):
        yield needs_mount(identity, "express", call.at)


def guards(middleware: Iterable[Value]) -> tuple[Guard, ...]:
    listed = (each for value in middleware for each in value.items)
    return tuple(each.guard for each in listed if not each.is_a(*_PLUMBING))


def is_path(value: Value) -> bool:
    """Whether an argument is a path, where middleware could stand instead."""
    if any(each != HOLE for each in paths(value)) or value.is_a("String()", "process.env.*"):
        return True
    is_code = value.is_function or value.written_call
    return not is_code and _NAMES_A_PATH.search(value.written) is not None


def routes(
    call: Call, router: Router, methods: Iterable[str], path: Value, handlers: Sequence[Value]
) -> Findings:
    """The routes of a call. The last of `handlers` answers, and any may be a record of options."""
    if HOLE in path.text and path.depends_on_caller:
        return ()  # A function that is handed the path is read again for each call.
    return _routes_at(call, router, methods, paths(path), handlers)


def _routes_at(
    call: Call, router: Router, methods: Iterable[str], texts: list[str], handlers: Sequence[Value]
) -> Findings:
    listed = [each for value in handlers for each in value.items]
    options = [each for each in listed if not each.is_function and each.entries]
    listed = [each for each in listed if each not in options]
    listed += [each["handler"] for each in options if each["handler"]]
    if not listed:
        return
    hooks = [each[hook] for each in options for hook in HOOKS]
    before, handler = guards([*hooks, *listed[:-1]]), call.handler(listed[-1])
    for text in texts:
        if text == HOLE and not router.is_tentative:
            yield Unread("a route's path is a pattern, or is worked out at run time", call.at)
        elif text != HOLE:
            for method in (ANY_METHOD if each == "all" else each.upper() for each in methods):
                own = "" if text == "/" else text
                yield Route(
                    router.identity, method, own, handler, call.at, before, "", router.is_tentative
                )


def verb(call: Call) -> Findings:
    """`router.get(path, …)`, or `.get(…)` after a call that gave the path."""
    if not (call[0] and (router := router_of(call.receiver))):
        return
    earlier = (each for each in call.before if each.name in ("route", *METHODS))
    shared = next((each[0] for each in earlier if is_path(each[0])), None)
    if shared and not is_path(call[0]):
        yield from routes(call, router, [call.name], shared, call.arguments)
    elif rows := keyed_rows(call):
        for text, handlers in rows:
            yield from _routes_at(call, router, [call.name], [text], handlers)
    else:
        for path, *handlers in rounds(call):
            yield from routes(call, router, [call.name], path, handlers)


def computed_verbs(file: File) -> Findings:
    """`router[method](path, handler)`"""
    for call in file.calls if file.imports("express", "fastify", "hono") else ():
        is_computed = call.callee.written.startswith("[") and call[1]
        if is_computed and (router := router_of(call.receiver)) and not router.is_tentative:
            yield Unread("a route's method is worked out at run time", call.at)


def is_unknown(value: Value) -> bool:
    is_ours = any(each.own for each in value.origins)
    return not is_ours and all(name.startswith(("?", "require()")) for name in value.names)


def use(call: Call) -> Findings:
    """`router.use(path, …)` mounts routers, and adds middleware to what follows."""
    if not (call[0] and (parent := router_of(call.receiver))):
        return
    if rows := keyed_rows(call):
        for prefix, arguments in rows:
            yield from _used(call, parent, [prefix], arguments)
        return
    for arguments in rounds(call):
        has_path = is_path(arguments[0]) or (len(arguments) > 1 and _is_computed(arguments[0]))
        prefixes = paths(arguments.pop(0)) if has_path else [""]
        yield from _used(call, parent, prefixes, arguments)


def _is_computed(value: Value) -> bool:
    """Whether it is a text that is put together, or the key of a loop."""
    return bool(value.parts or value.unpacked_from(0))


def _used(call: Call, parent: Router, prefixes: list[str], arguments: list[Value]) -> Findings:
    if prefixes != [""] and arguments and not parent.is_tentative and is_unknown(arguments[-1]):
        yield from unfollowed_mount("express", call.at, has_prefix=True)
    middleware: list[Value] = []
    for each in (item for value in arguments for item in value.items):
        found = [r for r in map(router_of, each.options) if r and not r.is_tentative]
        if not found:
            middleware.append(each)
        for router, prefix in product(found, prefixes):
            yield Mount(router.identity, parent.identity, prefix, call.at, guards(middleware))
    for prefix in prefixes if middleware else ():
        if HOLE not in prefix or not is_unknown(middleware[-1]):
            yield Guarding(parent.identity, guards(middleware), call.at, prefix, is_ordered=True)
