"""File locks that the system frees when their holder dies.

These do without filelock, whose import of asyncio is a tenth of a run with nothing to do.
"""

import fcntl
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

LOCK_FILE = os.O_RDWR | os.O_CREAT


@contextmanager
def holding(
    path: Path, flags: int = LOCK_FILE, on_wait: Callable[[], None] = lambda: None
) -> Iterator[None]:
    """Lock what `flags` opens, calling `on_wait` once if another holder has to finish first."""
    descriptor = os.open(path, flags, 0o666)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            on_wait()
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def is_held(path: Path) -> bool:
    """The probe is a shared lock, so that two who ask at once do not see each other as holders."""
    try:
        with path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
