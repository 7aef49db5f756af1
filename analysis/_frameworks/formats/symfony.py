"""Symfony's routes in YAML, and the prefixes under which it imports other files and folders."""

import posixpath
import re

from ..._application.code import Annotation
from ..._application.findings import ANY_METHOD, Handler, Mount, Route, Unread, key
from ..._application.rules import Findings, Framework, OnAnnotation
from ..._languages.formats.symfony import IMPORT, ROUTE
from ..._linker.ends import End


def router_at(path: str) -> str:
    """The routes of a file, or of all the controllers in a folder."""
    return f"symfony:{path}"


def action_key(controller: str, method: str) -> End:
    return key("action", f"{controller}::{method}".lstrip("\\").lower())


def _route(note: Annotation) -> Findings:
    name, path, controller, methods = (each.text for each in note.arguments)
    cls, _, action = controller.partition("::")
    is_ours = "\\" in cls and not cls.startswith("Symfony\\")
    handler = Handler((action_key(cls, action or "__invoke"),) if is_ours else ())
    for method in re.findall(r"\w+", methods.upper()) or [ANY_METHOD]:
        yield Route(router_at(note.at.path), method, path, handler, note.at, name=name)


def _import(note: Annotation) -> Findings:
    resource, prefix, name_prefix = (each.text for each in note.arguments)
    if resource.startswith("@"):
        yield Unread("routes that a bundle adds are not listed", note.at)
        return
    beside = posixpath.join(posixpath.dirname(note.at.path), re.split(r"[*{]", resource)[0])
    imported = router_at(posixpath.normpath(beside))
    yield Mount(imported, router_at(note.at.path), prefix, note.at, namespace=name_prefix)


FRAMEWORKS = (
    Framework(
        "Symfony's YAML routes",
        "routes, prefixes",
        (OnAnnotation("", ROUTE, _route), OnAnnotation("", IMPORT, _import)),
    ),
)
