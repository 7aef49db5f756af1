"""Environment variables, Pydantic's settings and Django's."""

from ..._application.code import Call, Definition, File
from ..._application.findings import At
from ..._application.rules import Findings, Framework, OnCall, OnFile, OnSubclass
from ..._facts.expressions import Member
from ..._facts.model import NONE
from ..._facts.uses import unpack_uses
from ..keys import reads_variable, sets_variable

_TYPED_READERS = (
    "bool", "cache", "db", "db_url", "dict", "email", "float", "int", "json", "list", "path", "str",
    "url",
)  # fmt: skip
_DJANGO_SETTINGS = "django.conf.settings"
_SETTING = "setting"
_ONLY_IN_DJANGO = ("ALLOWED_HOSTS", "DATABASES", "INSTALLED_APPS", "MIDDLEWARE", "ROOT_URLCONF")


def _variable(call: Call) -> Findings:
    for name in call.argument(0, "key").texts:
        yield from reads_variable(call.source, name, call.at)


def _fields(cls: Definition) -> Findings:
    """Each field of a class of settings is read from the variable of its name."""
    configuration, file = cls.member("model_config"), cls.file
    stated = configuration.call["env_prefix"] if configuration.call else configuration["env_prefix"]
    prefix = stated.text or cls.member("Config").member("env_prefix").literal
    for field in file.facts.declarations:
        if field.key != f"{cls.key}.{field.name}" or field.name.startswith(("_", "model_config")):
            continue
        value = cls.member(field.name)
        if value.is_a("pydantic*.BaseModel()", "pydantic*.BaseSettings()"):
            continue
        alias = value.call.argument("validation_alias", "alias", "env") if value.call else None
        choices = alias.call.arguments if alias and alias.call else alias.items if alias else ()
        for name in [each.literal for each in choices if each.literal] or [prefix + field.name]:
            yield from reads_variable(cls.end, name.upper(), At(file.path, *field.span))


def _uses_django_settings(file: File) -> bool:
    return file.imports("django.conf")


def _django_reads(file: File) -> Findings:
    if not _uses_django_settings(file):
        return
    uses, definitions = unpack_uses(file.facts.uses), file.definitions
    for ref, line, source in zip(uses.expressions, uses.lines, uses.sources, strict=True):
        member = file.facts.expressions[ref]
        is_constant = isinstance(member, Member) and member.name.isupper()
        if is_constant and file.value(member.of).is_a(_DJANGO_SETTINGS):
            reader = file.end if source == NONE else definitions[source].end
            yield from reads_variable(reader, member.name, At(file.path, line, line), _SETTING)


def _django_getattr(call: Call) -> Findings:
    if call[0].is_a(_DJANGO_SETTINGS):
        for name in call[1].texts:
            yield from reads_variable(call.source, name, call.at, _SETTING)


def _django_module(file: File) -> Findings:
    if any(file.look_up(name).identity for name in _ONLY_IN_DJANGO):
        for each in file.facts.declarations:
            if each.kind == "constant" and not each.name.startswith("_"):
                yield from sets_variable(file.end, each.name, At(file.path, *each.span), _SETTING)


FRAMEWORKS = (
    Framework(
        "os.environ, django-environ, python-decouple, Pydantic",
        "environment variables",
        (
            OnCall("os", "getenv", _variable, through_wrappers=True),
            OnCall("os.environ", ("get", "__getitem__"), _variable, through_wrappers=True),
            OnCall(("environ.Env()", "environs.Env()"), _TYPED_READERS, _variable),
            OnCall(("environ", "environs", "starlette.config"), ("Env()", "Config()"), _variable),
            OnCall("decouple", "config", _variable),
            OnSubclass("pydantic*.BaseSettings", _fields),
        ),
    ),
    Framework(
        "Django",
        "settings",
        (
            OnFile(r"\.py$", _django_reads),
            OnCall("", "getattr", _django_getattr, True, _uses_django_settings),
            OnFile(r"settings[^/]*(?:/[^/]+)?\.py$", _django_module),
        ),
    ),
)
