"""The one way a file is written: whole or not at all."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from .._system.files import OPEN_FILES_STAY, replace_file, sync_folder
from ..schemas._errors import InsightError, TemporaryError

TEMP_SUFFIX = ".insight-tmp"

_BUFFER_BYTES = 1 << 18
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_NOT_ALLOWED = (errno.EACCES, errno.EPERM, errno.EROFS)


def write_atomic(path: Path, data: bytes, *, durable: bool = True, temp_name: str = "") -> None:
    """Replace `path` with `data`. See `replacing`."""
    with replacing(path, durable=durable, temp_name=temp_name) as file:
        file.write(data)


@contextmanager
def replacing(path: Path, *, durable: bool = True, temp_name: str = "") -> Iterator[BinaryIO]:
    """A file that takes the place of `path`, so that a reader or a crash sees the old or the new.

    A link at `path` is replaced, never written through. `durable` also survives a power cut and
    keeps successive writes in order; leave it off for files that can be made again.
    Only a caller that holds a lock may choose `temp_name`.
    """
    temp = path.with_name(temp_name or f".{os.getpid()}.{os.urandom(6).hex()}{TEMP_SUFFIX}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if temp_name:
            temp.unlink(missing_ok=True)
        with temp.open("xb", _BUFFER_BYTES) as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        replace_file(temp, path)
    except BaseException as error:
        with suppress(OSError):
            temp.unlink()
        if isinstance(error, OSError):
            raise write_failure(path, error) from error
        raise
    if durable:
        sync_folder(path.parent)


def writer_of(temp: Path) -> int | None:
    """The id of the process that made this temporary file, if it is one of ours."""
    pid = temp.name[1:].partition(".")[0]
    return int(pid) if temp.name.endswith(TEMP_SUFFIX) and pid.isdecimal() else None


def write_failure(path: Path, error: OSError) -> InsightError:
    """Say why `path` could not be written and what to do about it."""
    if error.errno in _NO_ROOM:
        advice = "Free some disk space"
    elif error.errno in _NOT_ALLOWED:
        advice = f"Make {path.parent} writable"
        if OPEN_FILES_STAY:
            advice += ", or close the program that has the file open,"
    else:
        advice = "Move away whatever is in its place"
    return TemporaryError(
        f"Cannot write {path}: {error.strerror or error}. {advice} and run again."
    )
