"""gRPC servers and clients, from generated code or from a `.proto` that is loaded at run time."""

import re

from ..._application.code import Annotation, Call, File
from ..._application.rules import EVERY_NAME, Findings, Framework, OnAnnotation, OnCall
from ..keys import calls_rpc, serves_rpc
from .values import UNTYPED

_PACKAGES = ("@grpc/grpc-js*", "grpc", "grpc.*")
_NEST = "@nestjs/microservices"
_LOADED = re.compile(r".*\.load(?:PackageDefinition)?\(\)(?:\.\w+)*\.(\w+)(?:\(\)|\.service)")
_MAY_GIVE_A_CLIENT = re.compile(r"grpc|proto|client|microservices", re.IGNORECASE)


def _loaded_service(names: list[str]) -> str:
    return next((found[1] for found in map(_LOADED.fullmatch, names) if found), "")


def _add_service(call: Call) -> Findings:
    described, served = call[0], call[1]
    service = _loaded_service(described.names) or (
        described.written_owner.written
        if described.written == "service"
        else described.written.removesuffix("Service")
    )
    handlers = {name: each.ends for name, each in served.entries.items()}
    for cls in served.definitions:
        handlers |= {each.name: (each.end,) for each in cls.children}
    for name, ends in handlers.items():
        yield from (serves_rpc(each, service, name, call.at) for each in ends)


def _service_of_client(call: Call) -> str:
    made = call.receiver.call
    if made is None:
        return ""
    if made.is_to(f"{_NEST}.*", "getService"):
        return made[0].literal
    # A generated client is known by the credentials that it is made with.
    is_client = made[1].is_a(*_PACKAGES) and made.callee.written != "addService"
    generated = made.callee.written.removesuffix("Client") if is_client else ""
    return _loaded_service(call.receiver.names) or generated


def _request(call: Call) -> Findings:
    if service := _service_of_client(call):
        yield calls_rpc(call.source, service, call.callee.written, call.at)


def _may_have_a_client(file: File) -> bool:
    return any(_MAY_GIVE_A_CLIENT.search(each.source) for each in file.facts.imports)


def _nest_method(annotation: Annotation) -> Findings:
    if (method := annotation.definition) and (cls := method.parent):
        service, name = annotation[0].literal or cls.name, annotation[1].literal or method.name
        yield serves_rpc(method.end, service, name, annotation.at)


_ANYTHING = ("*", UNTYPED, "<project>*")

FRAMEWORKS = (
    Framework(
        "gRPC",
        "servers, clients",
        (
            OnCall(_PACKAGES, "addService", _add_service),
            OnCall(_ANYTHING, EVERY_NAME, _request, only_in=_may_have_a_client),
            OnAnnotation(_NEST, ("GrpcMethod", "GrpcStreamMethod", "GrpcStreamCall"), _nest_method),
        ),
    ),
)
