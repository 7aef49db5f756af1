"""tonic, by the names that it gives to generated modules, clients and traits."""

import re
from collections.abc import Iterator

from ..._application.code import Call, File, Value
from ..._application.rules import Findings, Framework, OnFile
from ..._facts.expressions import Member
from ..keys import calls_rpc, serves_rpc

_SETTING = r"\.(?:\w+_compressed|max_\w+_size|\w*connect\w*|new|with_\w+)\(\)"
_CLIENT = re.compile(rf"(\w+)_client\.(\w+)Client(?:\(\))?(?:{_SETTING})*$")
_SERVER = re.compile(r"(\w+)_server\.(\w+)\(\)$")


def _service(value: Value, pattern: re.Pattern[str]) -> str:
    """`Greeter`, for something in `greeter_client` or `greeter_server` that is named after it."""
    found = filter(None, map(pattern.search, value.names))
    return next((each[2] for each in found if each[1].replace("_", "") == each[2].lower()), "")


def _awaited(file: File) -> Iterator[Call]:
    members = (each for each in file.facts.expressions if isinstance(each, Member))
    awaited = (file.value(each.of).written_call for each in members if each.name == "_awaited")
    return filter(None, awaited)


def _calls(file: File) -> Findings:
    if any(word.endswith(("Client", "Request")) or word == "tonic" for word in file.words):
        for call in _awaited(file):
            if len(call.arguments) == 1 and (service := _service(call.receiver, _CLIENT)):
                yield calls_rpc(call.source, service, call.callee.written, call.at)


def _servers(file: File) -> Findings:
    if "async_trait" not in file.words and "Status" not in file.words:
        return
    for block in file.facts.extensions:
        if block.bases and (service := _service(file.value(block.bases[0].type), _SERVER)):
            members = file.facts.scopes[block.members].names.values()
            for method in filter(None, (file.value(each[0].value).definition for each in members)):
                yield serves_rpc(method.end, service, method.name, method.at)


FRAMEWORKS = (
    Framework("tonic", "clients, servers", (OnFile(r"\.rs$", _calls), OnFile(r"\.rs$", _servers))),
)
