"""HTTP routes of Flask, FastAPI and Django, with the prefixes that the file itself shows."""

from tree_sitter import Node

from ..._facts.expressions import ModuleNamed, Ref
from ..._facts.model import NONE
from ..walker import first_line, last_line
from .annotations import operands
from .expressions import ExpressionWalker

_VERBS = frozenset({"get", "post", "put", "patch", "delete", "head", "options", "websocket"})
_ROUTERS = {"Blueprint": "url_prefix", "Router": "prefix"}  # By ending, to take in subclasses.
_DJANGO_MODULES = ("django.urls", "django.conf.urls")
_DJANGO_PATTERNS = frozenset({"path", "re_path", "url"})
_REGISTRATIONS = {"add_url_rule": 2, "add_api_route": 1}  # The position of the handler.


class RouteWalker(ExpressionWalker):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._prefixes: dict[str, str] = {}
        self._included_under = ""
        self._uses_django_urls = any(f"from {module} import" in text for module in _DJANGO_MODULES)
        self._registers = self._uses_django_urls or any(name in text for name in _REGISTRATIONS)

    def note_router(self, name: str, value: Node) -> None:
        """Remember the prefix in `name = Blueprint(…)` or `name = APIRouter(…)`."""
        called = self._called(value) if value.type == "call" else ""
        if keyword := next((word for end, word in _ROUTERS.items() if called.endswith(end)), ""):
            prefix = self._arguments(value).get(keyword)
            self._prefixes[name] = self.string_value(prefix) if prefix else ""

    def route_by_decorator(self, decorator: Node, handler: Ref) -> None:
        name = self._called(decorator) if decorator.type == "call" else ""
        if name in _VERBS or name in ("route", "api_route"):
            self._register(decorator, name, handler)

    def _register(self, call: Node, name: str, handler: Ref) -> None:
        arguments, function = self._arguments(call), call.named_children[0]
        rule = arguments.get(0) or arguments.get("rule") or arguments.get("path")
        if rule is None or rule.type != "string" or function.type != "attribute":
            return
        path = self.string_value(rule)
        if path and not path.startswith("/"):  # Such as `@mock.patch("a.b")`.
            return
        prefix = self._prefixes.get(self.text(function.named_children[0]), "").rstrip("/")
        listed = arguments.get("methods")
        verbs = [self.string_value(each) for each in operands(listed)] if listed else []
        for verb in [name] if name in _VERBS else verbs or ["GET"]:
            self._endpoint(f"{verb.upper() or 'ANY'} {prefix + path or '/'}", call, handler)

    def on_call(self, node: Node) -> Ref:
        name = self._called(node) if self._registers else ""
        if name in _REGISTRATIONS:
            arguments = self._arguments(node)
            named = arguments.get("view_func") or arguments.get("endpoint")
            self._register(node, name, self._view(arguments.get(_REGISTRATIONS[name]) or named))
        elif name in _DJANGO_PATTERNS and self._uses_django_urls:
            arguments = self._arguments(node)
            rule, view = arguments.get(0), arguments.get(1) or arguments.get("view")
            if (
                rule
                and view
                and rule.type == "string"
                and node.named_children[0].type != "attribute"
            ):
                return self._django_pattern(node, rule, view)
        return super().on_call(node)

    def _django_pattern(self, node: Node, rule: Node, view: Node) -> Ref:
        outer = self._included_under
        path = outer + self.string_value(rule).removeprefix("^").removesuffix("$")
        if view.type != "call" or self._called(view) != "include":
            self._endpoint(f"ANY /{path}", node, self._view(view))
            return super().on_call(node)
        if (included := self._arguments(view).get(0)) and included.type == "string":
            self._endpoint(
                f"ANY /{path}*", node, self.out.add(ModuleNamed(self.string_value(included)))
            )
        self._included_under = path
        value = super().on_call(node)
        self._included_under = outer
        return value

    def _view(self, node: Node | None) -> Ref:
        """The function or class inside wrappers such as `login_required(Page.as_view())`."""
        while node is not None and node.type == "call":
            function = node.named_children[0]
            as_view = function.type == "attribute" and self.last_name(function) == "as_view"
            node = function.named_children[0] if as_view else self._arguments(node).get(0)
        named = node is not None and self.last_name(node) and "(" not in self.text(node)
        return self.visit(node if named else None)

    def _endpoint(self, name: str, node: Node, handler: Ref) -> None:
        lines = (first_line(node), last_line(node))
        index = self.out.define(name, "endpoint", "route", parent=NONE, scope=0, lines=lines)
        self.out.relate("routes", index, handler, lines[0])

    def _called(self, call: Node) -> str:
        return self.last_name(call.named_children[0])

    def _arguments(self, call: Node) -> dict[int | str, Node]:
        """A call's arguments, by position or by keyword."""
        arguments: dict[int | str, Node] = {}
        for position, node in enumerate(operands(call.named_children[-1])):
            if node.type == "keyword_argument":
                arguments[self.text(node.child(0))] = node.named_children[-1]
            else:
                arguments[position] = node
        return arguments
