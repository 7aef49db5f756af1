"""What an `http.Handler` is, under the middleware that is wrapped round it."""

import re
from dataclasses import dataclass, replace

from ..._application.code import Call, Definition, Value
from ..._application.findings import Guard
from ..._linker.ends import End
from .tables import NO_ROW, Row

SERVE_MUX = ("net/http.NewServeMux()", "net/http.ServeMux()")
GIN = "github.com/gin-gonic/gin"
CHI = "github.com/go-chi/chi"
GORILLA = "github.com/gorilla/mux"
ECHO = "github.com/labstack/echo"
FIBER = "github.com/gofiber/fiber"
HTTPROUTER = "github.com/julienschmidt/httprouter"
ROOTS = (
    *SERVE_MUX,
    *(f"{GIN}.{name}()" for name in ("New", "Default", "Engine")),
    *(f"{CHI}.{name}()" for name in ("NewRouter", "NewMux", "Mux")),
    *(f"{ECHO}.{name}()" for name in ("New", "Echo")),
    *(f"{FIBER}.{name}()" for name in ("New", "App")),
    *(f"{HTTPROUTER}.{name}()" for name in ("New", "Router")),
    f"{GORILLA}.NewRouter()",
)
"""Routers that have no prefix of their own."""
GROUPS = (
    *(f"{GIN}.{name}()" for name in ("RouterGroup", "IRouter", "IRoutes", "*.Group", "*.Use")),
    *(f"{CHI}.{name}()" for name in ("Router", "*.Route", "*.Group", "*.With")),
    *(f"{GORILLA}.{name}()" for name in ("Router", "*.Subrouter", "*.StrictSlash", "*.SkipClean")),
    *(f"{ECHO}.{name}()" for name in ("Group", "*.Group")),
    *(f"{FIBER}.{name}()" for name in ("Router", "Group", "*.Group", "*.Route")),
    f"{GORILLA}.*.UseEncodedPath()",
    f"{GIN}.*.RouterGroup",
)
"""Routers that may be part of another."""
ROUTERS = (*ROOTS, *GROUPS)

_ADAPTERS = ("HandlerFunc", "Handler", "WrapH", "WrapF", "WrapHandler")
_HANDLER_TYPES = tuple(f"{each}.Handler*()" for each in ("net/http", GIN, ECHO))
_MIDDLEWARE = re.compile(r"Handler(?:Func)?\) [\w.]*Handler(?:Func)?$")
_ALICE = "github.com/justinas/alice*"
_MAX_STEPS = 200


@dataclass(frozen=True)
class Served:
    """A `router`, the project's functions, a lambda, or a handler from outside the project.

    Its `guards` run first, from the outermost, and a prefix may be `stripped` from the path.
    """

    value: Value
    router: str = ""
    ends: tuple[End, ...] = ()
    guards: tuple[Guard, ...] = ()
    stripped: str = ""


def served_by(handler: Value, row: Row = NO_ROW) -> list[Served]:
    """All that a handler may be. What only stands in for a router at times is left out."""
    found = _Unwrapping(row).of(handler)
    return [each for each in found if each.router] or found or [Served(handler)]


def guard_of(middleware: Value) -> Guard:
    """Middleware as a guard. What a function makes is named after that function."""
    written = next(iter(middleware.writings), middleware)
    if not written.written and (inner := written.result.written_call) and inner.targets:
        written = inner.callee  # A lambda that only passes the handler on.
    if call := written.written_call:
        is_adapter = call.is_to(("net/http", GIN, ECHO, GORILLA), ("MiddlewareFunc", *_ADAPTERS))
        written = call[0] if is_adapter else call.callee
    if found := written.definition:
        return Guard(found.key, found.end)
    name = f"{written.written_owner.written}.{written.written}".strip(".")
    return Guard(name or middleware.written or "anonymous")


class _Unwrapping:
    def __init__(self, row: Row) -> None:
        self._row = row
        self._steps = 0

    def of(self, value: Value) -> list[Served]:
        self._steps += 1
        if self._steps > _MAX_STEPS:  # Functions may return each other's results in a circle.
            return []
        return [each for written in value.writings for each in self._written(written)]

    def _written(self, value: Value) -> list[Served]:
        if (filled := self._row.fill(value)) is not value:
            return self.of(filled)
        if call := value.written_call:
            return self._made(call)
        if value.is_a(*ROUTERS):
            return [Served(value, value.identity)]
        if value.written == "ServeHTTP":
            return self.of(value.written_owner)
        if value.is_function:
            return [Served(value, ends=value.ends)]
        return self._object(value) or [Served(value)]

    def _object(self, value: Value) -> list[Served]:
        """A value of a type with a `ServeHTTP` method, which may pass requests on to a field."""
        method = value.definition and value.definition.method("ServeHTTP")
        if not method:
            return []
        for call in method.calls:
            if call.callee.written != "ServeHTTP":
                continue
            if call.receiver.is_a(*ROUTERS):
                return [Served(call.receiver, call.receiver.identity)]
            if given := value.entries.get(call.receiver.written):
                return _behind(self.of(given), Guard(value.definitions[0].name, method.end))
        return [Served(value, ends=(method.end,))]

    def _made(self, call: Call) -> list[Served]:
        result = call.result
        if call.is_to("net/http", "StripPrefix"):
            return [replace(e, stripped=call[0].text + e.stripped) for e in self.of(call[1])]
        if call.is_to(("net/http", GIN, ECHO), _ADAPTERS):
            return self.of(call[0])
        function = call.callee.definition
        if not function and result.is_a(*ROUTERS):
            return [Served(result, result.identity)]
        if inner := self._wrapped(call):
            only_adds_routes = len(result.origins) == 1 and result.identity == inner[0].router
            return inner if only_adds_routes else _behind(inner, *_guards_of(call))
        if not function or function.kind != "function":
            return self._object(result) or [Served(result)]
        # A function that makes the handler stands for it, if what it returns has no name.
        return [
            each if each.router or each.ends else replace(each, ends=(function.end,))
            for each in self.of(call.callee.result) or [Served(result)]
        ]

    def _wrapped(self, call: Call) -> list[Served]:
        """The handler among a call's arguments."""
        function = call.callee.definition
        declared = list(function.parameters.values()) if function else []
        for parameter, argument in zip(declared, call.arguments, strict=False):
            if parameter.is_a(*_HANDLER_TYPES):
                return self.of(argument)
        for argument in call.arguments:
            found = [] if _is_middleware(argument.definition) else self.of(argument)
            if any(map(_is_handler, found)):
                return found
        return []


def _is_handler(served: Served) -> bool:
    """Whether an argument is a handler, and not something else that a function has made."""
    value = served.value
    is_object = value.definition and value.definition.method("ServeHTTP")
    return bool(served.router or value.is_function or is_object or value.is_a("net/http.*Server()"))


def _is_middleware(function: Definition | None) -> bool:
    return function is not None and _MIDDLEWARE.search(function.fact.header) is not None


def _guards_of(wrapping: Call) -> list[Guard]:
    """The middleware that a call puts round a handler."""
    if wrapping.is_to(_ALICE, ("Then", "ThenFunc")):
        return [guard_of(each) for call in reversed(wrapping.before) for each in call.arguments]
    listed = [guard_of(each) for each in wrapping.arguments if _is_middleware(each.definition)]
    return listed or [guard_of(wrapping.callee)]


def _behind(inner: list[Served], *guards: Guard) -> list[Served]:
    return [replace(each, guards=(*guards, *each.guards)) for each in inner]
