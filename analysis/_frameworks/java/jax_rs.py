"""Jakarta REST (JAX-RS), as in Quarkus, Jersey and Dropwizard: resources, and typed clients."""

import re

from ..._application.code import Annotation, Definition, File
from ..._application.findings import HOLE, Guard, Handler, Prefix, Request, Route, Unread
from ..._application.routes import joined
from ..._application.rules import Findings, Framework, OnAnnotation, OnFile
from .classes import SOURCE_FILES, beside, classes_in, given, is_abstract, methods_of

_REST = ("jakarta.ws.rs", "javax.ws.rs")
_VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
_SECURITY = ("*.annotation.security", "io.quarkus.security")
_CHECKS = ("RolesAllowed", "DenyAll", "PermitAll", "Authenticated")


def _router(path: str) -> str:
    return f"jax-rs:{f'/{path}'.partition('/src/')[0] if 'src/' in path else ''}"


def _path(annotations: list[Annotation]) -> str | None:
    return next((given(each).text for each in annotations if each.is_to(_REST, "Path")), None)


def _checks(annotations: list[Annotation]) -> tuple[Guard, ...]:
    return tuple(Guard(each.name) for each in annotations if each.is_to(_SECURITY, _CHECKS))


def _resources(file: File) -> Findings:
    for cls in classes_in(file):
        marks = [each for ancestor in cls.lineage for each in ancestor.annotations]
        if (prefix := _path(marks)) is None:
            continue
        is_client = bool(cls.annotated("org.eclipse.microprofile.*", "RegisterRestClient"))
        if is_client or not is_abstract(cls):
            yield from _operations(cls, prefix, is_client)


def _operations(cls: Definition, prefix: str, is_client: bool) -> Findings:
    nearest: dict[str, Definition] = {}
    for method in (each for ancestor in cls.lineage for each in methods_of(ancestor)):
        running, verbs = nearest.setdefault(method.name, method), method.annotated(_REST, _VERBS)
        for verb in verbs:
            path = joined(prefix, _path(beside(verb)) or "")
            at = verb.at if method.parent == cls else cls.at
            if is_client:
                url = re.sub(r"\{[^/]*\}", HOLE, joined(HOLE, path))
                yield Request(running.end, verb.name, url, at)
            else:
                guards = _checks(beside(verb)) or _checks(cls.annotations)
                yield Route(_router(at.path), verb.name, path, Handler((running.end,)), at, guards)
        if not verbs and method.parent == cls and method.annotated(_REST, "Path"):
            yield Unread(f"the routes of the sub-resource {method.key} are not read", method.at)


def _application(annotation: Annotation) -> Findings:
    yield Prefix(_router(annotation.at.path), given(annotation).text)


FRAMEWORKS = (
    Framework(
        "Jakarta REST",
        "routes, guards, requests",
        (OnFile(SOURCE_FILES, _resources), OnAnnotation(_REST, "ApplicationPath", _application)),
    ),
)
