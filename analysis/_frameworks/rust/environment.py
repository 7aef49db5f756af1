"""The environment variables that Rust code reads as it runs."""

from ..._application.code import Call
from ..._application.rules import Findings, Framework, OnCall
from ..keys import reads_variable

_READERS = ("std.env", "dotenv", "dotenvy")


def _read(call: Call) -> Findings:
    for name in call[0].texts:
        yield from reads_variable(call.source, name, call.at)


FRAMEWORKS = (
    Framework(
        "std::env",
        "environment variables",
        (OnCall(_READERS, ("var", "var_os"), _read, through_wrappers=True),),
    ),
)
