"""Read a file of the analysed project without being led out of it or held up by it.

Paths are always the UTF-8 reading of a name's bytes, whatever the locale, so they go back to the
system as bytes. A name that is not UTF-8 keeps its bytes as surrogates until it is reported.
"""

import errno
import os
import stat
from pathlib import Path

MAX_FILE_BYTES = 32 * 1024 * 1024
TOO_LARGE = f"larger than {MAX_FILE_BYTES >> 20} MiB"
NOT_REGULAR = "not a regular file"

_OPEN = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY


def path_text(name: bytes) -> str:
    return name.decode("utf-8", "surrogateescape")


def path_bytes(path: str) -> bytes:
    return path.encode("utf-8", "surrogateescape")


def on_disk(root: Path, path: str) -> Path:
    """The project path as this locale's file functions want it."""
    return root / os.fsdecode(path_bytes(path))


def read_source(root: Path, path: str) -> bytes:
    """The bytes of the regular file at `path` under `root`.

    Raises OSError if any part of the path is a link or `..`, or the file is special or too large.
    """
    *folders, name = parts = path_bytes(path).split(b"/")
    if b".." in parts or b"" in parts or "\0" in path:
        raise OSError(errno.EINVAL, "not a path inside the project", path)
    descriptor = os.open(root, os.O_RDONLY | os.O_DIRECTORY)
    try:
        for part, flags in (*((f, _OPEN | os.O_DIRECTORY) for f in folders), (name, _OPEN)):
            parent, descriptor = descriptor, os.open(part, flags, dir_fd=descriptor)
            os.close(parent)
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(errno.EINVAL, NOT_REGULAR, path)
        if status.st_size > MAX_FILE_BYTES:
            raise OSError(errno.EFBIG, TOO_LARGE, path)
        with open(descriptor, "rb", closefd=False) as file:
            return file.read(status.st_size)
    finally:
        os.close(descriptor)
