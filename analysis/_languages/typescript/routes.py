"""Express routes, on objects that the file itself shows to be an application or a router."""

import re
from dataclasses import dataclass

from tree_sitter import Node

from ..._facts.expressions import Call, Ref
from ..._facts.model import CALLS, NONE, Parameter
from ..walker import first_line, last_line
from . import jsdoc
from .commonjs import CommonJsWalker
from .scopes import FUNCTIONS, first_operand, operands, unwrapped

_VERBS = frozenset({"get", "post", "put", "patch", "delete", "head", "options", "all"})
_ROUTER_TYPES = frozenset({"Express", "Application", "Router", "IRouter"})
_PATH_PARAMETER = re.compile(r":(\w+)")
_MAX_MOUNTS = 8

Router = tuple[int, str]
"""The scope that declares a router's variable, and its name."""


@dataclass
class _Route:
    router: Router
    verb: str
    path: str
    lines: tuple[int, int]
    doc: str
    handlers: tuple[Ref, ...]
    source: int
    inline_sites: range
    """The sites within a handler that is written in place."""


class RouteWalker(CommonJsWalker):
    def __init__(self, text: str, typed: bool) -> None:
        super().__init__(text, typed)
        self._may_route = "express" in text
        self._routers: set[Router] = set()
        self._mounts: dict[Router, list[tuple[Router, str]]] = {}
        self._routes: list[_Route] = []
        self._chains: dict[int, tuple[Router, str]] = {}
        """For a call that gives back its router or its route: which, and the route's path."""

    def variable(self, node: Node, whole: Node, keyword: str) -> None:
        super().variable(node, whole, keyword)
        pattern, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        if not (self._may_route and pattern and value):
            return
        value = unwrapped(value)
        while value.type == "assignment_expression" and (
            right := value.child_by_field_name("right")
        ):
            value = right
        name, origin = self.text(pattern), self._from_express(value)
        if origin and pattern.type == "object_pattern":
            for part in operands(pattern):
                local = self.field_text(part, "value") or self.text(part)
                self.imported[local] = ("express", self.field_text(part, "key") or local)
        elif origin:
            self.imported[name] = ("express", origin)
        elif self._makes_router(value):
            self._routers.add((self.declaring_scope(self.scope, name), name))

    def parameter(self, node: Node) -> tuple[Parameter, Ref]:
        parameter, type_ = super().parameter(node)
        written = self._may_route and first_operand(node.child_by_field_name("type"))
        if written and self._from_express(written) in _ROUTER_TYPES:
            self._routers.add((self.block, parameter.name))
        return parameter, type_

    def _from_express(self, node: Node) -> str:
        """The name of one of Express's exports, or `*` for the module itself."""
        parts, member = operands(node), ""
        if node.type in ("member_expression", "nested_type_identifier") and len(parts) > 1:
            node, member = parts[0], self.text(parts[-1])
        if node.type == "call_expression" and self.path(node.child(0)) == "require":
            specifier, name = self.string_value(first_operand(node.child(1))), "*"
        else:
            known = node.type.endswith("identifier") and self.imported.get(self.text(node))
            specifier, name = known or ("", "")
        if specifier != "express":
            return ""
        return (member or "*") if name in ("*", "default") else "" if member else name

    def _makes_router(self, node: Node) -> bool:
        function = (
            first_operand(node) if node.type in ("call_expression", "new_expression") else None
        )
        return function is not None and self._from_express(function) in ("*", "Router")

    def _router(self, node: Node | None) -> tuple[Router, str] | None:
        if node is None or node.type != "identifier":
            return node and self._chains.get(node.id)
        router = (self.declaring_scope(self.scope, self.text(node)), self.text(node))
        return (router, "") if router in self._routers else None

    def call(self, node: Node, function: Node) -> Ref:
        first_site = len(self.facts.sites)
        value = super().call(node, function)
        if not self._routers or function.type != "member_expression":
            return value
        found, call = (
            self._router(function.child_by_field_name("object")),
            self.facts.expressions[value],
        )
        if found is None or not isinstance(call, Call):
            return value
        (router, route), method = found, function.child_by_field_name("property") or function
        verb, arguments = self.text(method), operands(node.child_by_field_name("arguments"))
        path = self.string_value(arguments[0]) if arguments else ""
        self._chains[node.id] = (router, path) if verb == "route" else found
        if verb == "use" and (path or all(each.type == "identifier" for each in arguments)):
            for mounted in filter(None, map(self._router, arguments)):
                self._mounts.setdefault(mounted[0], []).append((router, path))
        elif verb in _VERBS and (route or (path.startswith(("/", "*")) and len(arguments) > 1)):
            inline = arguments and arguments[-1].type in FUNCTIONS
            self._routes.append(
                _Route(
                    router,
                    verb.upper(),
                    route or path,
                    (first_line(method), last_line(node)),
                    jsdoc.prose(self.comment_above(node.parent or node)),
                    call.arguments[-1:],
                    self.definition,
                    range(first_site, len(self.facts.sites) if inline else first_site),
                )
            )
        return value

    def finish_file(self) -> None:
        super().finish_file()
        for route in self._routes:
            for prefix in self._prefixes(route.router):
                self._define_route(route, prefix)

    def _prefixes(self, router: Router) -> list[str]:
        """Where a router is mounted. Above its first parent, only the first mount is followed."""
        prefixes: list[str] = []
        for parent, prefix in self._mounts.get(router, [])[:_MAX_MOUNTS]:
            for _ in range(_MAX_MOUNTS):
                if parent in self._mounts:
                    parent, outer = self._mounts[parent][0]
                    prefix = outer.rstrip("/") + prefix
            prefixes.append(prefix.rstrip("/"))
        return list(dict.fromkeys(prefixes)) or [""]

    def _define_route(self, route: _Route, prefix: str) -> None:
        path = prefix if prefix and route.path == "/" else prefix + route.path
        name = f"{route.verb} " + _PATH_PARAMETER.sub(r"{\1}", path)
        endpoint = self.out.define(
            name, "endpoint", "route", parent=NONE, scope=0, lines=route.lines, doc=route.doc
        )
        for handler in route.handlers:
            self.out.relate("routes", endpoint, handler, route.lines[0])
        # A handler with no name has no node, so the endpoint makes its calls.
        for site in self.facts.sites[route.inline_sites.start : route.inline_sites.stop]:
            if site.kind == CALLS and site.source == route.source and site.line >= route.lines[0]:
                site.source = endpoint
