"""Opens untrusted files without following a link or blocking on a pipe or a device.

Paths are always the UTF-8 reading of a name's bytes, whatever the locale, so they go back to the
system as bytes. A name that is not UTF-8 keeps its bytes as surrogates until it is reported.
"""

import errno
import os
import stat
import sys
import time
from contextlib import suppress
from pathlib import Path

MAX_FILE_BYTES = 32 * 1024 * 1024
TOO_LARGE = f"larger than {MAX_FILE_BYTES >> 20} MiB"
NOT_REGULAR = "not a regular file"
# Whether a file that some process has open can be neither replaced nor deleted.
OPEN_FILES_STAY = sys.platform == "win32"
# Whether asking where a link leads is harmless. Windows would log in to a machine that it names.
MAY_TRACE_LINKS = sys.platform != "win32"

# LOCK_FILE and LOCK_FOLDER are the flags of `open_to_lock`.
if sys.platform == "win32":
    from . import windows, windows_names

    LOCK_FILE, LOCK_FOLDER = os.O_RDWR | os.O_CREAT, os.O_RDONLY
else:
    LOCK_FILE = os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW
    LOCK_FOLDER = os.O_RDONLY | os.O_DIRECTORY
    _OPEN = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY

# Windows locks no folder, so this file in it is locked. Its ending keeps it out of git.
_FOLDER_LOCK = ".lock.insight-tmp"
_REPLACE_SECONDS, _RETRY_SECONDS = 10, 0.02
_LONGEST_MAC_PATH = 1024


def path_text(name: bytes) -> str:
    return name.decode("utf-8", "surrogateescape")


def path_bytes(path: str) -> bytes:
    return path.encode("utf-8", "surrogateescape")


def on_disk(root: Path, path: str) -> Path:
    """The project path as this locale's file functions want it."""
    return root / os.fsdecode(path_bytes(path))


def literal(path: bytes) -> bytes:
    """An absolute path in a form that the system takes whatever its length and its names."""
    if sys.platform == "win32":
        return os.fsencode(windows_names.literal(os.fsdecode(path)))
    return path


def is_allowed(path: str) -> bool:
    """Whether this system reads the path as nothing but names that are separated by `/`."""
    if sys.platform == "win32":
        return windows_names.is_allowed(path)
    return "\0" not in path


def real_folder(path: Path) -> Path:
    """A folder's absolute path, with no link in it and in the disk's own letter case."""
    if sys.platform == "darwin":
        import fcntl

        descriptor = os.open(path, os.O_RDONLY)
        try:
            name = fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(_LONGEST_MAC_PATH))
            path = Path(os.fsdecode(name.partition(b"\0")[0]))
        finally:
            os.close(descriptor)
    return path.resolve()


def is_link(path: Path | bytes | os.DirEntry[str] | os.DirEntry[bytes]) -> bool:
    """Whether this is a symbolic link, or a junction on Windows. False if it cannot be seen."""
    if sys.platform == "win32":
        return windows.is_link(os.fsdecode(path))
    return path.is_symlink() if isinstance(path, os.DirEntry) else os.path.islink(path)  # noqa: PTH114 - never raises


def is_real_folder(entry: os.DirEntry[str] | os.DirEntry[bytes]) -> bool:
    """Whether this is a folder, and not a link to one."""
    return entry.is_dir(follow_symlinks=False) and not is_link(entry)


def is_executable(mode: int) -> bool:
    """Whether git would run a script with this mode. Windows has no such mark, so it runs any."""
    return sys.platform == "win32" or bool(mode & stat.S_IXUSR)


def inode(status: os.stat_result) -> int:
    """A file's number in 64 bits, which is all that MessagePack holds. ReFS gives 128."""
    return (status.st_ino ^ status.st_ino >> 64) & (1 << 64) - 1


def change_time_ns(path: bytes, status: os.stat_result) -> int:
    """When a file last changed in any way. Copying or unpacking it does not set this back."""
    if sys.platform == "win32":
        return windows.change_time_ns(os.fsdecode(path))
    return status.st_ctime_ns


def read_source(root: Path, path: str) -> bytes:
    """The bytes of the regular file at `path` under `root`.

    Raises OSError if any part of the path is a link or `..`, or the file is special or too large.
    """
    parts = path.split("/")
    if ".." in parts or "" in parts or not is_allowed(path):
        raise OSError(errno.EINVAL, "not a path inside the project", path)
    descriptor = _open_inside(root, parts)
    try:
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
    with open(path, "rb", opener=lambda *_: _open_last(path)) as file:
        return file.read(limit) if stat.S_ISREG(os.fstat(file.fileno()).st_mode) else None


def open_to_lock(path: Path, flags: int) -> int:
    """A descriptor with which to lock a file or a folder. A file is made if it is missing."""
    if sys.platform == "win32":
        if flags == LOCK_FOLDER:
            path, flags = path / _FOLDER_LOCK, LOCK_FILE
        if is_link(path):
            raise OSError(errno.ELOOP, "it is a link", str(path))
    return os.open(path, flags, 0o666)


def replace_file(source: Path, target: Path, patience: float = _REPLACE_SECONDS) -> None:
    """Rename over `target`. On Windows, wait for a reader or a virus scanner to close either."""
    deadline = time.monotonic() + patience
    while True:
        try:
            source.replace(target)
            return
        except PermissionError:
            if not OPEN_FILES_STAY or time.monotonic() >= deadline:
                raise
        time.sleep(_RETRY_SECONDS)


def sync_folder(folder: Path) -> None:
    """Make the folder's entries survive a power cut."""
    # Some file systems cannot sync a folder. The file is in place either way.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _open_inside(root: Path, parts: list[str]) -> int:
    if sys.platform == "win32":
        return windows.open_inside(str(root), [part for part in parts if part != "."])
    *folders, name = map(path_bytes, parts)
    descriptor = os.open(root, os.O_RDONLY | os.O_DIRECTORY)
    for part, flags in (*((f, _OPEN | os.O_DIRECTORY) for f in folders), (name, _OPEN)):
        parent = descriptor
        try:
            descriptor = os.open(part, flags, dir_fd=parent)
        finally:
            os.close(parent)
    return descriptor


def _open_last(path: Path) -> int:
    if sys.platform == "win32":
        return windows.open_inside(str(path.parent), [path.name])
    return os.open(path, _OPEN)
