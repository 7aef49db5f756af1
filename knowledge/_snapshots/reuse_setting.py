"""Reads whether the project's `config.json` lets a plan reuse the snapshot."""

import json
import os

from ...storage._output import OutputFolder
from .claims import CamelStruct

FEATURE = "project-knowledge-reuse"
_MODES = ("safe-auto", "full-only")
_ON = ("trial", "default")
_OFF = ("off", "shadow", "rolled-back", "sunset")
_UNREADABLE = "unreadable"


class ReuseSetting(CamelStruct, kw_only=True):
    mode: str
    feature: str

    @property
    def allows_reuse(self) -> bool:
        return self.mode == _MODES[0] and self.feature in _ON


def read_reuse_setting(output: OutputFolder) -> ReuseSetting:
    try:
        stored = (
            json.loads(output.read(output.config) or b"") if os.path.lexists(output.config) else {}
        )
        mode = stored.get("executionOptimizationMode", _MODES[0])
        feature = stored.get("features", {}).get(FEATURE, _ON[0])
    except (ValueError, RecursionError, AttributeError):
        return ReuseSetting(mode=_UNREADABLE, feature=_UNREADABLE)
    return ReuseSetting(
        mode=mode if mode in _MODES else _UNREADABLE,
        feature=feature if feature in (*_ON, *_OFF) else _UNREADABLE,
    )
