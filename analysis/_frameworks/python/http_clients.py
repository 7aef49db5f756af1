"""Python's HTTP clients."""

from ..._application.code import Call
from ..._application.findings import Request
from ..._application.rules import Findings, Framework, OnCall

_CLIENTS = ("requests", "requests*.Session()", "httpx", "httpx.*Client()")
_VERBS = ("get", "post", "put", "patch", "delete", "head", "options")


def _request(call: Call) -> Findings:
    for url in call.argument(0, "url").texts:
        yield Request(call.source, call.name.upper(), url, call.at)


FRAMEWORKS = (
    Framework(
        "requests, httpx", "requests", (OnCall(_CLIENTS, _VERBS, _request, through_wrappers=True),)
    ),
)
