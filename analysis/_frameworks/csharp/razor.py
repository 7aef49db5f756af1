"""Blazor's components, Razor Pages, and the views that controllers render."""

import re
from itertools import pairwise
from posixpath import normpath

from ..._application.code import Annotation, Call, Definition, File
from ..._application.findings import HOLE, At, Handler, Provision, Relation, Route, Unread, key
from ..._application.routes import joined
from ..._application.rules import Findings, Framework, OnAnnotation, OnCall, OnFile, OnSubclass
from ..._facts.model import CALLS
from ..._linker.ends import End
from ..keys import links_to_route, renders, template
from .controllers import action_name, area_of, controller_name, route_name
from .guards import attribute_guards
from .names import NOT_OURS, OUTSIDE, has_modifier, instances, types, with_async

_LIFECYCLE = (
    *with_async("OnInitialized", "OnParametersSet", "OnAfterRender"),
    "SetParametersAsync",
)
_VIEW = re.compile(r"(?:.*?/)??((?:Areas/[^/]+/)?(?:Views|Pages)/.+)\.cshtml")
_PAGE = re.compile(r"(?:Areas/([^/]+)/)?Pages/(.+)")
_PAGE_HANDLER = re.compile(r"On(Get|Post|Put|Patch|Delete|Head)(?:[A-Z]\w*)?")
_PARTIALS = with_async("Partial", "RenderPartial")
_RENDERERS = instances("*Controller", "PageModel", "ViewComponent")


def _view_name(file: File) -> str:
    """A view's path from `Areas`, `Views` or `Pages`, or else its whole path."""
    found = _VIEW.fullmatch(file.path)
    return found[1] if found else file.path.removesuffix(".cshtml")


def _renders(source: End, folder: str, name: str, at: At) -> Findings:
    """A view is sought in its user's folder, in those above that, and among the shared ones."""
    if not name or HOLE in name:
        yield Unread("the name of a view is not known", at)
        return
    if name.startswith(("~/", "/")):
        yield from renders(source, name.lstrip("~/").removesuffix(".cshtml"), at)
        return
    parts = folder.split("/")
    root = "/".join(parts[: 3 if parts[0] == "Areas" else 1])
    above = ["/".join(parts[:n]) for n in range(len(parts), root.count("/"), -1)]
    folders = [*(above if root.endswith("Pages") else [folder]), f"{root}/Shared", "Views/Shared"]
    names = [normpath(f"{each}/{name.removesuffix('.cshtml')}") for each in dict.fromkeys(folders)]
    yield from renders(source, names[0], at)
    for first, second in pairwise(names):
        yield Provision(key("template", first), key("template", second), at, rank=1)


def _view(file: File) -> Findings:
    yield template(_view_name(file), file.end, file.at)


def _folder(call: Call) -> str:
    """Where the views of a controller, a view component, a page or another view are."""
    cls = call.definition and call.definition.parent
    if cls and cls.extends(*types("ViewComponent")):
        return f"Pages/Shared/Components/{cls.name.removesuffix('ViewComponent')}"
    if cls and ".cshtml" not in call.file.path:
        return joined(area_of(cls) and f"Areas/{area_of(cls)}", "Views", controller_name(cls))
    found = _VIEW.match(call.file.path)
    return (found[1] if found else call.file.path).rpartition("/")[0]


def _result(call: Call) -> Findings:
    """`View()`, whose first argument is either the view's name or its model."""
    given, method, folder = call.argument("viewName", 0), call.definition, _folder(call)
    is_named = given.is_a("String()") or call[1] or call["viewName"]
    if "/Components/" in folder:
        name = given.text if is_named else "Default"
        yield from _renders(
            call.source, "Pages", f"{folder.partition('Shared/')[2]}/{name}", call.at
        )
    elif is_named:
        for name in given.texts:
            yield from _renders(call.source, folder, name, call.at)
    elif method and has_modifier(method, "public"):
        yield from _renders(call.source, folder, action_name(method, method.annotations), call.at)
    else:
        yield Unread("a view is named after whichever action is running", call.at)


def _partial(call: Call) -> Findings:
    return _renders(call.source, _folder(call), call[0].text, call.at)


def _partial_tag(tag: Annotation) -> Findings:
    return _renders(tag.source, _folder(tag), tag["name"].text, tag.at)


def _is_view(file: File) -> bool:
    return file.path.endswith(".cshtml")


def _component_key(name: str) -> End:
    return key("view component", name.removesuffix("ViewComponent").replace("-", "").lower())


def _view_component(cls: Definition) -> Findings:
    if method := cls.method("InvokeAsync") or cls.method("Invoke"):
        yield Provision(_component_key(cls.name), method.end, cls.at)


def _invoke_component(call: Call) -> Findings:
    named = next(iter(call.type_arguments), call[0])
    name = named.literal or (named.definition.name if named.definition else "")
    yield Relation(CALLS, call.source, _component_key(name), call.at, is_expected=True)


def _component_tag(tag: Annotation) -> Findings:
    yield Relation(CALLS, tag.source, _component_key(tag.name[4:-1]), tag.at, is_expected=True)


def _link(tag: Annotation) -> Findings:
    """A link or a form that names an action."""
    controller = tag["asp-controller"].text or _folder(tag).rpartition("/")[2]
    method = tag["method"].text or ("GET" if tag.name == "<a>" else "POST")
    for each in (method, "ANY") if (action := tag["asp-action"].literal) else ():
        yield links_to_route(tag.source, route_name(each, controller, action), tag.at)


def _component(file: File) -> Findings:
    for cls in file.definitions[:1]:
        for method in filter(None, map(cls.method, _LIFECYCLE if cls.role == "component" else ())):
            yield Relation(CALLS, cls.end, method.end, cls.at)


def _routed_component(route: Annotation) -> Findings:
    cls = route.definition
    return _page(route) if cls and cls.role == "component" and not _is_view(cls.file) else ()


def _page(directive: Annotation) -> Findings:
    if (cls := directive.definition) is None:
        return
    path = directive.argument("value", 0).text
    if _is_view(cls.file):
        yield from _razor_page(cls, path, directive.at)
        return
    behind = cls.file.look_up(cls.name).definition
    found = [each for part in dict.fromkeys((cls, behind or cls)) for each in part.annotations]
    yield Route("", "GET", path, Handler((cls.end,)), directive.at, attribute_guards(found))


def _razor_page(page: Definition, given: str, at: At) -> Findings:
    if given.startswith(("/", "~/")):
        path = given.lstrip("~")
    elif place := _PAGE.fullmatch(_view_name(page.file)):
        path = joined(place[1], re.sub(r"(?:^|/)Index$", "", place[2]), given)
    else:
        yield Unread("a Razor page is outside a Pages folder", at)
        return
    owners = [page, *(model.lineage if (model := page.member("Model").definition) else ())]
    handlers = {"GET": [page.end]}
    for name in dict.fromkeys(each.name for owner in owners for each in owner.children):
        method = (model.method(name) if model else None) or page.method(name)
        if method and (verb := _PAGE_HANDLER.fullmatch(name)) and has_modifier(method, "public"):
            handlers.setdefault(verb[1].upper(), []).append(method.end)
    guards = attribute_guards([each for owner in owners for each in owner.annotations])
    for verb, ends in handlers.items():
        yield Route("", verb, path, Handler(tuple(ends)), at, guards)


FRAMEWORKS = (
    Framework(
        "Blazor, Razor Pages, MVC views",
        "routes, guards, templates",
        (
            OnFile(r"\.cshtml$", _view),
            OnFile(r"\.razor$", _component),
            OnAnnotation(OUTSIDE, "<@page>", _page),
            OnAnnotation(OUTSIDE, "RouteAttribute", _routed_component),
            OnAnnotation(OUTSIDE, "<partial>", _partial_tag),
            OnAnnotation(OUTSIDE, "<vc:*>", _component_tag),
            OnAnnotation(OUTSIDE, ("<a>", "<form>", "<button>"), _link),
            OnCall(_RENDERERS, ("View", "PartialView", "Partial"), _result),
            OnCall(NOT_OURS, (*_PARTIALS, "set_Layout"), _partial, only_in=_is_view),
            OnCall(types("Component"), "InvokeAsync", _invoke_component, only_in=_is_view),
            OnSubclass(types("ViewComponent"), _view_component),
        ),
    ),
)
