"""Jakarta REST (JAX-RS), as in Quarkus, Jersey and Dropwizard: resources, and typed clients."""

import re

from ..._application.code import Annotation, Definition, File
from ..._application.findings import HOLE, Guard, Handler, Prefix, Request, Route, Unread
from ..._application.routes import joined
from ..._application.rules import Findings, Framework, OnAnnotation, OnFile
from ..spring import application
from .classes import SOURCE_FILES, classes_in, given, is_abstract, overridings

_REST = ("jakarta.ws.rs", "javax.ws.rs")
_VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
_SECURITY = ("*.annotation.security", "io.quarkus.security")
_CHECKS = ("RolesAllowed", "DenyAll", "PermitAll", "Authenticated")


def _router(path: str) -> str:
    return f"jax-rs:{application(path)}"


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
    for chain in overridings(cls):
        method, marks = chain[0].method, [each for link in chain for each in link.annotations]
        verb, own = next((each for each in marks if each.is_to(_REST, _VERBS)), None), _path(marks)
        at = verb.at if verb and verb.at.path == cls.end.path else cls.at
        path = joined(prefix, own or "")
        if verb and is_client:
            yield Request(method.end, verb.name, re.sub(r"\{[^/]*\}", HOLE, joined(HOLE, path)), at)
        elif verb:
            guards = _checks(marks) or _checks(cls.annotations)
            yield Route(_router(at.path), verb.name, path, Handler((method.end,)), at, guards)
        elif own is not None:
            yield Unread(f"the routes of the sub-resource {method.key} are not read", at)


def _application(annotation: Annotation) -> Findings:
    yield Prefix(_router(annotation.at.path), given(annotation).text)


FRAMEWORKS = (
    Framework(
        "Jakarta REST",
        "routes, guards, requests",
        (OnFile(SOURCE_FILES, _resources), OnAnnotation(_REST, "ApplicationPath", _application)),
    ),
)
