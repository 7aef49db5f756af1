"""gRPC and Connect, by the names that their generators give to clients and servers."""

import re
from collections.abc import Iterator

from ..._application.code import Call, Definition, File, Value
from ..._application.rules import EVERY_NAME, Findings, Framework, OnCall, OnFile
from ..keys import calls_rpc, serves_rpc

_GENERATED = (".pb.go", ".pb.gw.go", ".connect.go", ".twirp.go")
_CLIENT = re.compile(r"(?:^|\.)(?:New(?=[A-Z]))?(\w+)Client\(\)$")
_UNIMPLEMENTED = re.compile(r"(?:^|\.)Un(?:implemented|safe)(\w+)(?:Server|Handler)\(\)$")
_CONTEXT = re.compile(r"ctx|context|^(?:c|background|todo|with\w+)$", re.IGNORECASE)
_REGISTER = re.compile(r"Register(\w+?)(?:Handler)?Server")


def _may_call(file: File) -> bool:
    if file.path.endswith(_GENERATED):
        return False
    return file.imports("*pb*", "*proto*", "*grpc*", "*/v1*") or any(
        word.endswith(("Client", "Request")) for word in file.words
    )


def _services(value: Value, pattern: re.Pattern[str]) -> list[str]:
    """What a value's type is named after, unless the project wrote that type by hand."""
    if any(not each.file.path.endswith(_GENERATED) for each in value.definitions):
        return []
    return list(dict.fromkeys(found[1] for name in value.names if (found := pattern.search(name))))


def _calls(file: File) -> Findings:
    """An RPC is exported and takes a context, which spares tracing most other calls."""
    for call in file.calls if _may_call(file) else ():
        name = call.callee.written
        if name[:1].isupper() and _CONTEXT.search(call[0].written):
            for service in _services(call.receiver, _CLIENT):
                yield calls_rpc(call.source, service, name, call.at)


def _methods_in(file: File) -> Iterator[tuple[Definition, Definition]]:
    """The methods that may be RPCs, each with its type."""
    for each in () if file.path.endswith((*_GENERATED, "_test.go")) else file.definitions:
        is_candidate = each.role == "method" and each.name[:1].isupper() and each.fact.owner
        if is_candidate and re.search("Context|Server", each.fact.header) and each.parent:
            yield each, each.parent


def _embedding_servers(file: File) -> Findings:
    for method, server in _methods_in(file):
        for service in (name for base in server.bases for name in _services(base, _UNIMPLEMENTED)):
            yield serves_rpc(method.end, service, method.name, method.at)


def _may_register(file: File) -> bool:
    is_by_hand = not file.path.endswith((*_GENERATED, "_test.go"))
    return is_by_hand and any(map(_REGISTER.fullmatch, file.words))


def _register(call: Call) -> Findings:
    """A server that embeds nothing. Without generated code, only its own file's methods count."""
    if not (registers := _REGISTER.fullmatch(call.name)):
        return
    declared = list(call.callee.definition.parameters.values()) if call.callee.definition else []
    interface = declared[-1].definition if declared else None
    for server in _implementations(call[-1]):
        listed = interface.children if interface else [m for m, _ in _methods_in(server.file)]
        for method in filter(None, (server.method(each.name) for each in listed)):
            if not method.file.path.endswith(_GENERATED):
                yield serves_rpc(method.end, registers[1], method.name, method.at)


def _implementations(value: Value) -> list[Definition]:
    """The structs that a value may be, also behind a constructor that returns an interface."""
    made = (each.written_call.callee.result for each in value.writings if each.written_call)
    return [c for each in (value, *made) for c in each.definitions if c.role == "struct"]


FRAMEWORKS = (
    Framework(
        "gRPC, Connect",
        "clients, servers",
        (
            OnFile(r"\.go$", _calls),
            OnCall(("*", "?", "<project>"), EVERY_NAME, _register, only_in=_may_register),
            OnFile(r"\.go$", _embedding_servers),
        ),
    ),
)
