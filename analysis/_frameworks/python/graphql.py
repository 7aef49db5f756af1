"""The resolvers of GraphQL's root fields: Strawberry, Graphene and Ariadne."""

import re

from ..._application.code import Annotation, Call, Definition, Value
from ..._application.findings import At
from ..._application.rules import Findings, Framework, OnAnnotation, OnCall, OnSubclass
from ..keys import resolves_field
from .values import last_name

_ROOT = re.compile(r"(Quer|Mutation|Subscription)(?:y|ies|s)?(?:Type|Root)?$")
_ARIADNE = ("ariadne*Type()",)
_STRAWBERRY_FIELDS = ("field", "mutation", "subscription")


def _root(name: str) -> str:
    """The root that a type is, or by custom is merged into, as `BookQueries` into `Query`."""
    return found[1].replace("Quer", "Query") if (found := _ROOT.search(name)) else ""


def _camel_case(name: str) -> str:
    return re.sub(r"(?<=[^_])_(\w)", lambda found: found[1].upper(), name)


def _resolves(root: str, field: str, resolver: Definition | None, at: At) -> Findings:
    return resolves_field(root, field, resolver and resolver.end, at)


def _fields(cls: Definition) -> list[tuple[str, Call, At]]:
    """What a class's body assigns from a call."""
    file = cls.file
    declared = (each for each in file.facts.declarations if each.key == f"{cls.key}.{each.name}")
    made = ((each, cls.member(each.name).call) for each in declared)
    return [(each.name, call, At(file.path, *each.span)) for each, call in made if call]


def _strawberry(mark: Annotation) -> Findings:
    if (cls := mark.definition) is None:
        return
    root = _root(mark["name"].literal or cls.name)
    for method in cls.children:
        for field in method.annotated("strawberry*", _STRAWBERRY_FIELDS):
            name = field["name"].literal or _camel_case(method.name)
            yield from _resolves(root, name, method, field.at)
    for name, field, at in _fields(cls):
        if field.is_to("strawberry*", _STRAWBERRY_FIELDS):
            resolver = field.argument(0, "resolver").definition
            yield from _resolves(root, field["name"].literal or _camel_case(name), resolver, at)


def _graphene(cls: Definition) -> Findings:
    for name, field, at in () if cls.extends("graphene*.Mutation") else _fields(cls):
        if field.callee.is_a("graphene*"):
            resolver = field["resolver"].definition or cls.method(f"resolve_{name}")
            if mutation := field.receiver.definition:
                resolver = mutation.method("mutate") or mutation
            spelt = field["name"].literal or _camel_case(name)
            yield from _resolves(_root(cls.name), spelt, resolver, at)


def _ariadne_root(type_: Value) -> str:
    name = last_name(type_).removesuffix("()")
    if name == "ObjectType" and type_.call:
        return given if (given := type_.call[0].literal) == _root(given) else ""
    return _root(name)


def _ariadne(mark: Annotation) -> Findings:
    return _resolves(_ariadne_root(mark.receiver), mark[0].literal, mark.definition, mark.at)


def _ariadne_by_call(call: Call) -> Findings:
    return _resolves(_ariadne_root(call.receiver), call[0].literal, call[1].definition, call.at)


FRAMEWORKS = (
    Framework(
        "Strawberry, Graphene, Ariadne",
        "GraphQL resolvers",
        (
            OnAnnotation("strawberry*", "type", _strawberry),
            OnSubclass("graphene*.ObjectType", _graphene),
            OnAnnotation(_ARIADNE, ("field", "source"), _ariadne),
            OnCall(_ARIADNE, ("set_field", "set_source"), _ariadne_by_call),
        ),
    ),
)
