"""Clients that are generated from an OpenAPI description, whose paths have `{parameters}`."""

import re

from ..._application.code import Call, File, Value
from ..._application.findings import HOLE, Request
from ..._application.routes import joined
from ..._application.rules import Findings, Framework, OnCall, OnFile
from ..http import VERBS
from .http_clients import bases_of, requests
from .values import SCRIPTS, first_entry

# What a file of operations imports, for Hey API, openapi-typescript-codegen and OpenAPI Generator.
_RUNTIMES = (
    *("*/client.gen*", "@hey-api/client-*", "*/core/request*", "*/core/BaseHttpRequest*"),
    *("../runtime", "../runtime.js"),
)
_PARAMETER = re.compile(r"\{[^{}]*\}")


def _path(value: Value) -> str:
    """A path as the description has it, from before its parameters are filled in."""
    template = next((v for v in value.chain if not (v.call and v.call.name == "replace")), value)
    return _PARAMETER.sub(HOLE, template.text)


def _operations(file: File) -> Findings:
    """Each operation hands its runtime a record with the path. The base is set elsewhere."""
    if file.imports(*_RUNTIMES):
        for call in file.calls:
            method = call[-1]["method"].literal or call[0]["method"].literal or call.callee.written
            for each in call.arguments if method.lower() in VERBS else ():
                if (path := _path(first_entry(each, "url", "path"))).startswith("/"):
                    yield Request(call.source, method.upper(), HOLE + path, call.at)
    if file.imports("./common", "../common"):
        yield from _axios_operations(file)


def _axios_operations(file: File) -> Findings:
    """OpenAPI Generator's axios clients keep the path and the method in two variables."""
    names = ("localVarPath", "localVarRequestOptions")
    scopes = [each.names for each in file.facts.scopes if names[0] in each.names]
    calls = [each for each in file.calls if each[0].written == names[0] and each.name == "URL"]
    for scope, call in zip(scopes, calls, strict=False):
        if options := scope.get(names[1]):
            method = file.value(options[0].value)["method"].texts[:1]
            yield from requests(call, method, [HOLE + _path(call[0])])


def _openapi_fetch(call: Call) -> Findings:
    path = _path(call[0])
    return requests(call, [call.name], [joined(base, path) for base in bases_of(call.receiver)])


def _openapi_query(call: Call) -> Findings:
    return requests(call, [call[0].literal.upper()], [HOLE + _path(call[1])])


FRAMEWORKS = (
    Framework(
        "Hey API, openapi-typescript-codegen, OpenAPI Generator",
        "requests",
        (OnFile(SCRIPTS, _operations),),
    ),
    Framework(
        "openapi-fetch",
        "requests",
        (
            OnCall("openapi-fetch*()", tuple(map(str.upper, VERBS)), _openapi_fetch),
            OnCall(
                "openapi-react-query()",
                ("queryOptions", "useMutation", "useQuery", "useSuspenseQuery"),
                _openapi_query,
            ),
        ),
    ),
)
