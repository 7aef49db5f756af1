"""Foundation: `URLSession`'s requests, and `ProcessInfo`'s environment."""

from ..._application.code import Call, File, Value
from ..._application.findings import HOLE, Request
from ..._application.routes import joined
from ..._application.rules import EVERY_NAME, Findings, Framework, OnCall
from ..keys import reads_variable

_FETCHES = ("data", "dataTask", "dataTaskPublisher", "download", "downloadTask", "bytes")
_APPENDS = ("appendingPathComponent", "appending")
_MAX_APPENDS = 20


def _name(call: Call) -> str:
    """A callee's name without its first label."""
    return call.callee.written.partition("(")[0]


def _url(value: Value) -> str:
    """The text of `URL(string:)`, with the paths that are appended to it."""
    parts: list[str] = []
    while (call := value.call) and _name(call) in _APPENDS and len(parts) < _MAX_APPENDS:
        parts.insert(0, call.argument(0, "path", "component").text)
        value = call.receiver
    if not (call and _name(call) == "URL" and call["string"]):
        return joined(HOLE, *parts)
    base = HOLE if call["relativeTo"] else ""
    return joined(base, call["string"].text, *parts)


def _request(call: Call) -> Findings:
    """A request is a GET unless its file sets its method."""
    made = call.result.identity
    methods = [
        value.literal.upper()
        for target, value, _ in call.file.stores
        if target.written == "httpMethod" and target.written_owner.identity == made
    ]
    for method in methods or ["GET"]:
        yield Request(call.source, method, _url(call["url"]), call.at)


def _call(call: Call) -> Findings:
    if _name(call) == "URLRequest" and call["url"] and not call.targets:
        yield from _request(call)
    elif _name(call) in _FETCHES and call.receiver.is_a("*URLSession*"):
        yield Request(call.source, "GET", _url(call.argument("from", "with", "for")), call.at)


def _sends_requests(file: File) -> bool:
    return not file.words.isdisjoint(("URLSession", "URLRequest"))


def _variable(call: Call) -> Findings:
    for name in call[0].texts:
        yield from reads_variable(call.source, name, call.at)


FRAMEWORKS = (
    Framework(
        "Foundation",
        "requests, environment variables",
        (
            OnCall(("", "*", "?*"), EVERY_NAME, _call, True, only_in=_sends_requests),
            OnCall("*ProcessInfo*.environment", "subscript", _variable, through_wrappers=True),
        ),
    ),
)
