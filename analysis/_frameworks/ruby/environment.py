"""The environment variables that Ruby code reads."""

from ..._application.code import Call, File
from ..._application.rules import Findings, Framework, OnCall
from ..keys import reads_variable


def _names_env(file: File) -> bool:
    return "ENV" in file.words


def _read(call: Call) -> Findings:
    for name in call[0].texts:
        yield from reads_variable(call.source, name, call.at)


_READERS = ("[]", "fetch", "has_key?", "include?", "key?")

FRAMEWORKS = (
    Framework(
        "ENV",
        "environment variables",
        (OnCall("ENV", _READERS, _read, through_wrappers=True, only_in=_names_env),),
    ),
)
