"""Which methods a view of Django's or the REST framework's answers, with what, and behind what."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..._application.code import Call, Definition, Value
from ..._application.findings import ANY_METHOD, Guard, Handler
from ..._application.names import fits
from .django_settings import SETTINGS
from .values import last_name, methods
from .views import Decorator, View, decorators, guards, verb_methods

_ONLY = {"require_GET": ["GET"], "require_POST": ["POST"], "require_safe": ["GET", "HEAD"]}
_LISTING = ("require_http_methods", "api_view")
_FORMS = (
    "django.*FormView", "django.*CreateView", "django.*UpdateView", "django.*.LoginView",
    "django.*.PasswordChangeView", "django.*.PasswordResetView", "django.*ResetConfirmView",
)  # fmt: skip
_REDIRECT = "django.*.RedirectView"
# The verbs that the libraries' own classes answer, by patterns of their names.
_INHERITED = {
    "GET": ("django.*View", "rest_framework.generics.*List*", "rest_framework.generics.Retrieve*"),
    "POST": (
        *_FORMS,
        _REDIRECT,
        "django.*DeleteView",
        "django.*.LogoutView",
        "rest_framework.generics.*Create*",
    ),
    "PUT": (*_FORMS, _REDIRECT, "rest_framework.generics.*Update*"),
    "PATCH": (_REDIRECT, "rest_framework.generics.*Update*"),
    "DELETE": (_REDIRECT, "django.*DeleteView", "rest_framework.generics.*Destroy*"),
}
_WITHOUT_GET = ("View", "LogoutView")
# What the libraries' methods call, for a subclass to override.
_SHARED_HOOKS = ("get_queryset", "get_object", "get_serializer_class")
_HOOKS = {
    "GET": ("get_context_data", "get_redirect_url", "list", "retrieve"),
    "POST": ("form_valid", "form_invalid", "get_success_url", "create", "perform_create"),
    "PUT": ("update", "perform_update"),
    "PATCH": ("partial_update", "update", "perform_update"),
    "DELETE": ("destroy", "perform_destroy"),
}
_ACCESS_MIXINS = ("LoginRequiredMixin", "PermissionRequiredMixin", "UserPassesTestMixin")
_POLICIES = ("authentication_classes", "permission_classes")


@dataclass(frozen=True)
class Answer:
    method: str
    handler: Handler
    guards: tuple[Guard, ...]


def answers(view: View, call: Call) -> Iterator[Answer]:
    """How a view answers. `call` is what routes to it."""
    found = view.value.definition
    if found and found.kind == "class" and view.as_view:
        yield from _of_class(found, view, view.as_view, call)
        return
    wrappers = [*view.wrappers, *(decorators(found) if found else ())]
    handler = Handler((found.end,)) if found else call.handler(view.value)
    verbs = _allowed(wrappers) or _inherited(view.value.names) or [ANY_METHOD]
    before = guards(wrappers)
    stated = {each.name: each.call[0] for each in wrappers if each.call}
    if found and "api_view" in stated:
        before += tuple(g for p in _POLICIES for g in _policy_guards(p, stated.get(p), found))
    yield from (Answer(verb, handler, before) for verb in verbs)


def _allowed(wrappers: Iterable[Decorator]) -> list[str]:
    for each in wrappers:
        if each.function.is_a("django.*", "rest_framework.*"):
            if each.name in _ONLY:
                return _ONLY[each.name]
            if each.name in _LISTING and each.call:
                listed = each.call.argument(0, "request_method_list", "http_method_names")
                return methods(listed) or ["GET"]
    return []


def _inherited(names: list[str]) -> list[str]:
    getting = [each for each in names if each.rpartition(".")[2] not in _WITHOUT_GET]
    return [
        verb
        for verb, patterns in _INHERITED.items()
        if any(fits(patterns, each) for each in (getting if verb == "GET" else names))
    ]


def _of_class(cls: Definition, view: View, as_view: Call, call: Call) -> Iterator[Answer]:
    names = {verb.upper(): name.literal for verb, name in as_view[0].entries.items()}
    if not names:
        verbs = [*dict(verb_methods(cls)), *_inherited(cls.value.names)]
        names = {verb: verb.lower() for verb in verbs} or {ANY_METHOD: "dispatch"}
    for verb, name in names.items():
        if allows(cls, verb):
            found = class_answer(cls, verb, name, as_view, call.at.line)
            yield Answer(verb, found.handler, guards(view.wrappers) + found.guards)


def allows(cls: Definition, verb: str) -> bool:
    listed = methods(cls.member("http_method_names"))
    return not listed or verb in listed or ANY_METHOD in listed


def class_answer(cls: Definition, verb: str, name: str, options: Call | None, line: int) -> Answer:
    """The answer of a class's method. `options` is a call whose keywords override the class's."""
    method, before = cls.method(name), list(_class_guards(cls, name))
    for policy in _POLICIES if cls.extends("rest_framework*") else ():
        before += _policy_guards(policy, (options and options[policy]) or cls.member(policy), cls)
    if method:
        before += guards(_on_method(decorators(method), ""))
        return Answer(verb, Handler((method.end,)), tuple(before))
    hooks = (each for each in (*_SHARED_HOOKS, *_HOOKS.get(verb, ())) if each not in _other(name))
    callees = tuple((each.end, line) for each in map(cls.method, hooks) if each)
    return Answer(verb, Handler((cls.end,), None, callees), tuple(before))


def _other(action: str) -> tuple[str, ...]:
    """The hooks that share a verb with a viewset's action, and that it does not call."""
    return {"list": ("retrieve", "get_object"), "retrieve": ("list",)}.get(action, ())


def _class_guards(cls: Definition, method: str) -> Iterator[Guard]:
    for each in cls.lineage:
        yield from guards(_on_method(decorators(each), method))
        if "dispatch" in each.member_names and (dispatch := each.method("dispatch")):
            yield from guards(_on_method(decorators(dispatch), ""))
            if method != "dispatch":
                yield Guard(f"{each.name}.dispatch", dispatch.end)
    for name in _ACCESS_MIXINS:
        if cls.extends(f"django.*.{name}"):
            test = cls.method("test_func") if name == "UserPassesTestMixin" else None
            yield Guard(name, test.end if test else None)


def _on_method(wrappers: Iterable[Decorator], method: str) -> Iterator[Decorator]:
    """Decorators, with those that `method_decorator` applies to a method in place of itself."""
    for each in wrappers:
        if each.name != "method_decorator" or each.call is None:
            yield each
        elif each.call.argument(1, "name").literal in ("dispatch", method):
            yield from map(Decorator.of, each.call[0].items)


def _policy_guards(policy: str, listed: Value | None, view: Definition) -> Iterator[Guard]:
    """The classes that a view lists for a policy, or else those that the settings do."""
    if not listed:
        defaults = view.file.module(SETTINGS).member("REST_FRAMEWORK")
        listed = defaults[f"DEFAULT_{policy.upper()}"]
    for each in (each for item in listed.items for each in item.items):  # `A | B` has two.
        module, _, name = each.literal.rpartition(".")
        found = view.file.module(module).member(name).definition if module else each.definition
        if (name := name or last_name(each)) not in ("", "AllowAny"):
            yield Guard(found.name, found.end) if found else Guard(name)
