"""Environment variables, and the keys of `IConfiguration`."""

from ..._application.code import Call
from ..._application.findings import Relation, key
from ..._application.rules import Findings, Framework, OnCall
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


def _setting(call: Call) -> Findings:
    sections = [each[0].text for each in reversed(call.before) if each.name in _SECTIONS]
    sections += ["ConnectionStrings"] if call.name == "GetConnectionString" else []
    name = ":".join([*sections, call.argument("key", "name", 0).text])
    yield from reads_variable(call.source, name, call.at, "setting")
    if ":" in name and call[0].literal:  # As an environment variable, if one is set.
        yield Relation("depends_on", call.source, key("env", name.replace(":", "__")), call.at)


FRAMEWORKS = (
    Framework(
        ".NET configuration",
        "environment variables, settings",
        (
            OnCall(types("Environment"), "GetEnvironmentVariable", _variable, True),
            OnCall(
                _CONFIGURATIONS,
                ("get_Item", "GetValue", "GetConnectionString", *_SECTIONS),
                _setting,
                through_wrappers=True,
            ),
        ),
    ),
)
