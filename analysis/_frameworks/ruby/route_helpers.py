"""Rails' route helpers: `story_path(story)` is a use of the route named `story`."""

import re

from ..._application.code import Call, File
from ..._application.findings import Provision, key
from ..._application.rules import Findings, Framework, OnFile
from ..keys import links_to_route
from .conventions import is_test, root_of

_HELPER = re.compile(r"(\w+)_(?:path|url)")
_HAS_HELPERS = re.compile(r"(?:^|/)app/(?:components|controllers|helpers|mailers|views)/")
_HOLDERS = ("helpers", "main_app", "url_helpers", "view_context")
_VERBS = ("get", "post", "put", "patch", "delete")
_FORMS = ("button_to", "form_for", "form_tag", "form_with")


def _uses(file: File) -> Findings:
    if not any(each.name.endswith(("_path", "_url")) for each in file.facts.sites):
        return
    for call in file.calls:
        if (helper := _HELPER.fullmatch(call.callee.written)) and _is_rails(call):
            engine = "" if call.receiver.written == "main_app" else root_of(file.path)
            for name in (f"{verb} {helper[1]}".strip() for verb in _verbs(call)):
                yield links_to_route(call.source, engine + name, call.at)
                if engine:  # Unless it is an engine with a route of that name, the application's.
                    yield Provision(key("route", engine + name), key("route", name), call.at)


def _is_rails(call: Call) -> bool:
    """Whether the receiver has the helpers, and the project no method of this name."""
    receiver, file = call.receiver, call.file
    if call.targets:
        return False
    if receiver.written in _HOLDERS or receiver.is_a("*.url_helpers()"):
        return True
    if not receiver.written and (_HAS_HELPERS.search(file.path) or is_test(file)):
        return True
    classes = (ancestor for each in receiver.definitions for ancestor in each.lineage)
    return any(c.callee.written == "url_helpers" for each in classes for c in each.calls)


def _verbs(call: Call) -> list[str]:
    """How the URL is requested, going by the call that it is passed to. Empty if that is open."""
    user = next(iter(call.around), None)
    given = (*user.arguments, user["url"]) if user else ()
    if user is None or not any(each.identity == call.result.identity for each in given if each):
        return [""]
    name = user.callee.written
    if name in _VERBS and is_test(call.file):
        return [name.upper()]
    data = user["data"]
    if method := user["method"] or user["html"]["method"] or data["turbo_method"] or data["method"]:
        return [each.upper() if each.lower() in _VERBS else "" for each in method.texts]
    if name == "form_for" or (name == "form_with" and user["model"]):
        return ["POST", "PATCH"]  # It depends on whether the record is new.
    return ["POST" if name in _FORMS else ""]


FRAMEWORKS = (Framework("Rails route helpers", "links to routes", (OnFile("", _uses),)),)
