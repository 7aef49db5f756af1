"""The JVM's HTTP clients, those declared as interfaces, and those that tests use."""

import re

from ..._application.code import Annotation, Call, File, Value
from ..._application.findings import ANY_METHOD, HOLE, Request
from ..._application.routes import joined
from ..._application.rules import Findings, Framework, OnAnnotation, OnCall, OnFile
from ..http import VERBS
from ..spring import application, with_defaults
from .classes import SOURCE_FILES, classes_in, constant_names, given
from .spring_mappings import operations_of

_TEMPLATES = (
    "org.springframework.web.client.RestTemplate()",
    "org.springframework.web.client.RestOperations()",
    "org.springframework.boot.*.RestTemplateBuilder()*.build()",
    "org.springframework.boot.*.TestRestTemplate()*",
)
_TEMPLATE_METHODS = (
    "getForObject", "getForEntity", "postForObject", "postForEntity", "postForLocation", "put",
    "patchForObject", "delete", "headForHeaders", "optionsForAllow", "exchange", "execute",
)  # fmt: skip
_FLUENT = ("org.springframework.web.*.WebClient*", "org.springframework.web.client.RestClient*")
_FLUENT_TESTS = (
    "org.springframework.test.*TestClient*",
    "org.springframework.test.*.MockMvcTester*",
)
_MOCK_MVC = ("org.springframework.*RequestBuilders", "org.springframework.test.*.MockMvc()")
_BUILDERS = ("java.net.http.HttpRequest*", "okhttp3.Request.Builder*")
_URL_TYPES = ("java.net*", "org.springframework.web.util*", "okhttp3.HttpUrl*")
_URL_STARTS = (
    "URI", "URL", "create", "parse", "get", "fromUri", "fromUriString", "fromHttpUrl", "fromPath",
)  # fmt: skip
_URL_PARTS = ("path", "pathSegment", "addPathSegment", "addPathSegments")
_VARIABLE = re.compile(r"\{[^{}]*\}")


def _urls(value: Value) -> list[str]:
    """The texts of a string, of a `URI`, or of what a builder or a function of one builds."""
    built = value.result if value.is_function else value
    calls = [each.call for each in reversed(built.chain) if each.call]
    start = next((each for each in calls if each.is_to(_URL_TYPES, _URL_STARTS)), None)
    if not (start or value.is_function):
        return value.texts
    parts = [each.text for call in calls if call.name in _URL_PARTS for each in call.arguments]
    return [joined(each, *parts) or HOLE for each in (start[0].texts if start else [""])]


def _filled(url: str) -> str:
    return _VARIABLE.sub(HOLE, with_defaults(url))


def under(base: str, url: str) -> str:
    """A URL as a client with a base URL sends it."""
    return url if url.startswith(("http:", "https:", HOLE)) else joined(base or HOLE, url)


def _sends(call: Call, verb: str, url: Value, base: str = "") -> Findings:
    for each in _urls(url):
        yield Request(call.source, verb, _filled(under(base, each)), call.at)


def _tests(call: Call, verb: str, url: Value) -> Findings:
    """A test client's paths are those of its own application, without the context path."""
    for each in _urls(url):
        yield Request(call.source, verb, _filled(each), call.at, application(call.at.path))


def verb_in(value: Value) -> str:
    """The verb that `HttpMethod.POST` or `"POST"` is, or empty if it is not known."""
    name = value.literal or "".join(constant_names(value))
    return name.upper() if name.lower() in VERBS else ""


def _verb_among(calls: list[Call]) -> str:
    named = (verb_in(c[0]) if c.name == "method" else c.name.upper() for c in calls)
    return next((each for each in named if each.lower() in VERBS), "")


def _base_among(calls: list[Call]) -> str:
    return next((c[0].text for c in calls if c.name in ("baseUrl", "rootUri", "create")), "")


def _rest_template(call: Call) -> Findings:
    verb = call.name.partition("For")[0]
    verb = verb.upper() if verb in VERBS else verb_in(call[1])
    if call.receiver.is_a("*.TestRestTemplate()*"):
        return _tests(call, verb, call[0])
    return _sends(call, verb, call[0], _base_among(call.before))


def _fluent(call: Call) -> Findings:
    verb = _verb_among(call.before)
    if call.is_to(_FLUENT_TESTS, "uri"):
        return _tests(call, verb, call[0])
    return _sends(call, verb, call[0], _base_among(call.before))


def _request_entity(call: Call) -> Findings:
    return _sends(call, call.name.upper(), call[0])


def _mock_mvc(call: Call) -> Findings:
    if call.name in VERBS:
        return _tests(call, call.name.upper(), call[0])
    if verb := verb_in(call[0]):
        return _tests(call, verb, call[1])
    return _tests(call, "POST" if call.name == "multipart" else "", call[0])


def _rest_assured(call: Call) -> Findings:
    # A response's JSON has a `get` too.
    return _tests(call, call.name.upper(), call[0]) if call[0].text.startswith("/") else ()


def _builder(call: Call) -> Findings:
    """A request that is built in one chain is a GET unless that says otherwise."""
    chain = [*reversed(call.after), *call.before]
    is_whole = any(c.name == "build" for c in chain) and all(c.name != "method" for c in chain)
    return _sends(call, _verb_among(chain) or ("GET" if is_whole else ""), call[0])


def _interfaces(file: File) -> Findings:
    """Feign's clients, and Spring's own HTTP interfaces."""
    for cls in (each for each in classes_in(file) if each.role == "interface"):
        feign = cls.annotated("org.springframework.cloud.*", "FeignClient")
        if not feign and not file.imports("org.springframework.web.service.annotation.*"):
            continue
        base = _feign_base(feign[0]) if feign else ""
        for method, _, mapping, verb, path in operations_of(cls):
            at = mapping.at if mapping.at.path == file.path else cls.at
            verb = "GET" if verb == ANY_METHOD else verb
            yield Request(method.end, verb, _filled(under(base, path)), at)


def _feign_base(client: Annotation) -> str:
    address = with_defaults(client["url"].text or given(client, "name").text)
    is_bare = "://" not in address and not address.startswith(HOLE)
    return joined(f"http://{address}" if is_bare else address, client["path"].text)


def _retrofit(annotation: Annotation) -> Findings:
    if path := given(annotation).text:
        yield Request(annotation.source, annotation.name, _filled(under("", path)), annotation.at)


def _request_line(annotation: Annotation) -> Findings:
    verb, _, path = given(annotation).text.partition(" ")
    if path:
        yield Request(annotation.source, verb, _filled(under("", path)), annotation.at)


FRAMEWORKS = (
    Framework(
        "RestTemplate, WebClient, RestClient",
        "requests",
        (
            OnCall(_TEMPLATES, _TEMPLATE_METHODS, _rest_template, through_wrappers=True),
            OnCall(_FLUENT + _FLUENT_TESTS, "uri", _fluent, through_wrappers=True),
            OnCall("org.springframework.http.RequestEntity", VERBS, _request_entity, True),
        ),
    ),
    Framework(
        "MockMvc, REST Assured",
        "requests",
        (
            OnCall(_MOCK_MVC, (*VERBS, "multipart", "request"), _mock_mvc, through_wrappers=True),
            OnCall("io.restassured.*", VERBS, _rest_assured, through_wrappers=True),
        ),
    ),
    Framework(
        "java.net.http, OkHttp",
        "requests",
        (OnCall(_BUILDERS, ("newBuilder", "uri", "url"), _builder, through_wrappers=True),),
    ),
    Framework(
        "Feign, Retrofit, Spring's HTTP interfaces",
        "requests",
        (
            OnFile(SOURCE_FILES, _interfaces),
            OnAnnotation("retrofit2.http", tuple(map(str.upper, VERBS)), _retrofit),
            OnAnnotation("feign", "RequestLine", _request_line),
        ),
    ),
)
