"""Tauri: the native commands that a front end invokes."""

from ..._application.code import Call
from ..._application.findings import Relation, key
from ..._application.rules import Findings, Framework, OnCall
from ..._facts.model import CALLS
from .values import literals

_APIS = ("@tauri-apps/api*", "window.__TAURI__*")


def _invoke(call: Call) -> Findings:
    for name in literals(call[0]):
        is_own = not name.startswith("plugin:")
        command = key("command", name.rpartition("|")[2])
        yield Relation(CALLS, call.source, command, call.at, is_expected=is_own)


FRAMEWORKS = (
    Framework("Tauri", "commands", (OnCall(_APIS, "invoke", _invoke, through_wrappers=True),)),
)
