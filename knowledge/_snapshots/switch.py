"""The reuse switch, in the project's `config.json`. It can only turn reuse off."""

import json
import os

from ...storage._output import OutputFolder
from .claims import Shape

FEATURE = "project-knowledge-reuse"
_MODES = ("safe-auto", "full-only")
_ON = ("trial", "default")
_OFF = ("off", "shadow", "rolled-back", "sunset")
_UNREADABLE = "unreadable"


class Switch(Shape, kw_only=True):
    mode: str
    feature: str

    @property
    def allows_reuse(self) -> bool:
        return self.mode == _MODES[0] and self.feature in _ON


def read_switch(output: OutputFolder) -> Switch:
    try:
        stored = (
            json.loads(output.read(output.config) or b"") if os.path.lexists(output.config) else {}
        )
        mode = stored.get("executionOptimizationMode", _MODES[0])
        feature = stored.get("features", {}).get(FEATURE, _ON[0])
    except (ValueError, RecursionError, AttributeError):
        return Switch(mode=_UNREADABLE, feature=_UNREADABLE)
    return Switch(
        mode=mode if mode in _MODES else _UNREADABLE,
        feature=feature if feature in (*_ON, *_OFF) else _UNREADABLE,
    )
