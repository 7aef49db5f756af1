"""gRPC's generated stubs and base classes, and GraphQL's resolvers."""

import re

from ..._application.code import Annotation, Call, Definition, File
from ..._application.findings import Relation
from ..._application.rules import EVERY_NAME, Findings, Framework, OnAnnotation, OnCall, OnSubclass
from ..keys import calls_rpc, field_key, serves_rpc
from .classes import given, methods_of

# Generated code is in the project if it is committed, and otherwise looks like a library.
_BASES = ("*Grpc*ImplBase", "<project>.*Grpc*ImplBase")
_STUBS = ("*Grpc*Stub()*", "<project>.*Grpc*Stub()")
_BASE = re.compile(r"(\w+)Grpc(?:Kt)?\.\w+ImplBase$")
_STUB = re.compile(r"(\w+)Grpc(?:Kt)?\.\w+Stub\(\)(?:\.with\w+\(\))*$")
_ROOTS = ("Query", "Mutation", "Subscription")
_SPRING_GRAPHQL = "org.springframework.graphql.data.method.annotation"
_DGS = "com.netflix.graphql.dgs"


def _service(pattern: re.Pattern[str], names: list[str]) -> str:
    return next((found[1] for each in names if (found := pattern.search(each))), "")


def _server(cls: Definition) -> Findings:
    names = [name for each in cls.lineage for name in each.value.names]
    if service := _service(_BASE, names):
        for each in methods_of(cls):
            if each.fact.exported:
                yield serves_rpc(each.end, service, each.name, each.at)


def _has_stubs(file: File) -> bool:
    return any(each.endswith(("Stub", "Grpc")) for each in file.words)


def _client(call: Call) -> Findings:
    if service := _service(_STUB, call.receiver.names):
        yield calls_rpc(call.source, service, call.name, call.at)


def _resolver(annotation: Annotation) -> Findings:
    method = annotation.definition
    if method is None or method.kind != "function":
        return
    root = next((each for each in _ROOTS if each in annotation.name), "")
    type_ = root or annotation.argument("typeName", "parentType").literal or _parent_type(method)
    field = given(annotation, "name", "field").literal or method.name
    yield Relation("routes", field_key(type_, field), method.end, annotation.at)


def _parent_type(method: Definition) -> str:
    """The type that the class names, or else that of the first parameter or of its items."""
    for each in method.parent.annotated(_SPRING_GRAPHQL, "SchemaMapping") if method.parent else ():
        return each["typeName"].literal
    types = [t for each in method.parameters.values() for t in (each, *each.type_arguments)]
    return next((each.definition.name for each in types if each.definition), "")


FRAMEWORKS = (
    Framework(
        "gRPC",
        "RPCs",
        (OnSubclass(_BASES, _server), OnCall(_STUBS, EVERY_NAME, _client, only_in=_has_stubs)),
    ),
    Framework(
        "Spring for GraphQL, DGS",
        "resolvers",
        (
            OnAnnotation(_SPRING_GRAPHQL, "*Mapping", _resolver),
            OnAnnotation(_DGS, ("DgsData", *(f"Dgs{each}" for each in _ROOTS)), _resolver),
        ),
    ),
)
