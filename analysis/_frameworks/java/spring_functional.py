"""Spring's functional endpoints: `route().GET("/a", handler)`, and Kotlin's `router { }`."""

from ..._application.code import Call, File, Value
from ..._application.findings import Route
from ..._application.routes import joined
from ..._application.rules import Findings, Framework, OnCall
from ..spring import application

_PACKAGES = "org.springframework.web.*.function*"
_VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
_GROUPS = ("nest", "andNest", "path")
_BLOCKS = ("router", "coRouter", *_GROUPS)


def _uses_functions(file: File) -> bool:
    return file.imports(_PACKAGES)


def _path_in(predicate: Value) -> str:
    """The path of `"/a"`, or of a predicate such as `path("/a").and(accept(JSON))`."""
    if predicate.is_a("String()"):
        return predicate.text
    calls = (each.call for each in predicate.chain)
    return next((each[0].text for each in calls if each and each.name == "path"), "")


def _prefix(group: Call) -> str:
    is_kotlin_block = group.name == "nest" and len(group.arguments) == 1
    return _path_in(group.receiver if is_kotlin_block else group[0])


def _route(call: Call) -> Findings:
    around = call.around
    # The builder that a group's lambda is given has no declared type.
    if not call.is_to(_PACKAGES, _VERBS) and not any(each.name in _BLOCKS for each in around):
        return
    is_predicate = call.is_to("*.RequestPredicates", _VERBS) and not call.is_to("*()", _VERBS)
    holder = next((each for each in around if each.name in ("route", "andRoute")), None)
    holder = holder if holder and is_predicate else call
    if holder is call and len(call.arguments) < 2 and call[0].is_a("String()"):
        return
    prefixes = [_prefix(each) for each in reversed(around) if each.name in _GROUPS]
    path = joined(*prefixes, _path_in(call[0]))
    yield Route(application(call.at.path), call.name, path, holder.handler(holder[-1]), call.at)


FRAMEWORKS = (
    Framework(
        "Spring's router functions",
        "routes",
        (OnCall((_PACKAGES, "?*", ""), _VERBS, _route, only_in=_uses_functions),),
    ),
)
