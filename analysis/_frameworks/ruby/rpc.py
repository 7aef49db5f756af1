"""gRPC's stubs and services, and the root fields of graphql-ruby."""

import re

from ..._application.code import Call, Definition, File
from ..._application.rules import Findings, Framework, OnFile, OnSubclass
from ..inflection import camel_case
from ..keys import calls_rpc, resolves_field, serves_rpc
from .statements import constant_name

_ROOT = re.compile(r"(Query|Mutation|Subscription)(?:Type|Root)?")


def _grpc(file: File) -> Findings:
    """The generated code, which may not be in the project, has `Cart::Service` and `Cart::Stub`."""
    for index, fact in enumerate(file.facts.definitions):
        for base in (constant_name(file.facts, each.type).split("::") for each in fact.bases):
            if len(base) > 1 and base[-1] == "Service":
                methods = (e for e in file.definitions[index].children if e.role == "method")
                yield from (serves_rpc(each.end, base[-2], each.name, each.at) for each in methods)
    if file.imports("*_services_pb") or any(each.name == "Stub" for each in file.facts.sites):
        for call in file.calls:
            if service := _service_of(call.receiver.call):
                yield calls_rpc(call.source, service, call.callee.written, call.at)


def _service_of(made: Call | None) -> str:
    """The service whose stub a call makes."""
    written = made.callee.writings if made and made.callee.written == "Stub" else ()
    return next((each.written_owner.written for each in written), "")


def _fields(cls: Definition) -> Findings:
    root = _ROOT.fullmatch(cls.name)
    for field in cls.calls if root else ():
        if root and field.callee.written == "field" and (name := field[0].literal):
            resolver = cls.method(field["resolver_method"].literal or name)
            if separate := field.argument("mutation", "resolver", "subscription").definition:
                resolver = separate.method("resolve") or separate
            is_as_written = field["camelize"].literal == "false"
            spelt = name if is_as_written else name[0] + camel_case(name)[1:]
            yield from resolves_field(root[1], spelt, resolver and resolver.end, field.at)


FRAMEWORKS = (
    Framework("gRPC", "clients, servers", (OnFile(r"\.rb$", _grpc),)),
    Framework("graphql-ruby", "GraphQL resolvers", (OnSubclass("GraphQL.Schema.Object", _fields),)),
)
