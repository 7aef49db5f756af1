"""HTTP routes of Gin, with the prefixes of the groups that the same file makes."""

from collections.abc import Callable

from tree_sitter import Node

from ..._facts.expressions import Call, Defined, Instance, Member, Name, Ref
from ..._facts.model import NONE
from ..._lowering.frames import Frame
from ..._lowering.syntax import field, first_line, last_line
from ..._lowering.walker import Walker

_GIN = "github.com/gin-gonic/gin"
_VERBS = frozenset({"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "Any"})
_ROUTERS = frozenset({"Default", "New", "Engine", "RouterGroup", "IRouter", "IRoutes"})
# How many variables and calls are followed back to find where a router came from.
_MAX_STEPS = 20
# Constants that add each other up would otherwise double at every line.
_MAX_PATH_LENGTH = 2000


class GinRoutes:
    def __init__(
        self, walker: Walker[Frame], package: int, local: Callable[[str], Ref | None]
    ) -> None:
        self._walker = walker
        self._package = package
        self._local = local
        self._gin = ""
        self._constants: dict[str, str] = {}
        self._prefixes: dict[Ref, str] = {}

    def read_import(self, path: str, alias: str) -> None:
        if path == _GIN:
            self._gin = alias or "gin"

    def read_constant(self, name: str, value: Node) -> None:
        if self._gin and (text := self._string(value)) is not None:
            self._constants[name] = text

    def read_call(self, result: Ref, call: Call, arguments: list[Node]) -> None:
        callee = self._walker.facts.expressions[call.callee]
        if not (self._gin and arguments and isinstance(callee, Member)):
            return
        verb = callee.name
        if verb not in _VERBS and verb not in ("Group", "Use", "Handle"):
            return
        prefix, evident = self._origin(callee.of)
        if prefix is None:
            return
        if verb == "Handle":
            verb, *arguments = self._method(arguments[0]), *arguments[1:]
        path = self._string(arguments[0]) if arguments else None
        if not evident and not (path or "").startswith("/"):
            return
        self._prefixes[result] = _joined(prefix, path or "") if verb == "Group" else prefix
        if verb in _VERBS and path is not None and len(arguments) > 1:
            route = f"{verb.upper()} {_joined(prefix, path) or '/'}"
            self._define(route, arguments[0], arguments[-1], call.arguments[-1])

    def _define(self, route: str, path: Node, written: Node, handler: Ref) -> None:
        walker, out = self._walker, self._walker.out
        if written.type == "func_literal":
            # Its calls belong to the function around it.
            handler = out.add(Defined(walker.definition)) if walker.definition != NONE else handler
        elif isinstance(made := walker.facts.expressions[handler], Call):
            handler = made.callee
        if handler:
            lines = (first_line(path), last_line(written))
            endpoint = out.define(route, "endpoint", "route", parent=NONE, scope=0, lines=lines)
            out.relate("routes", endpoint, handler, lines[0])

    def _origin(self, value: Ref) -> tuple[str | None, bool]:
        """A router's prefix, or None for what has another type, and whether it is surely Gin's."""
        walker, expressions = self._walker, self._walker.facts.expressions
        is_type = False
        for _ in range(_MAX_STEPS):
            if value in self._prefixes:
                return self._prefixes[value], True
            match expressions[value]:
                case Call(callee=inner):
                    value, is_type = inner, False
                case Instance(type=inner):
                    value, is_type = inner, True
                case Member(of, name):
                    owner = expressions[of]
                    if not isinstance(owner, Name) or self._local(owner.name) is not None:
                        return "", False
                    if owner.name == self._gin:
                        return ("" if name in _ROUTERS else None), True
                    break
                case Name(name):
                    declared = walker.facts.scopes[self._package].names.get(name)
                    bound = self._local(name) or (declared[0].value if declared else None)
                    if not bound or isinstance(expressions[bound], Defined):
                        break
                    value = bound
                case _:
                    break
        return (None if is_type else ""), False

    def _method(self, node: Node) -> str:
        """`GET`, for both `"GET"` and `http.MethodGet`."""
        constant = self._walker.text(field(node, "field") or node).removeprefix("Method")
        return (self._string(node) or constant).upper()

    def _string(self, node: Node) -> str | None:
        """The text of a literal, of one of the file's constants, or of a sum of them."""
        pieces: list[str] = []
        waiting = [node]
        while waiting:
            each = waiting.pop()
            if each.type == "binary_expression":
                waiting += reversed(each.named_children)
            elif each.type.endswith("string_literal"):
                pieces.append(self._walker.text(each)[1:-1])
            elif each.type == "identifier" and self._walker.text(each) in self._constants:
                pieces.append(self._constants[self._walker.text(each)])
            else:
                return None
        text = "".join(pieces)
        return text if len(text) <= _MAX_PATH_LENGTH else None


def _joined(prefix: str, path: str) -> str:
    return f"{prefix.rstrip('/')}/{path.lstrip('/')}" if path else prefix
