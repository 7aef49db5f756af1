"""Express routes, on objects that the file itself shows to be an application or a router."""

import re
from dataclasses import dataclass

from tree_sitter import Node

from ..._facts.expressions import Call, Ref
from ..._facts.model import CALLS, NONE
from ..._lowering.syntax import field, first_line, first_operand, last_line, operands
from . import jsdoc
from .syntax import FUNCTIONS, arguments_of, unwrapped
from .walker import InScope, ScriptWalker

_VERBS = frozenset({"get", "post", "put", "patch", "delete", "head", "options", "all"})
_ROUTER_TYPES = frozenset({"Express", "Application", "Router", "IRouter"})
_PATH_PARAMETER = re.compile(r":(\w+)")
_MAX_MOUNTS = 8

Router = InScope
"""A router is known by the variable that holds it."""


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


class ExpressRoutes:
    """Listens to the walk over a file, and defines its endpoints once every mount is known."""

    def __init__(self) -> None:
        self._routers: set[Router] = set()
        self._mounts: dict[Router, list[tuple[Router, str]]] = {}
        self._routes: list[_Route] = []
        self._chains: dict[int, tuple[Router, str]] = {}
        """For a call that gives back its router or its route: which, and the route's path."""

    def variable(self, walk: ScriptWalker, node: Node) -> None:
        pattern, value = field(node, "name"), field(node, "value")
        if not (pattern and value):
            return
        value = unwrapped(value)
        while value.type == "assignment_expression" and (right := field(value, "right")):
            value = right
        name, origin = walk.text(pattern), _from_express(walk, value)
        if origin and pattern.type == "object_pattern":
            for part in operands(pattern):
                local = walk.field_text(part, "value") or walk.text(part)
                walk.module.imported[local] = ("express", walk.field_text(part, "key") or local)
        elif origin:
            walk.module.imported[name] = ("express", origin)
        elif _makes_router(walk, value):
            self._routers.add(walk.variable_named(name))

    def parameter(self, walk: ScriptWalker, node: Node, name: str) -> None:
        written = first_operand(field(node, "type"))
        if written and _from_express(walk, written) in _ROUTER_TYPES:
            self._routers.add((walk.frame.block, name))

    def _router(self, walk: ScriptWalker, node: Node | None) -> tuple[Router, str] | None:
        if node is None or node.type != "identifier":
            return node and self._chains.get(node.id)
        router = walk.variable_named(walk.text(node))
        return (router, "") if router in self._routers else None

    def call(
        self, walk: ScriptWalker, node: Node, function: Node, result: Ref, first_site: int
    ) -> None:
        if not self._routers or function.type != "member_expression":
            return
        found, call = self._router(walk, field(function, "object")), walk.facts.expressions[result]
        if found is None or not isinstance(call, Call):
            return
        (router, route), method = found, field(function, "property") or function
        verb, arguments = walk.text(method), arguments_of(node)
        path = walk.string_value(arguments[0]) if arguments else ""
        self._chains[node.id] = (router, path) if verb == "route" else found
        if verb == "use" and (path or all(each.type == "identifier" for each in arguments)):
            for mounted in filter(None, (self._router(walk, each) for each in arguments)):
                self._mounts.setdefault(mounted[0], []).append((router, path))
        elif verb in _VERBS and (route or (path.startswith(("/", "*")) and len(arguments) > 1)):
            inline = arguments and arguments[-1].type in FUNCTIONS
            self._routes.append(
                _Route(
                    router,
                    verb.upper(),
                    route or path,
                    (first_line(method), last_line(node)),
                    jsdoc.prose(walk.comment_above(node.parent or node)),
                    call.arguments[-1:],
                    walk.definition,
                    range(first_site, len(walk.facts.sites) if inline else first_site),
                )
            )

    def finish(self, walk: ScriptWalker) -> None:
        for route in self._routes:
            for prefix in self._prefixes(route.router):
                _define_route(walk, route, prefix)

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


def _define_route(walk: ScriptWalker, route: _Route, prefix: str) -> None:
    path = prefix if prefix and route.path == "/" else prefix + route.path
    name = f"{route.verb} " + _PATH_PARAMETER.sub(r"{\1}", path)
    endpoint = walk.out.define(
        name, "endpoint", "route", parent=NONE, scope=0, lines=route.lines, doc=route.doc
    )
    for handler in route.handlers:
        walk.out.relate("routes", endpoint, handler, route.lines[0])
    # A handler with no name has no node, so the endpoint makes its calls.
    for site in walk.facts.sites[route.inline_sites.start : route.inline_sites.stop]:
        if site.kind == CALLS and site.source == route.source and site.line >= route.lines[0]:
            site.source = endpoint


def _from_express(walk: ScriptWalker, node: Node) -> str:
    """The name of one of Express's exports, or `*` for the module itself."""
    parts, member = operands(node), ""
    if node.type in ("member_expression", "nested_type_identifier") and len(parts) > 1:
        node, member = parts[0], walk.text(parts[-1])
    if node.type == "call_expression" and walk.path(node.child(0)) == "require":
        specifier, name = walk.string_value(first_operand(node.child(1))), "*"
    else:
        known = node.type.endswith("identifier") and walk.module.imported.get(walk.text(node))
        specifier, name = known or ("", "")
    if specifier != "express":
        return ""
    return (member or "*") if name in ("*", "default") else "" if member else name


def _makes_router(walk: ScriptWalker, node: Node) -> bool:
    function = first_operand(node) if node.type in ("call_expression", "new_expression") else None
    return function is not None and _from_express(walk, function) in ("*", "Router")
