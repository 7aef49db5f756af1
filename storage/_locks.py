"""File locks that the system frees when their holder dies.

They exclude `filelock.FileLock` too. filelock is imported late, as most queries take no lock.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .._system.files import LOCK_FILE, LOCK_FOLDER, open_to_lock

_POLL_SECONDS = 0.005


@contextmanager
def holding(
    path: Path, flags: int = LOCK_FILE, on_wait: Callable[[], None] = lambda: None
) -> Iterator[None]:
    """Lock what `flags` opens, calling `on_wait` once if another holder has to finish first."""
    from filelock import lock_descriptor

    descriptor = open_to_lock(path, flags)
    try:
        if not lock_descriptor(descriptor, blocking=False):
            on_wait()
            lock_descriptor(descriptor, poll_interval=_POLL_SECONDS)
        yield
    finally:
        os.close(descriptor)


def is_held(path: Path) -> bool:
    """Whether any process holds the lock on `path` now."""
    from filelock import lock_descriptor

    try:
        # Asking takes the lock for a moment, so askers take turns or they would see each other.
        with holding(path.parent, LOCK_FOLDER), path.open("rb") as file:
            return not lock_descriptor(file.fileno(), blocking=False)
    except OSError:
        return False
