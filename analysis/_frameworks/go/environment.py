"""The environment variables that Go code reads."""

from ..._application.code import Call
from ..._application.rules import Findings, Framework, OnCall
from ..keys import reads_variable


def _read(call: Call) -> Findings:
    for name in call[0].texts:
        yield from reads_variable(call.source, name, call.at)


FRAMEWORKS = (
    Framework(
        "os",
        "environment variables",
        (OnCall(("os", "syscall"), ("Getenv", "LookupEnv"), _read, through_wrappers=True),),
    ),
)
