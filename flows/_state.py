"""Where Prefect's local state lives."""

from pathlib import Path

from ..storage._atomic import write_failure
from ..storage._home import insight_home

OWN_SERVER = "INSIGHT_OWN_PREFECT_SERVER"
"""Set when the server is Insight's own, whose database stays the same when its port changes."""


def state_folder() -> Path:
    """The folder of Prefect's state in `INSIGHT_HOME`. It may not exist yet."""
    return insight_home() / "prefect"


def ensure_state_folder(name: str = "") -> Path:
    """The state folder, or one inside it. It holds a password, so only its owner may enter."""
    folder = state_folder() / name
    try:
        state_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise write_failure(folder, error) from error
    return folder
