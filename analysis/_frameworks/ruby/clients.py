"""Ruby's HTTP clients, and the requests that tests make."""

from collections.abc import Callable

from ..._application.code import Call, Value
from ..._application.findings import HOLE, Relation, Request
from ..._application.routes import joined
from ..._application.rules import Findings, Framework, OnCall
from ..._facts.model import CALLS
from ..._languages.ruby.calls import BLOCK
from ..http import VERBS, under
from .conventions import CONTROLLERS, constant, is_test

_NET_HTTP = ("Net.HTTP", "Net.HTTP()", "Net.HTTP.start()")
_NET_HTTP_VERBS = {"get_response": "get", "post_form": "post"} | {each: each for each in VERBS}
_CLIENTS = (*_NET_HTTP, "Faraday*", "HTTParty", "RestClient", "HTTP", "HTTP.*")
_SENDERS = (*VERBS, *map(str.title, VERBS))
_TESTS = ("", "ActionDispatch.*", "ActionController.TestCase()", "Rack.Test.*", "Capybara.*")


def _urls(given: Value) -> list[str]:
    """Its texts, also when it is parsed as a `URI`."""
    for each in given.chain[:3]:
        if (call := each.call) and (call.is_to("", "URI") or call.is_to("URI", ("parse", "join"))):
            if len(call.arguments) > 1:
                return [joined(*(part.text for part in call.arguments))]
            return call[0].texts
    return given.texts


def _requests(call: Call, verb: str, url: Value, base: str = "") -> Findings:
    # A function that sends by several verbs picks one by its arguments.
    beside = call.definition.calls if call.definition else ()
    rivals = set(VERBS) - {verb.lower()}
    named = (each for each in beside if each.callee.written.lower() in rivals)
    others = (each for each in named if each.is_to(_CLIENTS, _SENDERS))
    verb = "" if any(each[0].identity == url.identity for each in others) else verb
    for text in _urls(url):
        yield Request(call.source, verb.upper(), under(base, text), call.at)


def _request(call: Call) -> Findings:
    return _requests(call, call.name, call[0])


def _net_http(call: Call) -> Findings:
    """A connection is made to a host, which a path alone does not say."""
    made = call.receiver.call
    base = f"http://{made[0].text}" if made else ""
    return _requests(call, _NET_HTTP_VERBS[call.name], call[0], base)


def _net_http_request(call: Call) -> Findings:
    return _requests(call, call.name, call[0], HOLE)


def _faraday(call: Call) -> Findings:
    made = call.receiver.call
    base = "".join(_urls(made.argument(0, "url"))[:1]) if made else ""
    urls = (each[0] for each in call.inside if each.callee.written == "url")
    return _requests(call, call.name, call[0] or next(urls, call[0]), base or HOLE)


def _httparty(call: Call) -> Findings:
    classes = call.receiver.definition.lineage if call.receiver.definition else ()
    bases = (c[0].text for each in classes for c in each.calls if c.callee.written == "base_uri")
    base = next(bases, "")
    is_host = base and "://" not in base and not base.startswith((HOLE, "/"))
    return _requests(call, call.name, call[0], f"http://{base}" if is_host else base)


def _test_request(call: Call) -> Findings:
    """A test requests a path, or in a controller's own test names an action."""
    if call[BLOCK] or call.targets:
        return
    for text in call[0].texts:
        if text.isidentifier():
            yield from _action(call, text)
        elif text.startswith(("/", "http")):
            yield Request(call.source, call.name.replace("visit", "get").upper(), text, call.at)


def _action(call: Call, name: str) -> Findings:
    tested = [each[0] for each in call.around if each.callee.written == "describe"]
    if call.definition:
        cls = call.definition.parent if call.definition.kind == "function" else call.definition
        if cls and cls.name.endswith("ControllerTest"):
            tested.append(constant(call.file, cls.key.removesuffix("Test").replace(".", "::")))
    for controller in (each.definition for each in tested if each.is_a(*CONTROLLERS)):
        if action := controller and controller.method(name):
            yield Relation(CALLS, call.source, action.end, call.at)


def _client(
    of: str | tuple[str, ...], named: tuple[str, ...], read: Callable[[Call], Findings]
) -> OnCall:
    return OnCall(of, named, read, through_wrappers=True)


FRAMEWORKS = (
    Framework(
        "Net::HTTP, Faraday, HTTParty, RestClient, http.rb",
        "requests",
        (
            _client(_NET_HTTP, tuple(_NET_HTTP_VERBS), _net_http),
            _client("Net.HTTP", tuple(map(str.title, VERBS)), _net_http_request),
            _client(("Faraday", "RestClient", "HTTP", "HTTP.*()"), VERBS, _request),
            _client(("Faraday()", "Faraday.Connection()"), VERBS, _faraday),
            _client("HTTParty", VERBS, _httparty),
        ),
        packages=("Net", "Faraday"),
    ),
    Framework(
        "Rails tests, Rack::Test, Capybara",
        "requests",
        (OnCall(_TESTS, (*VERBS, "visit"), _test_request, through_wrappers=True, only_in=is_test),),
    ),
)
