"""HTTP clients: fetch, axios and their peers, and the clients that tests use."""

import re

from ..._application.code import Call, File, Value
from ..._application.findings import HOLE, Request
from ..._application.rules import EVERY_NAME, Findings, Framework, OnCall
from ..http import VERBS, under
from .routers import FASTIFY, HONO
from .values import UNTYPED, first_entry

_FETCHES = ("fetch", "cross-fetch", "isomorphic-fetch", "isomorphic-unfetch", "node-fetch")
_FETCH_OWNERS = ("", "window", "globalThis", "self", "undici", "cross-fetch", "expo/fetch")
_NUXT = ("$fetch", "ofetch", "useFetch", "useLazyFetch")

_LIBRARIES = ("axios", "got", "ky", "ky-universal", "ofetch", "redaxios")
_MAKERS = ("create", "extend")
_INSTANCES = (
    *(f"{library}*.{maker}()" for library in (*_LIBRARIES, "$fetch") for maker in _MAKERS),
    *("axios.AxiosInstance()", "axios.Axios()", "got.Got()", "ky.KyInstance()"),
    *("@nestjs/axios.HttpService()", "@nestjs/axios.HttpService().axiosRef"),
)
_CLIENTS = (*_LIBRARIES, *_INSTANCES)
_AGENTS = (
    *(
        "superagent",
        "superagent.agent()",
        "superagent-promise()",
        "supertest()",
        "supertest.agent()",
    ),
    *("supertest.Agent()", "supertest.SuperTest()", "supertest.SuperAgentTest()"),
    *("supertest/lib/agent()", "chai.request()"),
)
_ANGULAR = "@angular/common/http.HttpClient"
_ANGULAR_CLIENTS = (f"{_ANGULAR}()", "@angular/core.inject()")
_NAMES_A_PATH = re.compile(r"(?:endpoint|path|route|ur[il])$", re.IGNORECASE)


def _urls(value: Value) -> list[str]:
    """The texts of a URL, also one that is in a `URL` or a `Request`."""
    if (made := value.call) and made.name == "toString":
        made = made.receiver.call
    if made and made.is_to(("", "url"), ("URL", "Request")):
        if made[1].is_a("import.meta.url"):  # A file beside this one.
            return []
        bases = made[1].texts if made.name == "URL" and made[1] else [""]
        return [under(base, each) for base in bases for each in made[0].texts]
    texts = value.texts
    last = (value.parts or [value])[-1]
    if _NAMES_A_PATH.search(last.written) and last.text == HOLE and last.depends_on_caller:
        return []  # A wrapper's requests are those of its callers.
    return [each for each in texts if each != HOLE]


def _methods(options: Value) -> list[str]:
    """The methods that a record of options may give. The empty one is not known."""
    method = options["method"]
    if (call := method.call) and call.name in ("toUpperCase", "toLowerCase"):
        method = call.receiver
    if method.origins:
        return ["" if HOLE in each else each.upper() for each in method.texts]
    return [""] if any(each.name or each.passed for each in options.origins) else ["GET"]


def requests(call: Call, methods: list[str], texts: list[str]) -> Findings:
    if len(methods) > 1 and call.definition and call.definition.end != call.source:
        methods = [""]  # A wrapper chooses among them, and each of its calls makes only one.
    return (Request(call.source, each, url, call.at) for each in methods for url in texts)


def _fetch(call: Call) -> Findings:
    made = call[0].call
    options = made[1] if made and made.is_to("", "Request") and not call[1] else call[1]
    bases = (call[1]["baseURL"].texts if call.name in _NUXT else []) or [""]
    texts = [under(base, each) for base in bases for each in _urls(call[0])]
    return requests(call, _methods(options), texts)


def _is_sveltekit_loader(file: File) -> bool:
    return file.path.rpartition("/")[2].startswith(("+page", "+layout", "+server"))


def bases_of(client: Value) -> list[str]:
    """A client's base URLs. One that is not made in sight may have been given any."""
    for each in client.chain:
        if (made := each.call) is None or not made.arguments:
            break
        if base := first_entry(made[0], "baseURL", "baseUrl", "prefixUrl", "prefix"):
            return base.texts
    return [HOLE]


def _send(call: Call, client: Value, method: str = "") -> Findings:
    """`client(url, options)` or `client(options)`, or the same for one method."""
    has_url = bool(method) or bool(call[1]) or not (call[0].entries or call[0]["url"])
    url, options = (call[0], call[1]) if has_url else (call[0]["url"], call[0])
    own = call[-1].entries.get("baseURL")
    bases = own.texts if own else bases_of(client)
    texts = [under(base, each) for base in bases for each in _urls(url)]
    return requests(call, [method] if method else _methods(options), texts)


def _client_verb(call: Call) -> Findings:
    method = "" if call.name == "request" else call.name.removesuffix("Form").upper()
    return _send(call, call.receiver, method)


def _client_call(call: Call) -> Findings:
    return _send(call, call.callee) if call.callee.is_a(*_CLIENTS) else ()


def _imports_a_library(file: File) -> bool:
    return file.imports(*_LIBRARIES)


def _agent(call: Call) -> Findings:
    return requests(call, ["DELETE" if call.name == "del" else call.name.upper()], _urls(call[0]))


def _angular(call: Call) -> Findings:
    injection = call.receiver.call
    if call.receiver.is_a(f"{_ANGULAR}()") or (injection and injection[0].is_a(_ANGULAR)):
        yield from _open(call) if call.name == "request" else _agent(call)


def _open(call: Call) -> Findings:
    """A call that takes the method, and then the URL."""
    methods = ["" if HOLE in each else each.upper() for each in call[0].texts]
    return requests(call, methods, _urls(call[1]))


def _inject(call: Call) -> Findings:
    url = first_entry(call[0], "url", "path") or call[0]
    return requests(call, _methods(call[0]) if call[0].entries else ["GET"], _urls(url))


FRAMEWORKS = (
    Framework(
        "fetch, XMLHttpRequest",
        "requests",
        (
            OnCall(_FETCH_OWNERS, _FETCHES, _fetch, through_wrappers=True),
            OnCall((UNTYPED, "@sveltejs/*"), "fetch", _fetch, only_in=_is_sveltekit_loader),
            OnCall("XMLHttpRequest()", "open", _open, through_wrappers=True),
        ),
    ),
    Framework(
        "axios, ky, got, ofetch",
        "requests",
        (
            OnCall(("", "ofetch", "#app", "#imports"), _NUXT, _fetch, through_wrappers=True),
            OnCall(_CLIENTS, (*VERBS, "request", "postForm", "putForm"), _client_verb, True),
            OnCall(("", "*"), ("axios", "got", "ky", "create()", "extend()"), _client_call, True),
            # A field that holds a client may have any name.
            OnCall("*", EVERY_NAME, _client_call, True, only_in=_imports_a_library),
        ),
    ),
    Framework(
        "Angular's HttpClient",
        "requests",
        (OnCall(_ANGULAR_CLIENTS, (*VERBS, "request"), _angular, through_wrappers=True),),
    ),
    Framework(
        "superagent, supertest, and the test clients of Fastify and Hono",
        "requests",
        (
            OnCall(_AGENTS, (*VERBS, "del"), _agent, through_wrappers=True),
            OnCall(FASTIFY, "inject", _inject, through_wrappers=True),
            OnCall(HONO, "request", _fetch, through_wrappers=True),
        ),
    ),
)
