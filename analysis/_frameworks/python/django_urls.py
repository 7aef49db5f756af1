"""Django's URL patterns, and the routers of its REST framework.

Each call of `path` is a router of its own, which the lists that hold it mount.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..._application.code import Call, Definition, File, Value
from ..._application.findings import ANY_METHOD, HOLE, Handler, Mount, Prefix, Route, Unread
from ..._application.rules import Findings, Framework, OnCall, OnFile
from ..keys import links_to_route
from .django_views import allows, answers, class_answer
from .values import is_false, is_true, is_untyped, methods, option, paths, with_paths
from .views import unwrapped

_URLS = ("django.urls*", "django.conf.urls")
_ROUTERS = ("rest_framework*Router()",)
_NAMED_GROUP = re.compile(r"\(\?P<(\w+)>(?:[^()]|\([^()]*\))*\)")
_MAX_NESTING = 8
# A viewset's actions: the verb, whether it is on one object, and the mixin that supplies it.
_STANDARD_ACTIONS = {
    "list": ("GET", False, "List"),
    "create": ("POST", False, "Create"),
    "retrieve": ("GET", True, "Retrieve"),
    "update": ("PUT", True, "Update"),
    "partial_update": ("PATCH", True, "Update"),
    "destroy": ("DELETE", True, "Destroy"),
}


class _Action(NamedTuple):
    """A viewset's route. One that `is_detail` is on one object. `options` is its `@action`."""

    verb: str
    method: str
    is_detail: bool
    ending: str
    name: str
    options: Call | None


def _readable(pattern: str) -> str:
    """A regular expression as Django's admin docs show it: `^a/(?P<n>.+)$`, `a/<n>`."""
    plain = _NAMED_GROUP.sub(
        lambda g: f"<{'path:' * g[0].endswith(('.*)', '.+)'))}{g[1]}>", pattern
    )
    return re.sub(r"\\([./-])", r"\1", re.sub(r"^\^|\$$|\\Z$", "", plain))


def _pattern(call: Call) -> Findings:
    if call.definition and call.definition.name == "get_urls":  # The admin site mounts these.
        yield Mount(call.result.identity, "", HOLE, call.at)
    view, route = call.argument(1, "view"), call.argument(0, "route", "regex")
    for target, spelt in with_paths(view, route, paths):
        yield from _routes(call, target, spelt)


def _routes(call: Call, target: Value, spelt: list[str]) -> Findings:
    router = call.result.identity
    for path in spelt if call.name == "path" else map(_readable, spelt):
        if (made := target.call) and made.is_to(_URLS, "include"):
            yield from _included(made.argument(0, "arg"), made["namespace"].literal, path, call)
        elif target.written == "urls" or len(target.items) > 1:
            yield from _included(target, "", path, call)
        else:
            name = call.argument(3, "name").literal
            for each in answers(unwrapped(target), call):
                yield Route(router, each.method, path, each.handler, call.at, each.guards, name)


def _included(given: Value, namespace: str, prefix: str, call: Call) -> Findings:
    parent, application, items = call.result.identity, "", given.items
    if len(items) in (2, 3) and items[1].literal:  # `(patterns, "application")`
        given, application = items[0], items[1].literal
    module = call.file.module(given.literal) if given.literal else given
    if file := module.file:
        routers = [file.path]
        application = file.variable("app_name").literal or application
    else:
        routers = [] if given.literal else list(_routers(given, 0))
    for router in routers:
        for name in dict.fromkeys((namespace or application, application or namespace)):
            yield Mount(router, parent, prefix, call.at, (), name and f"{name}:")
    if not routers and (given.literal or not is_untyped(given)):  # A library's.
        yield Route(parent, ANY_METHOD, f"{prefix}*", Handler(), call.at)
    elif not routers and items:
        yield Unread("URL patterns that are chosen at run time", call.at)


def _routers(patterns: Value, depth: int) -> Iterator[str]:
    """The routers in a list of patterns."""
    for each in patterns.items if depth < _MAX_NESTING else ():
        if each.owner.is_a(*_ROUTERS):
            yield each.owner.identity
        elif (call := each.call) is None:
            continue
        elif call.is_to(_URLS, ("path", "re_path", "url")):
            yield each.identity
        elif call.receiver.is_a(*_ROUTERS):
            yield call.receiver.identity
        else:  # Such as `i18n_patterns` and `format_suffix_patterns`.
            yield from (router for a in call.arguments for router in _routers(a, depth + 1))


def _module(file: File) -> Findings:
    """A module's patterns are on a router that is known by the module's path."""
    if "urlpatterns" not in file.facts.scopes[0].names:
        return
    added = (call[-1] for call in file.calls if call.receiver.written == "urlpatterns")
    for patterns in (file.look_up("urlpatterns"), file.variable("urlpatterns"), *added):
        for router in _routers(patterns, 0):
            yield Mount(router, file.path, "", file.at)


def _registered(call: Call) -> Findings:
    router, prefix = call.receiver, _readable(paths(call.argument(0, "prefix"))[0])
    if (viewset := call.argument(1, "viewset").definition) is None:
        yield Route(router.identity, ANY_METHOD, f"{prefix}/*", Handler(), call.at)
        return
    yield Prefix(router.identity, _nesting(router, 0))
    slash = "" if is_false(option(router, "trailing_slash")) else "/"
    lookup = viewset.member("lookup_url_kwarg").literal or viewset.member("lookup_field").literal
    base = call.argument(2, "basename").literal or _model_name(viewset)
    for verb, method, is_detail, ending, name, options in _actions(viewset):
        parts = filter(None, (prefix, f"<{lookup or 'pk'}>" if is_detail else "", ending))
        path = (joined := "/".join(parts)) and joined + slash
        if allows(viewset, verb):
            found = class_answer(viewset, verb, method, options, call.at.line)
            yield Route(
                router.identity, verb, path, found.handler, call.at, found.guards, f"{base}-{name}"
            )


def _nesting(router: Value, depth: int) -> str:
    """The prefix of a router from drf-nested-routers."""
    if depth >= _MAX_NESTING or not (router.is_a("*.Nested*") and (made := router.call)):
        return ""
    above = _nesting(made.argument(0, "parent_router"), depth + 1)
    return f"{above}{made.argument(1, 'parent_prefix').text}/<{made['lookup'].text}_pk>/"


def _model_name(viewset: Definition) -> str:
    models = (each.definition for each in reversed(viewset.member("queryset").chain))
    return next((each.name.lower() for each in models if each), "")


def _actions(viewset: Definition) -> Iterator[_Action]:
    for method, (verb, is_detail, mixin) in _STANDARD_ACTIONS.items():
        bases = [f"*.{mixin}ModelMixin", "*.ModelViewSet"]
        bases += ["*.ReadOnlyModelViewSet"] if verb == "GET" else []
        if viewset.method(method) or viewset.extends(*bases):
            yield _Action(verb, method, is_detail, "", "detail" if is_detail else "list", None)
    for function in (each for cls in viewset.lineage for each in cls.children):
        for mark in function.annotations if viewset.method(function.name) == function else ():
            if mark.name == "action":
                verbs = methods(mark.argument(0, "methods")) or ["GET"]
                yield from _extra_actions(function, function, verbs)
            elif mark.receiver.written == "mapping" and (first := mark.receiver.owner.definition):
                yield from _extra_actions(first, function, [mark.name.upper()])


def _extra_actions(marked: Definition, handler: Definition, verbs: list[str]) -> Iterator[_Action]:
    """What a method's `@action` routes. By `@marked.mapping.delete`, another may handle a verb."""
    for mark in marked.annotated("rest_framework*", "action"):
        ending = _readable(mark["url_path"].text) or marked.name
        name = mark["url_name"].literal or marked.name.replace("_", "-")
        for verb in verbs:
            yield _Action(
                verb, handler.name, is_true(mark.argument(1, "detail")), ending, name, mark
            )


def _default_router(call: Call) -> Findings:
    yield Route(call.result.identity, "GET", "", Handler(), call.at, (), "api-root")


def _reversed(call: Call) -> Findings:
    for name in call.argument(0, "viewname", "to").texts:
        if HOLE not in name and "/" not in name:
            yield links_to_route(call.source, name, call.at)


FRAMEWORKS = (
    Framework(
        "Django",
        "routes, guards",
        (
            OnCall(_URLS, ("path", "re_path", "url"), _pattern),
            OnFile(r"\.py$", _module),
            OnCall(
                ("django.urls*", "django.shortcuts", "rest_framework.reverse"),
                ("reverse", "reverse_lazy", "redirect", "resolve_url"),
                _reversed,
            ),
        ),
        packages=("django",),
    ),
    Framework(
        "Django REST framework",
        "routes, guards",
        (
            OnCall(_ROUTERS, "register", _registered),
            OnCall("rest_framework*", "DefaultRouter", _default_router),
        ),
        packages=("rest_framework",),
    ),
)
