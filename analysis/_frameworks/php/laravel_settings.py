"""Environment variables, Laravel's settings, and the services of its container."""

import re

from ..._application.code import Call, Value
from ..._application.findings import Relation, key
from ..._application.rules import Findings, Framework, OnCall
from ..keys import reads_variable
from .laravel_types import SERVICES
from .names import facade, lower

_CONFIG_FILE = re.compile(r"(?:.*/)?config/(.+)\.php")
_REPOSITORIES = (*facade("Config"), "config()", "Illuminate.*Config.Repository()")
_MAX_DEPTH = 6


def _variable(call: Call) -> Findings:
    for name in call[0].texts:
        yield from reads_variable(call.source, name, call.at)


def _setting(call: Call) -> Findings:
    for name in call.argument(0, "key").texts:
        yield from reads_variable(call.source, name, call.at, "setting")


def _config_file(returned: Call) -> Findings:
    if found := _CONFIG_FILE.fullmatch(returned.file.path):
        yield from _defined(returned, (found[1].replace("/", "."),), returned[0])


def _defined(returned: Call, path: tuple[str, ...], value: Value) -> Findings:
    """Join a setting to its file and its variables. It has a node only if some code reads it."""
    yield Relation("configures", returned.source, key("env", ".".join(path)), returned.at)
    for name, entry in value.entries.items() if len(path) < _MAX_DEPTH else ():
        yield from _defined(returned, (*path, name), entry)
    made = (each.written_call for each in value.writings)
    for call in (inner for each in made if each for inner in (each, *each.inside)):
        if call.is_to("", "env"):
            for length in range(1, len(path) + 1):
                setting = key("env", ".".join(path[:length]))
                yield Relation("depends_on", setting, key("env", call[0].literal), call.at)


FRAMEWORKS = (
    Framework(
        "Laravel's container and settings",
        "injection, facades, environment variables, settings",
        (
            *SERVICES,
            OnCall("", ("env", "getenv"), _variable, through_wrappers=True),
            OnCall("Illuminate.Support.Env", lower("get getOrFail"), _variable),
            OnCall("", "config", _setting, through_wrappers=True),
            OnCall(_REPOSITORIES, lower("array boolean float get has integer string"), _setting),
            OnCall("", "return", _config_file),
        ),
    ),
)
