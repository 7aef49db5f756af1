"""Spring MVC and WebFlux: annotated controllers, their guards and their views."""

from ..._application.code import Annotation, Call, Definition, File, Value
from ..._application.findings import (
    ANY_METHOD,
    HOLE,
    At,
    Guard,
    Handler,
    Relation,
    Request,
    Route,
    Unread,
    key,
)
from ..._application.rules import Findings, Framework, OnAnnotation, OnCall, OnFile
from ..._facts.model import CALLS
from ..._linker.ends import End
from ..keys import renders
from ..spring import application, view_name
from .classes import SOURCE_FILES, classes_in, composed, given, is_abstract, methods_of
from .spring_mappings import WEB, Operation, mappings_of, operations_of

_STEREOTYPES = (WEB, "org.springframework.stereotype", "org.springframework.data.rest.webmvc")
_CONTROLLERS = ("Controller", "*RestController", "BasePathAwareController")
_SECURITY = (
    "org.springframework.security.access.*",
    "*.annotation.security",
    "org.apache.shiro.authz.annotation",
)
_CHECKS = ("PreAuthorize", "PostAuthorize", "Secured", "RolesAllowed", "DenyAll", "Requires*")
_AUTHORIZATIONS = ("authorizeHttpRequests", "authorizeRequests", "authorizeExchange")
_SERVLET = "org.springframework.web.servlet"


def _is_controller(cls: Definition) -> bool:
    if is_abstract(cls) or cls.role == "annotation" or not cls.fact.decorators:
        return False
    marks = [each for ancestor in cls.lineage for each in ancestor.annotations]
    return bool(composed(marks, _STEREOTYPES, _CONTROLLERS)) or any(mappings_of(cls.annotations))


def _controllers(file: File) -> Findings:
    for cls in filter(_is_controller, classes_in(file)):
        operations, lineage = list(operations_of(cls)), cls.lineage
        marks = [each for ancestor in lineage for each in ancestor.annotations]
        checks, preparations = _checks(marks), _model_attributes(lineage)
        has_views = not composed(marks, _STEREOTYPES, "*RestController")
        has_views = has_views and not composed(marks, WEB, "ResponseBody")
        for each in operations:
            yield from _route(cls, each, checks, preparations)
            if has_views and each.method.end.path == file.path:
                yield from _views(cls, each)
        if not operations and any(base.is_a("*Api()") for base in cls.bases):
            yield Unread(f"{cls.name} takes its routes from generated code", cls.at)


def _route(
    cls: Definition, operation: Operation, checks: list[Guard], preparations: list[Guard]
) -> Findings:
    method, marks, mapping, verb, path = operation
    if (at := mapping.at).path != cls.end.path:  # Each subclass has the route, in its own file.
        at = method.at if method.parent == cls else cls.at
    guards = (*(_checks(marks) or checks), *preparations)
    name = _form_action(cls, path) if verb in ("POST", ANY_METHOD) else ""
    yield Route(application(at.path), verb, path, Handler((method.end,)), at, guards, name)
    if HOLE in path:
        yield Unread(f"part of the path of {method.key} is not known", at)


def _checks(annotations: list[Annotation]) -> list[Guard]:
    """Access checks, each named with its condition: `PreAuthorize(hasRole('CLERK'))`."""
    checks = composed(annotations, _SECURITY, _CHECKS)
    conditions = (", ".join(item.text for item in given(each).items) for each in checks)
    return [
        Guard(f"{check.name}({condition})" if condition else check.name)
        for check, condition in zip(checks, conditions, strict=True)
    ]


def _model_attributes(lineage: list[Definition]) -> list[Guard]:
    """The methods that fill the model before each of a controller's handlers."""
    methods = (each for ancestor in lineage for each in methods_of(ancestor))
    return [
        Guard(each.name, each.end)
        for each in methods
        if each.annotated(WEB, "ModelAttribute") and not any(mappings_of(each.annotations))
    ]


def _form_action(cls: Definition, path: str) -> str:
    """A name for the route that takes the forms which a controller shows at a path."""
    return f"{cls.end.path}:{cls.key}:{path}"


def _views(cls: Definition, operation: Operation) -> Findings:
    handler = operation.method
    if composed(operation.annotations, WEB, "ResponseBody"):
        return
    file = handler.file
    for signature in map(file.facts.signatures.__getitem__, handler.fact.signatures):
        result = file.value(signature.result)
        if signature.result and (signature.return_text == "String" or result.is_a("String()")):
            yield from _shows(handler.end, result, handler.at)
            # A form with no action is sent to the URL of its page.
            action = key("route", _form_action(cls, operation.path))
            for name in result.texts:
                yield Relation(CALLS, key("form", view_name(name)), action, handler.at)


def _shows(source: End, view: Value, at: At) -> Findings:
    for name in view.texts:
        if name.startswith(("redirect:", "forward:")):
            yield Request(source, "GET", name.partition(":")[2], at, application(at.path))
        elif HOLE in view_name(name):
            yield Unread("the name of a view is not known", at)
        else:
            yield from renders(source, view_name(name), at)


def _names_view(call: Call) -> Findings:
    registration = next((c for c in call.before if c.name == "addViewController"), None)
    if registration:
        view = Handler((key("template", view_name(call[0].text)),))
        is_template = call[0].literal and ":" not in call[0].literal
        path, at = registration[0].text, call.at
        yield Route(application(at.path), "GET", path, view if is_template else Handler(), at)
    elif call[0].is_a("String()"):
        yield from _shows(call.source, call[0], call.at)


def _filter_chain(call: Call) -> Findings:
    yield Unread("the rules of a SecurityFilterChain are not listed as guards", call.at)


def _exported(annotation: Annotation) -> Findings:
    if annotation["exported"].text != "false":
        yield Unread("the routes that Spring Data REST makes are not listed", annotation.at)


FRAMEWORKS = (
    Framework(
        "Spring MVC, WebFlux",
        "routes, guards, views",
        (
            OnFile(SOURCE_FILES, _controllers),
            OnCall(f"{_SERVLET}*", ("ModelAndView", "setViewName"), _names_view),
            OnCall("org.springframework.security.*", _AUTHORIZATIONS, _filter_chain),
            OnAnnotation("org.springframework.data.*", "RepositoryRestResource", _exported),
        ),
    ),
)
