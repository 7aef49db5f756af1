"""What Go's routers do alike: adding a route, making a group, and being kept in a field."""

import re
from collections.abc import Iterable, Sequence

from ..._application.code import Call, File, Value
from ..._application.findings import (
    ANY_METHOD,
    HOLE,
    At,
    Guard,
    Guarding,
    Handler,
    Mount,
    Route,
    Unread,
)
from ..._application.rules import Findings
from .handlers import CHI, ECHO, FIBER, GIN, GORILLA, GROUPS, ROOTS, ROUTERS, guard_of, served_by
from .tables import NO_ROW, Row, rows_of

VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "CONNECT", "TRACE")

_PACKAGES = ("net/http", *(f"{each}*" for each in (GIN, CHI, GORILLA, ECHO, FIBER)))


def method_in(value: Value) -> str:
    """`GET`, for both `"GET"` and `http.MethodGet`. It is empty if it is not known."""
    constants = (name.removeprefix("net/http.Method").upper() for name in value.names)
    return next((each for each in constants if each in VERBS), value.literal.upper())


def guards_in(listed: Iterable[Value]) -> tuple[Guard, ...]:
    """Middleware that is passed one by one, or in slices."""
    return tuple(guard_of(each) for value in listed for each in value.items)


def is_for_caller(call: Call, path: Value) -> bool:
    """Whether a path comes from the function around a call, so that its callers have the route."""
    takes_text = call.definition and re.search(r"\bstring[,)]", call.definition.fact.header)
    return bool(takes_text) and path.depends_on_caller


def routes(
    call: Call,
    router: Value,
    methods: Sequence[str],
    path: str,
    handler: Value,
    guards: tuple[Guard, ...] = (),
    row: Row = NO_ROW,
) -> Findings:
    """A handler at a path or, if the handler is a router, a mount of that."""
    yield from unknown_place(router, call.at)
    parent = router.identity if router.is_a(*ROUTERS) else ""
    for served in served_by(handler, row):
        before = (*guards, *served.guards)
        if served.router:
            prefix = served.stripped
            yield Mount(served.router, parent, prefix, call.at, before, is_fallback=HOLE in prefix)
        elif path and not path.strip(HOLE):
            yield Unread("a route's path is not a constant", call.at)
        else:
            answer = Handler(served.ends) if served.ends else call.handler(served.value)
            for method in methods:
                yield Route(parent, method or ANY_METHOD, path, answer, call.at, before)


def verb_routes(call: Call, path: int, handler: Value, guards: tuple[Guard, ...] = ()) -> Findings:
    """The routes of `router.GET(path, …)` or, if `path` is 1, of `router.Add(methods, path, …)`."""
    verb = call.name.upper() if call.name.upper() in VERBS else ""
    for row in rows_of(call[path]):
        written = row.fill(call[path])
        methods = [method_in(each) for each in row.fill(call[0]).items] if path else [verb]
        for text in () if is_for_caller(call, written) else written.texts:
            yield from routes(call, call.receiver, methods, text, handler, guards, row)


def group(
    call: Call, inner: Value, outer: Value, prefix: Value | str, guards: tuple[Guard, ...] = ()
) -> Findings:
    """One router is a part of another."""
    yield from unknown_place(outer, call.at)
    for text in [prefix] if isinstance(prefix, str) else prefix.texts:
        yield Mount(inner.identity, outer.identity, text, call.at, guards, is_fallback=HOLE in text)


def use(call: Call, *, is_ordered: bool = False) -> Findings:
    """`router.Use(middleware…)`."""
    guards = guards_in(call.arguments)
    yield Guarding(call.receiver.identity, guards, call.at, is_ordered=is_ordered)


def use_for_caller(call: Call) -> Findings:
    """A function that only adds middleware to a router does so for all the router's routes."""
    function, name = call.definition, call.receiver.written
    if function is None or name not in function.parameters:
        return
    methods = {e.callee.written for e in function.calls if e.callee.written_owner.written == name}
    if methods == {"Use"} and not call.receiver.depends_on_caller:
        yield from use(call, is_ordered=call.is_to(f"{GIN}.*", "Use"))


def serving(handler: Value, at: At) -> Findings:
    """A server's handler, with the middleware round it."""
    for served in served_by(handler):
        if served.router and (served.guards or served.stripped):
            yield Mount(served.router, "", served.stripped, at, served.guards)


def kept_routers(file: File) -> Findings:
    """The routers that a file puts in fields and in a package's variables."""
    if not file.facts.stores or not (file.imports(*_PACKAGES) or "Group" in file.words):
        return
    for target, value, at in file.stores:
        if target.is_a("net/http.Server().Handler"):
            yield from serving(value, at)
        elif target.is_a(*ROUTERS) and value.is_a(*ROUTERS):
            is_alias = bool(value.call) and value.is_a(*ROOTS)
            yield Mount(target.identity, value.identity, "", at, is_alias=is_alias)


def unknown_place(router: Value, at: At) -> Findings:
    """A group that is only known by its type has some prefix, unless we see what it is given."""
    if router.is_a(*GROUPS) and not router.call and not router.owner.is_a(*ROOTS):
        yield Mount(router.identity, "", HOLE, at, is_fallback=True)
