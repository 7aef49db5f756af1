"""PHP's HTTP clients, and those with which Laravel's and Symfony's tests make requests."""

import re

from ..._application.code import Call, Value
from ..._application.findings import HOLE, Request
from ..._application.routes import joined
from ..._application.rules import Findings, Framework, OnCall
from ..._describe.purpose import Purpose, purpose_of
from ..http import VERBS
from .names import ANYTHING, facade, lower

_JSON_VERBS = tuple(f"{each}json" for each in VERBS)
_ASYNC_VERBS = tuple(f"{each}async" for each in VERBS)

# A test case, after any of the calls that only prepare its next request. In Pest it has no class.
_PREPARED = r"(?:\.(?:actingas\w*|be|from\w*|following\w+|with\w+|disable\w+|flush\w+)\(\))*"
_LARAVEL_TEST = re.compile(
    r"(?:(?:Illuminate|Laravel|Orchestra)\.[\w.]*TestCase\(\)|\$this|test\(\)"
    rf"|pest\.laravel(?:\.\w+\(\))?){_PREPARED}\.\w+"
)
_ANY_TEST = re.compile(rf"[\w.]*TestCase\(\){_PREPARED}\.\w+json")
_HTTP = (*facade("Http"), "Illuminate.Http.Client.Factory()", "Illuminate.Http.Client.P*()")
_GUZZLE = ("GuzzleHttp.Client()", "GuzzleHttp.ClientInterface()")
_SYMFONY = (
    "Symfony.Contracts.HttpClient.HttpClientInterface()",
    "Symfony.*HttpClient.create()",
    "Symfony.*HttpClient.createforbaseuri()",
    "Symfony.*HttpClient*.withoptions()",
)
_BROWSERS = ("*TestCase.createclient()", "*TestCase().createclient()", "Symfony.*Browser()")


def _requests(call: Call, base: str) -> Findings:
    """The requests of `get(url)` and its like, or of `request(method, url)` and its like."""
    verb = call.name.lower().removesuffix("json").removesuffix("async")
    methods = [verb] if verb in VERBS else call.argument(0, "method").texts
    url = call.argument(int(verb not in VERBS), "uri", "url")
    if url.call and url.call.is_to("", "url"):
        url = url.call[0]
    for text in url.texts:
        is_whole = text.startswith(("http:", "https:")) or (
            base in ("/", HOLE) and text[:1] == HOLE
        )
        if not is_whole and base == HOLE and ("/" not in text or ":" in text.partition("/")[0]):
            continue  # It is too little to go by, or no HTTP.
        for method in methods:
            known = "" if HOLE in method else method.upper()
            yield Request(call.source, known, text if is_whole else joined(base, text), call.at)


def _test_request(call: Call) -> Findings:
    is_known = any(_LARAVEL_TEST.fullmatch(n) or _ANY_TEST.fullmatch(n) for n in call.callee.names)
    if is_known or _is_left_to_test_case(call):
        yield from _requests(call, "/")


def _is_left_to_test_case(call: Call) -> bool:
    """Whether a trait calls a method of the test case that will use it."""
    start = call.receiver.chain[-1]
    trait, method = start.definition, call.callee.definition
    if trait is None or trait.role != "trait" or call.definition not in trait.children:
        return False
    between = "".join(f".{each.name}()" for each in reversed(call.before))
    is_missing = method is None or "abstract" in method.fact.header.split()
    return is_missing and re.fullmatch(_PREPARED, between) is not None


def _base(given: list[Value]) -> str:
    """A client's base URL. One that is not seen may have been set by the container."""
    return next((each.text for each in given if each), HOLE)


def _facade_request(call: Call) -> Findings:
    earlier = call.before
    # Past a request the chain is a response, and past a fake it is no request at all.
    if not any(each.name in (*VERBS, "send", "pool", "fake", "response") for each in earlier):
        yield from _requests(call, _base([each[0] for each in earlier if each.name == "baseurl"]))


def _client_request(call: Call) -> Findings:
    given = [
        each[0] if each.name == "createforbaseuri" else each[0]["base_uri"] for each in call.before
    ]
    return _requests(call, _base(given))


def _browser_request(call: Call) -> Findings:
    return _requests(call, "/")


FRAMEWORKS = (
    Framework(
        "Laravel's HTTP client and tests, Pest",
        "requests",
        (
            OnCall(
                ANYTHING,
                (*VERBS, *_JSON_VERBS, "json", "call"),
                _test_request,
                through_wrappers=True,
                only_in=lambda file: purpose_of(file.path) is Purpose.TEST,
            ),
            OnCall(
                (*_HTTP, *(f"{each}.*()" for each in _HTTP)),
                (*VERBS, "send"),
                _facade_request,
                through_wrappers=True,
            ),
        ),
    ),
    Framework(
        "Guzzle, Symfony's HTTP client and tests",
        "requests",
        (
            OnCall(
                (*_GUZZLE, *_SYMFONY),
                (*VERBS, *_ASYNC_VERBS, *lower("request requestAsync")),
                _client_request,
                through_wrappers=True,
            ),
            OnCall(
                _BROWSERS,
                lower("request jsonRequest xmlHttpRequest"),
                _browser_request,
                through_wrappers=True,
            ),
        ),
    ),
)
