"""Files in the remote store, which may have no locks and no atomic rename.

No file is ever changed. Each has a new name that holds its size and checksum, so a reader can tell
a whole one from one that is being written. A writer removes only the files that it has merged.
"""

import ftplib
import hashlib
import posixpath
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from fsspec import AbstractFileSystem
from fsspec.core import url_to_fs

from ...schemas._errors import InsightError, TemporaryError
from .address import is_folder, shown, without_secrets

MAX_FILE_BYTES = 256 << 20
MAX_FOLDER_BYTES = 512 << 20
_NAME = re.compile(r"([0-9]{19})-([0-9]{1,12})-([0-9a-f]{32})\.(?:json|msgpack)(\.part)?")
_CHECKSUM_LENGTH = 32
_ABANDONED_NANOSECONDS = 24 * 3600 * 10**9
_LISTINGS = 3


class File(NamedTuple):
    name: str
    size: int
    checksum: str


class RemoteFolder:
    """One folder of the store. Each call connects anew, as a run may outlast any connection."""

    def __init__(self, url: str, path: str) -> None:
        self._url, self._path = url, path
        self.shown = f"{shown(url)}/{path}"
        self.merged: set[str] = set()
        """The files that were read or written here, which `replace` removes."""
        self.problems: list[str] = []

    def folders(self) -> list[str]:
        with self._connected("read") as (store, path):
            names = (name for name, size in _listing(store, path).items() if size is None)
            return sorted(name for name in names if re.fullmatch(r"[\w+-][\w.+-]*", name, re.A))

    def read(self) -> Iterator[tuple[str, bytes]]:
        """The name and content of each whole file, the oldest first."""
        room, seen = MAX_FOLDER_BYTES, set()
        with self._connected("read") as (store, path):
            for _ in range(_LISTINGS):
                has_moved = False
                for file in _whole(_listing(store, path)):
                    if file.name in seen:
                        continue
                    seen.add(file.name)
                    if file.size > min(room, MAX_FILE_BYTES):
                        self.pass_over(file.name, "it is over the limit of size")
                        continue
                    try:
                        data = store.cat_file(f"{path}/{file.name}", 0, file.size)
                    except (FileNotFoundError, ftplib.error_perm):
                        if file.name in _listing(store, path):
                            raise
                        has_moved = True  # Another writer has merged it into a new file.
                        continue
                    room -= file.size
                    if isinstance(data, bytes) and _checksum(data) == file.checksum:
                        self.merged.add(file.name)
                        yield file.name, data
                    else:
                        self.pass_over(file.name, "it is damaged")
                if not has_moved:
                    return

    def pass_over(self, name: str, why: str) -> None:
        """Say that a file was not used, and leave it where it is."""
        self.merged.discard(name)
        self.problems.append(f"{self.shown}/{name} was not used: {why}.")

    def add(self, data: bytes) -> None:
        with self._connected("write to") as (store, path):
            self.merged.add(_write(store, path, data, "msgpack"))

    def replace(self, data: bytes) -> None:
        """Add a file that holds all that was read or written here, then remove those files."""
        with self._connected("write to") as (store, path):
            name = _write(store, path, data, "msgpack")
            _remove(store, path, self.merged)
            self.merged = {name}

    def add_latest(self, data: bytes, kept: int) -> str:
        """Make this JSON the newest file, of at most `kept`. Gives where it is."""
        with self._connected("write to") as (store, path):
            files = _whole(_listing(store, path))
            if files and files[-1].checksum == _checksum(data):
                return f"{self.shown}/{files[-1].name}"
            name = _write(store, path, data, "json")
            _remove(store, path, {file.name for file in files[::-1][kept - 1 :]})
            return f"{self.shown}/{name}"

    @contextmanager
    def _connected(self, verb: str) -> Iterator[tuple[AbstractFileSystem, str]]:
        try:
            store, root = _connect(self._url)
            yield store, posixpath.join(root, self._path)
        except Exception as error:  # Each kind of store has exceptions of its own.
            raise _failure(verb, self._url, error) from None


def _connect(url: str) -> tuple[AbstractFileSystem, str]:
    login = {}
    if not is_folder(url) and (parts := urlsplit(url)).password:
        # fsspec would send percent-escapes as they are written.
        login = {"username": unquote(parts.username or ""), "password": unquote(parts.password)}
        url = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    return url_to_fs(url, skip_instance_cache=True, **login)


def _failure(verb: str, url: str, error: Exception) -> InsightError:
    cause = without_secrets(" ".join(str(error).split()) or type(error).__name__, url)
    message = f"Cannot {verb} the store {shown(url)}: {cause[:300].rstrip('.')}."
    if isinstance(error, PermissionError | ftplib.error_perm):
        return InsightError(f"{message} Check the credentials, and what they allow.")
    if isinstance(error, NotADirectoryError | FileExistsError | TypeError | NotImplementedError):
        return InsightError(f"{message} Check the URL.")
    return TemporaryError(f"{message} Check the URL and the connection, then run again.")


def _listing(store: AbstractFileSystem, path: str) -> dict[str, int | None]:
    """Each name's size, or None if it is not a file."""
    store.invalidate_cache()
    try:
        entries = store.ls(path, detail=True)
    except FileNotFoundError:
        return {}
    return {
        posixpath.basename(each["name"].rstrip("/")): each["size"]
        if each["type"] == "file"
        else None
        for each in entries
    }


def _whole(listing: dict[str, int | None]) -> list[File]:
    matches = filter(None, map(_NAME.fullmatch, sorted(listing)))
    files = (File(match[0], int(match[2]), match[3]) for match in matches if not match[4])
    return [file for file in files if listing[file.name] == file.size]


def _write(store: AbstractFileSystem, path: str, data: bytes, suffix: str) -> str:
    name = f"{time.time_ns():019}-{len(data)}-{_checksum(data)}.{suffix}"
    try:
        store.makedirs(path, exist_ok=True)
    except ftplib.error_perm:  # Another writer may have made one of its folders meanwhile.
        store.invalidate_cache()
        store.makedirs(path, exist_ok=True)
    # Where a rename is atomic, even a reader that checks nothing sees only whole files.
    store.pipe_file(f"{path}/{name}.part", data)
    store.mv(f"{path}/{name}.part", f"{path}/{name}")
    return name


def _remove(store: AbstractFileSystem, path: str, names: set[str]) -> None:
    """These files, and any that a killed writer left unfinished."""
    listing = _listing(store, path)
    unfinished = listing.keys() - {file.name for file in _whole(listing)}
    for match in filter(None, map(_NAME.fullmatch, listing)):
        is_old = time.time_ns() - int(match[1]) > _ABANDONED_NANOSECONDS
        if match[0] in names or (is_old and match[0] in unfinished):
            with suppress(OSError, ftplib.Error):  # Another writer may be removing it too.
                store.rm_file(f"{path}/{match[0]}")


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:_CHECKSUM_LENGTH]
