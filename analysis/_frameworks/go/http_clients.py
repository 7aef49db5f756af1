"""Go's HTTP clients: net/http, httptest and resty."""

from ..._application.code import Call, Value
from ..._application.findings import HOLE, Request
from ..._application.rules import Findings, Framework, OnCall
from .routing import VERBS, method_in
from .tables import rows_of

_CLIENTS = (
    "net/http",
    "net/http.DefaultClient",
    "net/http.Client()",
    "net/http/httptest.*Client()",
)
_BUILDERS = ("net/http", "net/http/httptest", "github.com/hashicorp/go-retryablehttp")
_RESTY = tuple(
    f"{package}.{made}"
    for package in ("github.com/go-resty/resty", "resty.dev", "gopkg.in/resty")
    for made in ("*R()", "*Request()", "*R().*Set*()", "*Request().*Set*()")
)


def _urls(value: Value) -> list[str]:
    """The texts of a URL, also of one that has been through `url.Parse`."""
    call = value.call
    parsed = call.receiver.call if call and call.name == "String" else None
    return (parsed[0] if parsed and parsed.is_to("net/url", "Parse*") else value).texts


def _by_verb(call: Call) -> Findings:
    method = call.name.removesuffix("Form").upper()
    return (Request(call.source, method, url, call.at) for url in _urls(call[0]))


def _new_request(call: Call) -> Findings:
    first = int(call.name.endswith("WithContext"))
    for row in rows_of(call[first + 1]):
        for url in _urls(row.fill(call[first + 1])):
            # A test of one handler needs some URL, and takes the shortest.
            if url.partition("?")[0] != "/" or not call.at.path.endswith("_test.go"):
                yield Request(call.source, method_in(row.fill(call[first])), url, call.at)


def _resty(call: Call) -> Findings:
    is_general = call.name == "Execute"
    method = method_in(call[0]) if is_general else call.name.upper()
    bases = (each[0].text for each in call.before if each.name in ("SetBaseURL", "SetHostURL"))
    base = next(bases, HOLE).rstrip("/")
    for url in _urls(call[int(is_general)]):
        yield Request(call.source, method, base + url if url.startswith("/") else url, call.at)


FRAMEWORKS = (
    Framework(
        "net/http's client, httptest, resty",
        "requests",
        (
            OnCall(_CLIENTS, ("Get", "Head", "Post", "PostForm"), _by_verb, through_wrappers=True),
            OnCall(
                _BUILDERS,
                ("NewRequest", "NewRequestWithContext"),
                _new_request,
                through_wrappers=True,
            ),
            OnCall(_RESTY, (*map(str.title, VERBS), "Execute"), _resty, through_wrappers=True),
        ),
    ),
)
