"""Environment variables, and the keys of `IConfiguration`."""

from ..._application.code import Call, File
from ..._application.findings import HOLE, Relation, key
from ..._application.rules import EVERY_NAME, Findings, Framework, OnCall
from ..keys import reads_variable
from .names import instances, types

_SECTIONS = ("GetSection", "GetRequiredSection")
_CONFIGURATIONS = (
    *instances("IConfiguration", "IConfigurationRoot", "ConfigurationManager", *_SECTIONS),
    *(f"{start}.{each}" for start in ("*", "?*") for each in ("Configuration", "GetSection()")),
    "*ConfigurationBuilder()*.Build()",
    "*ConfigurationManager.AppSettings",
)


def _variable(call: Call) -> Findings:
    return reads_variable(call.source, call[0].literal, call.at)


def _is_configured(file: File) -> bool:
    return any("onfig" in each for each in file.words)


def _setting(call: Call) -> Findings:
    """An indexer or any `Get…` method, since projects add their own, as `GetRequiredValue`."""
    if not call.name.startswith(("get_Item", "Get")):
        return
    sections = [each[0].text for each in reversed(call.before) if each.name in _SECTIONS]
    sections += ["ConnectionStrings"] if call.name == "GetConnectionString" else []
    if not (last := call.argument("key", "name", 0).literal):
        return
    name = ":".join([*sections, last])
    yield from reads_variable(call.source, name, call.at, "setting")
    if ":" in name and HOLE not in name:  # As an environment variable, if one is set.
        yield Relation("depends_on", call.source, key("env", name.replace(":", "__")), call.at)


FRAMEWORKS = (
    Framework(
        ".NET configuration",
        "environment variables, settings",
        (
            OnCall(types("Environment"), "GetEnvironmentVariable", _variable, True),
            OnCall(
                _CONFIGURATIONS,
                EVERY_NAME,
                _setting,
                through_wrappers=True,
                only_in=_is_configured,
            ),
        ),
    ),
)
