"""ASP.NET Core's authorization and filters, as guards."""

from collections.abc import Sequence

from ..._application.code import Call, Definition, Value
from ..._application.findings import Guard
from .names import attributes, class_of, types

_FILTERS = types("*FilterAttribute", "I*Filter", "AuthorizeAttribute")
_FILTER_METHODS = (
    "OnAuthorizationAsync", "OnAuthorization", "InvokeAsync", "OnResourceExecutionAsync",
    "OnResourceExecuting", "OnActionExecutionAsync", "OnActionExecuting", "OnResultExecuting",
)  # fmt: skip
_BUILT_IN = ("ValidateAntiForgeryToken", "AutoValidateAntiforgeryToken", "EnableRateLimiting")


def filter_guard(cls: Definition) -> Guard:
    """A filter goes by the name of its class, and leads to the method that runs."""
    method = next(filter(None, map(cls.method, _FILTER_METHODS)), cls)
    return Guard(cls.name.removesuffix("Attribute"), method.end)


def policy_guard(name: str, policies: list[Value]) -> Guard:
    listed = ", ".join(filter(None, (each.literal for each in policies)))
    return Guard(f"{name}({listed})" if listed else name)


def attribute_guards(found: Sequence[Call]) -> tuple[Guard, ...]:
    """The guards among the attributes of a handler and of its class."""
    if attributes(found, "AllowAnonymous"):
        lifted = attributes(found, "Authorize")
        found = [each for each in found if each not in lifted]
    return tuple(filter(None, map(_guard, found)))


def _guard(attribute: Call) -> Guard | None:
    name = attribute.name.partition("`")[0].removesuffix("Attribute")
    if cls := class_of(attribute.callee):
        return filter_guard(cls) if cls.extends(*_FILTERS) else None
    if name == "Authorize":
        return policy_guard(name, [attribute.argument(0, "policy", "Policy"), attribute["Roles"]])
    if name in ("ServiceFilter", "TypeFilter"):
        cls = class_of(next(iter(attribute.type_arguments), attribute[0]))
        return filter_guard(cls) if cls else Guard(name)
    return Guard(name) if name in _BUILT_IN else None
