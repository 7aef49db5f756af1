"""gRPC's stubs and servicers, whether or not the generated code is in the project."""

import re

from ..._application.code import Definition, File
from ..._application.origins import PROJECT
from ..._application.rules import Findings, Framework, OnFile, OnSubclass
from ..keys import calls_rpc, serves_rpc

_GENERATED = "_pb2_grpc.py"
_STUB = re.compile(r"\.(\w+)Stub\(\)$")
_REGISTRATION = re.compile(r"add_(\w+)Servicer_to_server")


def _serves(cls: Definition, service: str) -> Findings:
    for each in () if cls.file.path.endswith(_GENERATED) else cls.children:
        if each.kind == "function" and not each.name.startswith("_"):
            yield serves_rpc(each.end, service, each.name, each.at)


def _servicer(cls: Definition) -> Findings:
    names = [*cls.value.names[1:], *(each.name for each in cls.lineage[1:])]
    for name in names:
        if name.endswith("Servicer"):
            yield from _serves(cls, name.rpartition(".")[2].removesuffix("Servicer"))


def _uses(file: File) -> Findings:
    imported = (name for each in file.facts.imports for name in (each.source, *each.names))
    if file.path.endswith(_GENERATED) or not any("_pb2" in name for name in imported):
        return
    for call in file.calls:
        written = call.callee.written
        if added := _REGISTRATION.fullmatch(written):
            for cls in call.argument(0, "servicer").definitions:
                yield from _serves(cls, added[1])
            continue
        stub = call.receiver
        if written in ("future", "with_call"):
            stub, written = stub.written_owner, stub.written
        for found in filter(None, map(_STUB.search, stub.names)):
            yield calls_rpc(call.source, found[1], written, call.at)


FRAMEWORKS = (
    Framework(
        "gRPC",
        "clients, servers",
        (
            OnSubclass(("*Servicer", f"{PROJECT}.*Servicer"), _servicer),
            OnFile(r"\.py$", _uses),
        ),
    ),
)
