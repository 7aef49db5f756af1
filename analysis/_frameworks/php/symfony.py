"""Symfony's routes in attributes and in comments, and the controllers that YAML routes name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from ..._application.code import Annotation, Call, Definition, File
from ..._application.findings import ANY_METHOD, At, Guard, Handler, Mount, Provision, Route
from ..._application.rules import Findings, Framework, OnCall, OnFile
from ..._facts.expressions import Defined
from ..._paths import folders_above
from ..formats.symfony import action_key, router_at
from ..keys import links_to_route
from .names import lower

_ROUTING = ("Symfony.Component.Routing.A*", "Sensio.Bundle.FrameworkExtraBundle.Configuration")
_SECURITY = ("Symfony.Component.Security.Http.Attribute", _ROUTING[1])
_URL_MAKERS = ("Symfony.*Controller()", "Symfony.Component.Routing.*Interface()")
_IN_COMMENT = re.compile(r"""@Route\(\s*(?:(?:path\s*=\s*)?"([^"]*)")?((?:"[^"]*"|[^")])*+)\)""")
_NAME = re.compile(r'\bname\s*=\s*"([^"]*)"')
_METHODS = re.compile(r'\bmethods\s*=\s*(\{[^}]*\}|"[^"]*")')
_GRANTED = re.compile(r'@IsGranted\(\s*"([^"]*)"')


@dataclass(frozen=True)
class _Declared:
    """What one `Route` says. A localized route has several paths."""

    paths: list[str]
    name: str
    methods: list[str]
    at: At


def _declared(holder: Definition) -> Iterator[_Declared]:
    for each in holder.annotated(_ROUTING, "Route"):
        paths = [text for path in each.argument(0, "path").items for text in path.texts]
        methods = [_method(one.literal or one.written) for one in each["methods"].items]
        yield _Declared(paths or [""], each.argument(1, "name").text, methods, each.at)
    for path, options in _IN_COMMENT.findall(holder.fact.doc):
        methods = re.findall(r"\w+", "".join(_METHODS.findall(options)))
        yield _Declared([path], "".join(_NAME.findall(options)), methods, holder.at)


def _method(written: str) -> str:
    """`GET`, also from the name of the constant `Request::METHOD_GET`."""
    return written.removeprefix("METHOD_") or ANY_METHOD


def _guards(holder: Definition) -> list[Guard]:
    granted = [*map(_demand, holder.annotated(_SECURITY, ("IsGranted", "Security")))]
    return [Guard(f"IsGranted({each})") for each in granted + _GRANTED.findall(holder.fact.doc)]


def _demand(attribute: Annotation) -> str:
    return attribute.argument(0, "attribute").literal or "…"


def _routes(cls: Definition) -> Findings:
    outer = list(_declared(cls))
    methods = {m.name: m for each in reversed(cls.lineage) for m in each.children}
    actions = [(method, each) for method in methods.values() for each in _declared(method)]
    base = outer[0] if outer and actions else _Declared([""], "", [], cls.at)
    if not actions and (invoked := cls.method("__invoke")):
        actions = [(invoked, each) for each in outer]
    for action, route in actions:
        guards, name = (*_guards(cls), *_guards(action)), route.name and base.name + route.name
        router, handler = router_at(cls.file.path), Handler((action.end,))
        for path in (before + own for before in base.paths for own in route.paths):
            for method in base.methods + route.methods or [ANY_METHOD]:
                yield Route(router, method.upper(), path, handler, route.at, guards, name)


def _controllers(file: File) -> Findings:
    if not file.imports(r"Symfony\Component\Routing\A*", r"Sensio\*\Route"):
        return
    routes = [
        route
        for each in file.definitions
        if each.role == "class" and "abstract" not in each.fact.header.split()
        for route in _routes(each)
    ]
    yield from routes
    # The nearest folder that a YAML file imports gives the prefix.
    places = [file.path, *folders_above(file.path)] if routes else []
    for inner, outer in pairwise(places):
        yield Mount(router_at(inner), router_at(outer), "", file.at, is_fallback=True)


def _actions(file: File) -> Findings:
    facts, definitions = file.facts, file.definitions
    for full_name, (binding, *_) in facts.scopes[0].names.items():
        if isinstance(defined := facts.expressions[binding.value], Defined):
            for each in definitions[defined.definition].children:
                yield Provision(action_key(full_name, each.name), each.end, each.at)


def _link(call: Call) -> Findings:
    if name := call[0].literal:
        yield links_to_route(call.source, name, call.at)


FRAMEWORKS = (
    Framework(
        "Symfony",
        "routes, guards, route names",
        (
            OnFile(r"\.php$", _controllers),
            OnFile(r"Controller|Action", _actions),
            OnCall(_URL_MAKERS, lower("generate generateUrl redirectToRoute"), _link),
        ),
    ),
)
