"""Blade's templates and components, and the code that renders them."""

import re

from ..._application.code import Call, File, Value
from ..._application.findings import Provision, Relation, key
from ..._application.rules import Findings, Framework, OnCall, OnFile
from ..._languages.php.blade import COMPONENT, LIVEWIRE
from ..inflection import snake_case
from ..keys import renders, template
from .names import facade, lower

_TEMPLATE = r"(?:^|/)(?:([^/]+)/(?:[Rr]esources|src)/)?[Vv]iews/(.+?)(?:\.blade)?\.php$"
_CLASS = r"(?:^|/)(View/Components|Livewire)/(.+)\.php$"
# Which argument of each directive names a template.
_DIRECTIVES = {
    **dict.fromkeys(lower("@component @each @extends @include @includeIf @includeFirst"), 0),
    **dict.fromkeys(lower("@includeUnless @includeWhen"), 1),
}
_FACTORIES = (*facade("View"), "view()", "Illuminate.*View.Factory()")
_RESPONDERS = (
    *facade("Response"),
    "response()",
    "Illuminate.Mail.Mailable()*",
    "Illuminate.Notifications.Messages.MailMessage()*",
)


def _template(file: File) -> Findings:
    if not (found := re.search(_TEMPLATE, file.path)):
        return
    package, name = found[1], found[2].replace("/", ".")
    yield template(name, file.end, file.at)
    if package:
        yield template(f"{package.lower()}::{name}", file.end, file.at)
    if name.startswith("vendor."):  # The project's own copy of a package's template.
        yield template(name.removeprefix("vendor.").replace(".", "::", 1), file.end, file.at)
    if name.startswith("components."):
        *folders, last = name.split(".")[1:]
        is_root = last == "index" or [last] == folders[-1:]
        for each in [[*folders, last], *([folders] if is_root else [])]:
            yield Provision(key(COMPONENT, ".".join(each)), file.end, file.at, rank=1)


def _component_class(file: File) -> Findings:
    if found := re.search(_CLASS, file.path):
        kind = LIVEWIRE if found[1] == "Livewire" else COMPONENT
        name = ".".join(map(snake_case, found[2].split("/"))).replace("_", "-")
        for cls in file.definitions[:1]:
            yield Provision(key(kind, name), (cls.method("render") or cls).end, cls.at)


def _render(call: Call, names: Value) -> Findings:
    for text in (text for each in names.items for text in each.texts):
        if "::" in text:  # It may well be in a package.
            yield Relation("depends_on", call.source, key("template", text), call.at)
        else:
            yield from renders(call.source, text.replace("/", "."), call.at)


def _view(call: Call) -> Findings:
    return _render(call, call.argument(0, "view"))


def _directive(call: Call) -> Findings:
    return _render(call, call[_DIRECTIVES[call.name]])


def _mail_content(call: Call) -> Findings:
    for way in (0, "view", "html", "text", "markdown"):
        yield from _render(call, call[way])


def _component(call: Call) -> Findings:
    yield Relation("depends_on", call.source, key(call.name.lstrip("@"), call[0].literal), call.at)


FRAMEWORKS = (
    Framework(
        "Blade",
        "templates, components",
        (
            OnFile(_TEMPLATE, _template),
            OnFile(_CLASS, _component_class),
            OnCall("", "view", _view, through_wrappers=True),
            OnCall(_FACTORIES, ("make", "first"), _view, through_wrappers=True),
            OnCall(_RESPONDERS, ("view", "markdown", "text"), _view),
            OnCall(facade("Mail"), "send", _view),
            OnCall("Illuminate.Mail.Mailables", "Content", _mail_content),
            OnCall("", tuple(_DIRECTIVES), _directive),
            OnCall("", (COMPONENT, LIVEWIRE, f"@{LIVEWIRE}"), _component),
        ),
    ),
)
