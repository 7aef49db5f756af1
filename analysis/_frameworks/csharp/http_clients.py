""".NET's HTTP clients, with those that tests get from `WebApplicationFactory`."""

import re

from ..._application.code import Annotation, Call, Value
from ..._application.findings import HOLE, Request, Unread
from ..._application.routes import joined
from ..._application.rules import Findings, Framework, OnAnnotation, OnCall
from .names import NOT_OURS, OUTSIDE, instances

_METHODS = ("Get", "Post", "Put", "Patch", "Delete", "Head", "Options")
_MAKERS = ("CreateClient", "CreateDefaultClient", "CreateHttpClient", "GetTestClient")
_CLIENTS = (*instances("HttpClient", *_MAKERS), *(f"?*.{each}()" for each in _MAKERS))
_PLAIN = {f"{each}Async": each for each in _METHODS[:5]} | dict.fromkeys(
    ("GetStringAsync", "GetStreamAsync", "GetByteArrayAsync"), "Get"
)
_JSON = {f"{each}AsJsonAsync": each for each in ("Post", "Put", "Patch")} | {
    "GetFromJsonAsync": "Get",
    "GetFromJsonAsAsyncEnumerable": "Get",
    "DeleteFromJsonAsync": "Delete",
}


def method_of(value: Value) -> str:
    """The method that `HttpMethod.Post`, `new HttpMethod("POST")` or a string names, if any."""
    given = value.call[0] if value.call else value
    names = {name.rpartition(".")[2] for name in value.names}.intersection(_METHODS)
    return (names.pop() if len(names) == 1 else given.literal).upper()


def _urls(value: Value) -> list[str]:
    """The texts of a string, or of what makes a URI from one."""
    call = value.call
    if call and call.name == "Uri" and call[1] and not call[1].is_a("*UriKind*"):
        return [joined(HOLE, each) for each in call[1].texts]
    if call and call.name in ("Uri", "AddQueryString", "UriBuilder"):
        return call[0].texts
    return value.texts


def _requests(call: Call, method: str, url: Value) -> Findings:
    urls = _urls(url)
    if urls == [HOLE] and (not url.depends_on_caller or _implements_interface(call)):
        yield Unread("the URL of a request is not known", call.at)
    yield from (Request(call.source, method.upper(), each, call.at) for each in urls if each)


def _implements_interface(call: Call) -> bool:
    """Whether a call is in a method that its callers may reach unseen, through an interface."""
    method = call.definition
    supertypes = method.parent.lineage[1:] if method and method.parent else ()
    return any(
        method and each.role == "interface" and each.method(method.name) for each in supertypes
    )


def _send(call: Call) -> Findings:
    return _requests(call, (_PLAIN | _JSON).get(call.name, ""), call.argument("requestUri", 0))


def _message(call: Call) -> Findings:
    return _requests(call, method_of(call.argument("method", 0)), call.argument("requestUri", 1))


def _address(setter: Call) -> Findings:
    """`RequestUri = …`, with the `Method` that the same function gives the same message."""
    message = setter.receiver
    nearby = setter.definition.calls if setter.definition else setter.file.calls
    given = [
        each[0]
        for each in nearby
        if each.callee.written == "set_Method" and each.receiver.identity == message.identity
    ]
    method = given[0] if given else message.call[0] if message.call else None
    return _requests(setter, method_of(method) if method else "GET", setter[0])


def _rest_request(call: Call) -> Findings:
    method = call.argument("method", 1)
    return _requests(call, method_of(method) if method else "", call.argument("resource", 0))


def _refit(attribute: Annotation) -> Findings:
    owner = attribute.definition and attribute.definition.parent
    if owner and owner.role == "interface" and (path := attribute[0].literal).startswith("/"):
        url = re.sub(r"\{[^{}]*\}", HOLE, path)
        method = attribute.name.removesuffix("Attribute").upper()
        yield Request(attribute.source, method, HOLE + url, attribute.at)


FRAMEWORKS = (
    Framework(
        "HttpClient, RestSharp, Refit",
        "requests",
        (
            OnCall(_CLIENTS, tuple(_PLAIN), _send, through_wrappers=True),
            OnCall(NOT_OURS, tuple(_JSON), _send, through_wrappers=True),
            OnCall(OUTSIDE, "HttpRequestMessage", _message, through_wrappers=True),
            OnCall(instances("HttpRequestMessage"), "set_RequestUri", _address, True),
            OnCall(OUTSIDE, "RestRequest", _rest_request, through_wrappers=True),
            OnAnnotation(OUTSIDE, tuple(f"{each}Attribute" for each in _METHODS), _refit),
        ),
    ),
)
