"""Environment variables, and the classes of settings that Pydantic fills from them."""

from ..._application.code import Call, Definition
from ..._application.findings import At
from ..._application.rules import Findings, Framework, OnCall, OnSubclass
from ..keys import reads_variable

_TYPED_READERS = (
    "bool", "cache", "db", "db_url", "dict", "email", "float", "int", "json", "list", "path", "str",
    "url",
)  # fmt: skip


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
)
