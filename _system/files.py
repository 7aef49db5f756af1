"""Opens untrusted files without following a link or blocking on a pipe or a device.

Paths are always the UTF-8 reading of a name's bytes, whatever the locale, so they go back to the
system as bytes. A name that is not UTF-8 keeps its bytes as surrogates until it is reported.
"""

import errno
import os
import stat
from contextlib import suppress
from pathlib import Path

MAX_FILE_BYTES = 32 * 1024 * 1024
TOO_LARGE = f"larger than {MAX_FILE_BYTES >> 20} MiB"
NOT_REGULAR = "not a regular file"
# Flags that open something to be locked.
LOCK_FILE = os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW
LOCK_FOLDER = os.O_RDONLY | os.O_DIRECTORY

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


def read_regular(path: Path, limit: int = -1) -> bytes | None:
    """Up to `limit` bytes of a file, or None if it is not regular. Raises OSError for a link."""
    with open(path, "rb", opener=lambda name, _: os.open(name, _OPEN)) as file:
        return file.read(limit) if stat.S_ISREG(os.fstat(file.fileno()).st_mode) else None


def sync_folder(folder: Path) -> None:
    """Make the folder's entries survive a power cut."""
    # Some file systems cannot sync a folder. The file is in place either way.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
