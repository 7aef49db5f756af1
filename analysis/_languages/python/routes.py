"""HTTP routes of Flask, FastAPI and Django, with the prefixes that the file itself shows."""

from tree_sitter import Node

from ..._facts.expressions import Ref
from ..._facts.model import NONE
from ..._lowering.syntax import field, first_line, first_operand, last_line
from ..._lowering.syntax import operands_and_errors as operands
from ..._lowering.visitor import Handler
from .definitions import on_decorated_definition
from .expressions import on_call
from .variables import on_assignment
from .walker import PythonWalker

_VERBS = frozenset({"get", "post", "put", "patch", "delete", "head", "options", "websocket"})
_ROUTERS = {"Blueprint": "url_prefix", "Router": "prefix"}  # By ending, to take in subclasses.
_DJANGO_MODULES = ("django.urls", "django.conf.urls")
_DJANGO_PATTERNS = frozenset({"path", "re_path", "url"})
_REGISTRATIONS = {"add_url_rule": 2, "add_api_route": 1}  # The position of the handler.


def with_routes(handlers: dict[str, Handler], text: str) -> dict[str, Handler]:
    """The handlers for one file, with those that may meet a route wrapped to look for it."""
    routes = _Routes(any(f"from {module} import" in text for module in _DJANGO_MODULES))
    handlers = handlers | {"decorated_definition": routes.decorated_definition}
    if any(ending in text for ending in _ROUTERS):
        handlers["assignment"] = routes.assignment
    if routes.is_django or any(name in text for name in _REGISTRATIONS):
        handlers["call"] = routes.call
    return handlers


class _Routes:
    def __init__(self, is_django: bool) -> None:
        self.is_django = is_django
        self._prefixes: dict[str, str] = {}
        self._included_under = ""

    def assignment(self, walk: PythonWalker, node: Node) -> Ref:
        """Remember the prefix in `name = Blueprint(…)` or `name = APIRouter(…)`."""
        target, right = node.named_children[0], field(node, "right")
        for ending, keyword in _ROUTERS.items():
            if right and target.type == "identifier" and _called(walk, right).endswith(ending):
                prefix = _arguments(walk, right).get(keyword)
                self._prefixes[walk.text(target)] = walk.string_value(prefix) if prefix else ""
        return on_assignment(walk, node)

    def decorated_definition(self, walk: PythonWalker, node: Node) -> None:
        handler = on_decorated_definition(walk, node)
        for decorator in filter(None, map(first_operand, operands(node)[:-1])):
            name = _called(walk, decorator)
            if handler and (name in _VERBS or name in ("route", "api_route")):
                self._register(walk, decorator, name, handler)

    def call(self, walk: PythonWalker, node: Node) -> Ref:
        name, outer = _called(walk, node), self._included_under
        if name in _REGISTRATIONS:
            arguments = _arguments(walk, node)
            named = arguments.get("view_func") or arguments.get("endpoint")
            view = arguments.get(_REGISTRATIONS[name]) or named
            self._register(walk, node, name, _view(walk, view))
        elif name in _DJANGO_PATTERNS and self.is_django:
            self._django_pattern(walk, node)
        value = on_call(walk, node)
        self._included_under = outer
        return value

    def _register(self, walk: PythonWalker, call: Node, name: str, handler: Ref) -> None:
        arguments, function = _arguments(walk, call), call.named_children[0]
        rule = arguments.get(0) or arguments.get("rule") or arguments.get("path")
        if rule is None or rule.type != "string" or function.type != "attribute":
            return
        path = walk.string_value(rule)
        if path and not path.startswith("/"):  # Such as `@mock.patch("a.b")`.
            return
        prefix = self._prefixes.get(walk.text(function.named_children[0]), "").rstrip("/")
        verbs = [walk.string_value(each) for each in operands(arguments.get("methods"))]
        for verb in [name] if name in _VERBS else verbs or ["GET"]:
            _endpoint(walk, f"{verb.upper() or 'ANY'} {prefix + path or '/'}", call, handler)

    def _django_pattern(self, walk: PythonWalker, call: Node) -> None:
        arguments = _arguments(walk, call)
        rule, view = arguments.get(0), arguments.get(1) or arguments.get("view")
        is_method = call.named_children[0].type == "attribute"
        if rule is None or view is None or rule.type != "string" or is_method:
            return
        path = self._included_under + walk.string_value(rule).removeprefix("^").removesuffix("$")
        if _called(walk, view) != "include":
            _endpoint(walk, f"ANY /{path}", call, _view(walk, view))
            return
        if (included := _arguments(walk, view).get(0)) and included.type == "string":
            _endpoint(walk, f"ANY /{path}*", call, walk.out.module(walk.string_value(included)))
        self._included_under = path


def _view(walk: PythonWalker, node: Node | None) -> Ref:
    """The function or class inside wrappers such as `login_required(Page.as_view())`."""
    while node is not None and node.type == "call":
        function = node.named_children[0]
        as_view = function.type == "attribute" and walk.last_name(function) == "as_view"
        node = function.named_children[0] if as_view else _arguments(walk, node).get(0)
    named = node is not None and walk.last_name(node) and "(" not in walk.text(node)
    return walk.visit(node if named else None)


def _endpoint(walk: PythonWalker, name: str, node: Node, handler: Ref) -> None:
    lines = (first_line(node), last_line(node))
    index = walk.out.define(name, "endpoint", "route", parent=NONE, scope=0, lines=lines)
    walk.out.relate("routes", index, handler, lines[0])


def _called(walk: PythonWalker, node: Node) -> str:
    """The last name of what a node calls, if it is a call."""
    return walk.last_name(node.named_children[0]) if node.type == "call" else ""


def _arguments(walk: PythonWalker, call: Node) -> dict[int | str, Node]:
    """A call's arguments, by position or by keyword."""
    arguments: dict[int | str, Node] = {}
    for position, node in enumerate(operands(call.named_children[-1])):
        if node.type == "keyword_argument":
            arguments[walk.text(node.child(0))] = node.named_children[-1]
        else:
            arguments[position] = node
    return arguments
