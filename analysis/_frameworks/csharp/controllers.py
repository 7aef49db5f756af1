"""ASP.NET's controllers, routed by their attributes or by convention."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from ..._application.code import Annotation, Call, Definition
from ..._application.findings import ANY_METHOD, Handler, Provision, Route, Unread, key
from ..._application.routes import joined
from ..._application.rules import Findings, Framework, OnAnnotation, OnCall, OnSubclass
from ..._linker.ends import End
from .guards import attribute_guards
from .names import NOT_OURS, OUTSIDE, attributes, has_modifier, types

_CONVENTIONAL = types("Controller", "ControllerBase")
_BASES = (*_CONVENTIONAL, "*Controller", "*ControllerBase", "EndpointBaseAsync*")
_VERBS = tuple(
    f"Http{each}" for each in ("Get", "Post", "Put", "Patch", "Delete", "Head", "Options")
)
_NOT_ACTIONS = re.compile(r"Dispose|OnAction(?:Executing|Executed|ExecutionAsync)")
_TOKEN = re.compile(r"\[(controller|action|area)\]", re.IGNORECASE)
_DEFAULT_PATTERN = "{controller=Home}/{action=Index}/{id?}"
_USUAL_PATTERN = re.compile(
    r"/?(?P<area>\{area[^}]*\}/)?\{controller(?:=(?P<controller>\w+))?\}"
    r"/\{action(?:=(?P<action>\w+))?\}(?:/\{id\??\})?"
)


def controller_name(cls: Definition) -> str:
    return cls.name.removesuffix("Controller")


def action_name(method: Definition, found: list[Annotation]) -> str:
    renamed = (each[0].literal for each in attributes(found, "ActionName"))
    return next(renamed, "") or method.name.removesuffix("Async")


def area_of(cls: Definition) -> str:
    return next((each[0].text for each in _inherited(cls, "Area")), "")


def route_name(method: str, controller: str, action: str) -> str:
    """The name by which a form or a link reaches an action's route."""
    return f"{method} {controller}.{action}".lower()


def _action_key(controller: str, action: str) -> End:
    return key("action", f"{controller}.{action}".lower())


def _inherited(cls: Definition, *names: str) -> list[Annotation]:
    """The attributes of the nearest class that has any of some kinds."""
    return next(filter(None, (attributes(each.annotations, *names) for each in cls.lineage)), [])


def _actions(cls: Definition) -> Iterator[tuple[Definition, list[Annotation]]]:
    """Each overload of each action, with its attributes. An override with none has its base's."""
    versions: dict[str, list[Definition]] = {}
    for owner in cls.lineage:
        for each in owner.children if owner.role != "interface" else ():
            if each.role == "method" and not _NOT_ACTIONS.fullmatch(each.name):
                versions.setdefault(each.name, []).append(each)
    for method, *overridden in versions.values():
        if not has_modifier(method, "public") or has_modifier(method, "static"):
            continue
        marked = next((each for each in (method, *overridden) if each.annotations), method)
        lines = [line for line, _ in marked.fact.names_at]
        overloads: list[list[Annotation]] = [[] for _ in lines]
        for each in marked.annotations:
            overloads[min(bisect_left(lines, each.at.line), len(lines) - 1)].append(each)
        yield from ((method, each) for each in overloads if not attributes(each, "NonAction"))


def _templates(found: list[Annotation]) -> Iterator[tuple[str, str | None]]:
    """An action's methods and templates. A verb with no template restricts each `Route`."""
    routes = [each.argument(0, "template").text for each in attributes(found, "Route")]
    bare = [
        verb.literal.upper()
        for each in attributes(found, "AcceptVerbs")
        for verb in each.arguments
        if verb.literal
    ]
    own: list[tuple[str, str]] = []
    for verb in _VERBS:
        for each in attributes(found, verb):
            if template := each.argument(0, "template"):
                own.append((verb[4:].upper(), template.text))
            else:
                bare.append(verb[4:].upper())
    yield from own
    if routes or bare or not own:
        yield from ((verb, each) for each in routes or [None] for verb in bare or [ANY_METHOD])


def _controller(cls: Definition) -> Findings:
    if has_modifier(cls, "abstract") or _inherited(cls, "NonController"):
        return
    prefixes = [
        each.argument(0, "template").text for each in _inherited(cls, "Route", "RoutePrefix")
    ]
    shared = [each for owner in reversed(cls.lineage) for each in owner.annotations]
    is_conventional = cls.extends(*_CONVENTIONAL) and not attributes(shared, "ApiController")
    controller, area = controller_name(cls), area_of(cls)
    for method, found in _actions(cls):
        action = action_name(method, found)
        at = next((each.at for each in found), method.at)
        at = at if at.path == cls.file.path else cls.at
        tokens = {"controller": controller, "action": action, "area": area}
        handler, guards = Handler((method.end,)), attribute_guards([*shared, *found])
        for verb, template in _templates(found):
            if template is not None or prefixes:
                paths = [_filled(each, template or "", tokens) for each in prefixes or [""]]
            elif is_conventional:
                paths = _by_convention(method, joined(area, controller), action)
                yield Provision(_action_key(controller, action), method.end, at)
            else:
                paths = []
                if cls.extends(*types("ApiController")):
                    yield Unread("a Web API action is routed by convention", at)
            for index, path in enumerate(paths):
                name = "" if index else route_name(verb, controller, action)
                yield Route("", verb, path, handler, at, guards, name)


def _filled(prefix: str, template: str, tokens: dict[str, str]) -> str:
    path = template if template.startswith(("/", "~/")) else joined(prefix, template)
    return _TOKEN.sub(lambda token: tokens[token[1].lower()], path).lstrip("~").strip("/")


def _by_convention(method: Definition, controller: str, action: str) -> list[str]:
    """An action's paths under the default pattern."""
    path = joined(controller, action, "{id?}" if "id" in method.parameters else "")
    return [path, controller] if action == "Index" else [path]


def _plain_controller(attribute: Annotation) -> Findings:
    cls = attribute.definition
    return _controller(cls) if cls and not cls.extends(*_BASES) else ()


def _convention(call: Call) -> Findings:
    """The route that a pattern's defaults make. Actions give their own under the usual pattern."""
    is_default = call.name == "MapDefaultControllerRoute"
    pattern = (
        _DEFAULT_PATTERN if is_default else call.argument("pattern", "template", "url", 1).text
    )
    defaults = call.argument("defaults", 2)
    controller, action = defaults["controller"].literal, defaults["action"].literal
    if usual := _USUAL_PATTERN.fullmatch(pattern):
        controller, action, pattern = (
            usual["controller"] or controller,
            usual["action"] or action,
            "",
        )
        if usual["area"] or not (controller and action):
            return
    elif not (controller and action) or re.search(r"\{(?:controller|action)", pattern):
        yield Unread("a conventional route has a pattern other than the default", call.at)
        return
    yield Route("", ANY_METHOD, pattern, Handler((_action_key(controller, action),)), call.at)


FRAMEWORKS = (
    Framework(
        "ASP.NET controllers",
        "routes, guards",
        (
            OnSubclass(_BASES, _controller),
            OnAnnotation(OUTSIDE, "ApiControllerAttribute", _plain_controller),
            OnCall(
                NOT_OURS,
                ("MapControllerRoute", "MapDefaultControllerRoute", "MapRoute"),
                _convention,
            ),
        ),
    ),
)
