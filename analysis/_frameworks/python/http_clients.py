"""Python's HTTP clients, and the clients that frameworks give to tests."""

from collections.abc import Iterator

from ..._application.code import Call, Definition, File, Value
from ..._application.findings import HOLE, Request
from ..._application.origins import UNTYPED
from ..._application.rules import Findings, Framework, OnCall
from ..http import under
from .values import VERBS, entered, option

_CLIENTS = entered(
    "requests", "requests*.Session()", "requests.session()", "httpx", "httpx*Client()",
    "aiohttp", "aiohttp*.ClientSession()",
    "fastapi*.TestClient()", "starlette*.TestClient()",
    "flask*.test_client()", "quart*.test_client()", "flask.testing.FlaskClient()",
    "django.test*Client()", "rest_framework.test*Client()",
    "django*TestCase().client", "django*TestCase().async_client",
    "rest_framework*TestCase().client", "flask_testing*TestCase().client",
)  # fmt: skip
_WITH_METHOD = ("request", "stream", "generic")
_SENDERS = (*VERBS, *_WITH_METHOD, "websocket_connect", "ws_connect")
_PLUGINS_FIXTURES = ("client", "admin_client", "async_client")  # pytest-django's, pytest-flask's.


def _request(call: Call, client: Value | None = None) -> Findings:
    name = call.name
    verbs = ["WEBSOCKET" if name.endswith("_connect") else name]
    if name in _WITH_METHOD:
        verbs = call.argument(0, "method").texts
    base = _base_url(client or call.receiver)
    for url in call.argument(int(name in _WITH_METHOD), "url", "path").texts:
        whole = under(base, url)
        for verb in verbs:
            yield Request(call.source, "" if HOLE in verb else verb.upper(), whole, call.at)


def _base_url(client: Value) -> str:
    for each in client.chain[:3]:  # `with` adds a call.
        ways = (0, "base_url") if each.is_a("aiohttp*.ClientSession()") else ("base_url",)
        if given := option(each, *ways):
            return given.text
    return ""


def _opened(call: Call) -> Findings:
    made = call.argument(0, "url").call
    request = made if made and made.is_to("urllib.request", "Request") else call
    verb = request["method"].literal or ("POST" if request.argument(1, "data") else "GET")
    for url in request.argument(0, "url").texts:
        yield Request(call.source, verb.upper(), url, call.at)


def _is_test(file: File) -> bool:
    return "test" in file.path.lower()


def _through_fixture(call: Call) -> Findings:
    """A request by a parameter with no type, for which pytest passes the fixture of that name."""
    name, test = call.receiver.written, call.definition
    if test is None or name not in test.parameters:
        return
    if test.name.startswith("test") or test.annotated("pytest*", "fixture"):
        client = _client_fixture(name, call, ())
        yield from () if client is None else _request(call, client)


def _client_fixture(name: str, call: Call, seen: tuple[Definition, ...]) -> Value | None:
    """What the fixture of a name gives, if that is a client."""
    fixture = next((each for each in _fixtures(name, call) if each not in seen), None)
    if fixture is None:
        return call.receiver if name in _PLUGINS_FIXTURES else None
    for given in fixture.value.result.items:
        # The `app` of `app.test_client()` is often another fixture, and so has no type.
        makers = (each.call.name for each in given.chain[:3] if each.call)
        if given.is_a(*_CLIENTS) or "test_client" in makers:
            return given
        if given.written in fixture.parameters and not given.call:
            return _client_fixture(given.written, call, (*seen, fixture))
    return None


def _fixtures(name: str, call: Call) -> Iterator[Definition]:
    """The project's fixtures of a name that a test can see, from the nearest."""
    file, cls = call.file, call.definition and call.definition.parent
    levels = range(1, file.path.count("/") + 2)
    shared = (file.module("." * level + "conftest").member(name) for level in levels)
    for each in (*([cls.member(name)] if cls else ()), file.look_up(name), *shared):
        if (found := each.definition) and found.annotated("pytest*", "fixture"):
            yield found


FRAMEWORKS = (
    Framework(
        "requests, httpx, aiohttp, urllib, test clients",
        "requests",
        (
            OnCall(_CLIENTS, _SENDERS, _request, through_wrappers=True),
            OnCall("urllib.request", "urlopen", _opened, through_wrappers=True),
            OnCall(UNTYPED, _SENDERS, _through_fixture, only_in=_is_test),
        ),
        packages=("requests", "httpx", "aiohttp"),
    ),
)
