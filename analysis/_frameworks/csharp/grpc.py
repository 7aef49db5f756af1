"""gRPC's clients and servers, known by the names that the generator gives their classes."""

import re

from ..._application.code import Call, Definition, File
from ..._application.origins import PROJECT
from ..._application.rules import EVERY_NAME, Findings, Framework, OnCall, OnSubclass
from ..keys import calls_rpc, serves_rpc
from .names import has_modifier

# The classes are nested in one that has the service's name. They are seldom in the repository.
_CLIENT = re.compile(r"(?:^|\.)(\w+)\.\1Client(?:\(\))?\.\w+$|^(\w+)Client\(\)\.\w+$")
_SERVER = re.compile(r"(?:^|\.)(\w+)\.\1Base$|^(\w+)Base$")


def _services(names: list[str], pattern: re.Pattern[str]) -> list[str]:
    found = filter(None, map(pattern.search, names))
    return list(dict.fromkeys(each[1] or each[2] for each in found))


def _has_client(file: File) -> bool:
    return any(each.endswith(("Client", "client")) for each in file.words)


def _call(call: Call) -> Findings:
    caller = call.definition and call.definition.parent
    for service in _services(call.callee.names, _CLIENT):
        if not (caller and caller.key.endswith(f"{service}.{service}Client")):
            for method in dict.fromkeys((call.name, call.name.removesuffix("Async"))):
                yield calls_rpc(call.source, service, method, call.at)


def _server(cls: Definition) -> Findings:
    names = [name for each in (cls, *cls.lineage[1:]) for name in each.value.names]
    for service in _services(names, _SERVER):
        for method in cls.children:
            if method.role == "method" and has_modifier(method, "override"):
                yield serves_rpc(method.end, service, method.name, method.at)


FRAMEWORKS = (
    Framework(
        "gRPC",
        "clients, servers",
        (
            OnCall(("*Client()", f"{PROJECT}.*Client"), EVERY_NAME, _call, only_in=_has_client),
            OnSubclass(("*Base", f"{PROJECT}.*.*Base"), _server),
        ),
    ),
)
