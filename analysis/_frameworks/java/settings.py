"""Where code reads the environment, system properties and Spring's settings."""

from ..._application.code import Annotation, Call, Value
from ..._application.rules import Findings, Framework, OnAnnotation, OnCall
from ..keys import reads_variable
from ..spring import reads_placeholders, reads_setting
from .classes import given

_BEANS = "org.springframework.beans.factory.annotation"
_SYSTEM = ("System", "java.lang.System")
_ENVIRONMENT = tuple(f"{each}.getenv()" for each in _SYSTEM)
_PROPERTIES = (*_SYSTEM, "org.springframework.core.env.*", "org.springframework.*.getEnvironment()")


def injected_text(call: Call, argument: Value) -> str:
    """The text of the `@Value` on the field that an argument is, if there is one."""
    cls = call.definition and call.definition.parent
    for each in cls.all_annotations if cls and argument.written else ():
        if argument.written in (each.field, each.parameter) and each.is_to(_BEANS, "Value"):
            return given(each).literal
    return ""


def _reads_variable(call: Call) -> Findings:
    for name in call[0].texts:
        yield from reads_variable(call.source, name, call.at)


def _reads_property(call: Call) -> Findings:
    for name in call[0].texts:
        yield from reads_setting(call.source, name, call.at)


def _placeholders(annotation: Annotation) -> Findings:
    """Any text in one of Spring's annotations may name settings, as in `@Scheduled(cron = …)`."""
    for argument in (*annotation.arguments, *annotation.keywords.values()):
        for each in argument.items:
            yield from reads_placeholders(annotation.source, each.text, annotation.at)


def _condition(annotation: Annotation) -> Findings:
    prefix = annotation["prefix"].text.rstrip(".")
    for each in given(annotation, "name").items:
        name = f"{prefix}.{each.text}".lstrip(".")
        yield from reads_setting(annotation.source, name, annotation.at)


def _bound_class(annotation: Annotation) -> Findings:
    """Each field of the class is the setting of its name, under a prefix."""
    if (cls := annotation.definition) is None:
        return
    prefix = given(annotation, "prefix").text
    for each in cls.file.facts.declarations:
        if each.kind == "field" and each.key == f"{cls.key}.{each.name}":
            yield from reads_setting(cls.end, f"{prefix}.{each.name}".lstrip("."), annotation.at)


def _config_property(annotation: Annotation) -> Findings:
    return reads_setting(annotation.source, annotation["name"].text, annotation.at)


FRAMEWORKS = (
    Framework(
        "The environment, Spring's settings",
        "settings",
        (
            OnCall(_SYSTEM, "getenv", _reads_variable, through_wrappers=True),
            OnCall(_ENVIRONMENT, ("get", "getOrDefault", "containsKey"), _reads_variable, True),
            OnCall(_PROPERTIES, ("getProperty", "getRequiredProperty"), _reads_property, True),
            OnAnnotation(
                "org.springframework.*",
                ("Value", "Scheduled", "FeignClient", "*Listener", "*Mapping"),
                _placeholders,
            ),
            OnAnnotation("org.springframework.boot.*", "ConditionalOnProperty", _condition),
            OnAnnotation("org.springframework.boot.*", "ConfigurationProperties", _bound_class),
            OnAnnotation("org.eclipse.microprofile.*", "ConfigProperty", _config_property),
        ),
    ),
)
