"""Where Prefect's local state lives, and the file locks that say which of its owners are alive."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..storage._atomic import write_failure
from ..storage._home import insight_home

OWN_SERVER = "INSIGHT_OWN_PREFECT_SERVER"
"""Set when the server is Insight's own, whose database stays the same when its port changes."""


def state_folder() -> Path:
    """It may not exist yet."""
    return insight_home() / "prefect"


def made_state_folder(name: str = "") -> Path:
    """The state folder, or one inside it. It holds a password, so only its owner may enter."""
    folder = state_folder() / name
    try:
        state_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise write_failure(folder, error) from error
    return folder


@contextmanager
def holding(path: Path) -> Iterator[None]:
    """Lock a file, after waiting for any other holder. The system frees it if this process dies."""
    with path.open("ab") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def is_held(path: Path) -> bool:
    """The probe is a shared lock, so that two who ask at once do not see each other as holders."""
    try:
        with path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
