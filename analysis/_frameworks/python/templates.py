"""Which code renders a Jinja or Django template, and which functions templates can call."""

from ..._application.code import Annotation, Call, Definition, File, Value
from ..._application.findings import HOLE, At, Provision, Unread, key
from ..._application.origins import UNTYPED
from ..._application.rules import Findings, Framework, OnAnnotation, OnCall, OnFile, OnSubclass
from ..._linker.ends import End
from ..formats.jinja import FILTER, FUNCTION, LIBRARY
from ..keys import renders

_LIBRARY = "django.template*.Library()"
_TAGS = ("tag", "simple_tag", "simple_block_tag", "inclusion_tag")
_FLASK = ("flask*", "quart*")
_FLASK_MARKS = tuple(
    f"{scope}template_{kind}" for scope in ("", "app_") for kind in ("filter", "global")
)
_TABLES = {"filters": FILTER, "globals": FUNCTION}
_ENVIRONMENTS = ("jinja2*", "flask*.jinja_env", "*.Jinja2Templates().env")


def _renders(source: End, names: Value, at: At) -> Findings:
    for each in names.items:
        for name in each.texts:
            yield from renders(source, name, at)
        if HOLE in "".join(each.texts) and not each.depends_on_caller:
            yield Unread("a template whose name is computed", at)


def _first(call: Call) -> Findings:
    return _renders(call.source, call.argument(0, "template_name", "name", "template"), call.at)


def _second(call: Call) -> Findings:
    return _renders(call.source, call.argument(1, "template_name", "template"), call.at)


def _response(call: Call) -> Findings:
    """Starlette took the name first, and now takes the request first."""
    is_first = call[0].literal or call[1].entries or not call[1]
    return _renders(call.source, call["name"] or call[0 if is_first else 1], call.at)


def _configured(call: Call) -> Findings:
    return _renders(call.source, call["template_name"], call.at)


def _view(cls: Definition) -> Findings:
    if name := cls.member("template_name").literal:
        yield from renders(cls.end, name, cls.at)


def _offers(kind: str, name: str, function: Definition | None, at: At) -> Findings:
    if function:
        yield Provision(key(kind, name or function.name), function.end, at)


def _kind(call: Call) -> str:
    return FILTER if call.name.endswith("filter") else FUNCTION


def _marked(mark: Annotation) -> Findings:
    name = mark["name"]
    if mark.name == "inclusion_tag":
        yield from _renders(mark.source, mark.argument(0, "filename"), mark.at)
    else:
        name = name or mark[0]
    yield from _offers(_kind(mark), name.literal, mark.definition, mark.at)


def _added(call: Call) -> Findings:
    """`register.filter("name", function)`, and Flask's, which takes the function first."""
    given = [*call.arguments, *call.keywords.values()]
    function = next((each.definition for each in given if each.is_function), None)
    name = next((each.literal for each in given if each.literal), "")
    return _offers(_kind(call), name, function, call.at)


def _updated(call: Call) -> Findings:
    if kind := _TABLES.get(call.receiver.written):
        for name, value in (call[0].entries | call.keywords).items():
            yield from _offers(kind, name, value.definition, call.at)


def _stored(file: File) -> Findings:
    """`environment.filters["name"] = function`"""
    for target, value, at in file.stores:
        table = target.written_owner
        if table.written in _TABLES and table.written_owner.is_a(*_ENVIRONMENTS, "?.jinja_env"):
            yield from _offers(_TABLES[table.written], target.written, value.definition, at)


def _library(file: File) -> Findings:
    name = file.path.rpartition("/")[2].removesuffix(".py")
    yield Provision(key(LIBRARY, name), file.end, file.at)


FRAMEWORKS = (
    Framework(
        "Jinja, Django templates",
        "rendering, tags, filters",
        (
            OnCall(_FLASK, ("render_template", "stream_template"), _first, through_wrappers=True),
            OnCall(
                ("django.template*", *_ENVIRONMENTS),
                ("get_template", "select_template", "render_to_string", "SimpleTemplateResponse"),
                _first,
                through_wrappers=True,
            ),
            OnCall("django*", "TemplateResponse", _second, through_wrappers=True),
            OnCall("django.shortcuts", "render", _second, through_wrappers=True),
            OnCall("*.Jinja2Templates()", "TemplateResponse", _response, through_wrappers=True),
            OnCall("django*", "as_view", _configured),
            OnSubclass("django*", _view),
            OnAnnotation(_LIBRARY, ("filter", *_TAGS), _marked),
            OnAnnotation((*_FLASK, UNTYPED), _FLASK_MARKS, _marked),
            OnCall(_LIBRARY, ("filter", "tag", "simple_tag"), _added),
            OnCall((*_FLASK, UNTYPED), tuple(f"add_{each}" for each in _FLASK_MARKS), _added),
            OnCall(tuple(f"{each}*" for each in _ENVIRONMENTS), "update", _updated),
            OnFile(r"\.py$", _stored),
            OnFile(r"(?:^|/)templatetags/\w+\.py$", _library),
        ),
    ),
)
