"""Where libraries are kept, and whether they are on. The analysed repository has no say."""

import os
from pathlib import Path

from ...schemas._errors import InsightError
from .._project import Project
from .store import Store

DISABLED = "Graph libraries are turned off. Unset INSIGHT_KG_ENABLED to use them."

_ON = ("", "1", "true", "yes", "on")
_OFF = ("0", "false", "no", "off")


def libraries_enabled() -> bool:
    value = os.environ.get("INSIGHT_KG_ENABLED", "").strip().lower()
    if value not in _ON + _OFF:
        raise InsightError(f"INSIGHT_KG_ENABLED cannot be {value!r}. Set it to true or false.")
    return value in _ON


def store_for(project: Project, kbs_dir: Path | None = None) -> Store:
    """The folder that is given, or that `INSIGHT_KBS_DIR` names, or else the project's own."""
    if chosen := kbs_dir or os.environ.get("INSIGHT_KBS_DIR"):
        return Store(Path(chosen).expanduser().absolute())
    output = project.checkout.output
    return Store(output.parent, (output.name, "kbs"))
