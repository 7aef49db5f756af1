"""Where conversations are kept. All their input and output goes through a `Store`."""

import json
import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from filelock import FileLock

from ..._system.files import is_link
from ...analysis._text import decode_text
from ...schemas._errors import InsightError
from ...storage._atomic import write_atomic, write_failure
from ...storage._graph_file import decode_json
from ...storage._output import OutputFolder

T = TypeVar("T")

_IN_THIS_PROCESS = threading.RLock()


class Store(ABC):
    """Text files under one base. Paths are relative to it, with `/` between their parts.

    Writes create parent directories. Whatever is missing reads as None or as an empty list.
    """

    @abstractmethod
    def read_text(self, path: str) -> str | None: ...

    @abstractmethod
    def write_text(self, path: str, text: str) -> None:
        """Replace a file, so that a reader sees all of the old text or all of the new."""

    @abstractmethod
    def append_line(self, path: str, line: str) -> None: ...

    @abstractmethod
    def make_directory(self, path: str) -> None: ...

    @abstractmethod
    def exists(self, path: str) -> bool: ...

    @abstractmethod
    def list_directories(self, path: str) -> list[str]:
        """The names of the directories directly inside one."""

    def read_lines(self, path: str) -> list[str]:
        """The lines that are not blank."""
        return [line for line in (self.read_text(path) or "").split("\n") if line.strip()]

    def read_json(self, path: str) -> Any:
        if (text := self.read_text(path)) is None:
            return None
        try:
            return decode_json(text.encode())
        except (ValueError, RecursionError) as error:
            raise damaged(self, path, error) from None

    def write_json(self, path: str, value: object) -> None:
        self.write_text(path, json.dumps(value, ensure_ascii=False, indent=2) + "\n")

    def locked(self) -> AbstractContextManager[object]:
        """Take the write lock, which is reentrant. Override it if processes share the store."""
        return _IN_THIS_PROCESS

    def location(self, path: str) -> str:
        """How a message names a file."""
        return path


class FileStore(Store):
    """A folder that processes can share. No link is followed, from the folder itself down."""

    def __init__(self, base: str | os.PathLike[str]) -> None:
        self._base = Path(base).absolute()
        self._lock = FileLock(self._base / ".lock")

    def read_text(self, path: str) -> str | None:
        file = self._file(path)
        try:
            return decode_text(file.read_bytes())
        except FileNotFoundError:
            return None
        except OSError as error:
            raise InsightError(f"Cannot read {file}: {error.strerror}. Make it readable.") from None

    def write_text(self, path: str, text: str) -> None:
        with self.locked():
            write_atomic(self._file(path), text.encode(errors="replace"))

    def append_line(self, path: str, line: str) -> None:
        file = self._file(path)
        with self.locked(), _writing(file):
            file.parent.mkdir(parents=True, exist_ok=True)
            with file.open("a+b") as log:
                log.seek(max(0, log.seek(0, os.SEEK_END) - 1))
                # A line that was cut short must not swallow this one.
                start = b"" if log.read(1) in (b"", b"\n") else b"\n"
                log.write(start + line.encode(errors="replace") + b"\n")
                log.flush()
                os.fsync(log.fileno())

    def make_directory(self, path: str) -> None:
        with self.locked(), _writing(folder := self._inside(path)):
            folder.mkdir(parents=True, exist_ok=True)

    def exists(self, path: str) -> bool:
        return os.path.lexists(self._inside(path))

    def list_directories(self, path: str) -> list[str]:
        _, names, _ = next(os.walk(self._inside(path)), ("", [], []))
        return sorted(names)

    @contextmanager
    def locked(self) -> Iterator[None]:
        with _writing(self._file(".lock")):
            self._prepare()
            self._lock.acquire(poll_interval=0.005)
        try:
            yield
        finally:
            self._lock.release()

    def location(self, path: str) -> str:
        return str(self._base / path)

    def _prepare(self) -> None:
        self._base.mkdir(parents=True, exist_ok=True)

    def _inside(self, path: str) -> Path:
        relative = Path(path)
        if relative.anchor or ".." in relative.parts:
            raise InsightError(f"{path} is outside {self._base}. Give a path inside it.")
        for each in (*reversed(relative.parents), relative):
            _refuse_link(self._base / each)
        return self._base / relative

    def _file(self, path: str) -> Path:
        file = self._inside(path)
        if os.path.lexists(file) and not file.is_file():
            raise InsightError(f"{file} is not a regular file. Move it away and run again.")
        return file


class ProjectStore(FileStore):
    """The conversations in a project's output folder, which stay out of git."""

    def __init__(self, output: OutputFolder) -> None:
        _refuse_link(output.path)
        super().__init__(output.chat)

    def _prepare(self) -> None:
        super()._prepare()
        # The output folder's own .gitignore is the user's to change, so it may lack this folder.
        if self.read_text(".gitignore") != "*\n":
            write_atomic(self._file(".gitignore"), b"*\n")


def checked(store: Store, path: str, value: object, shape: type[T]) -> T:
    """Validate the JSON read from `path` as a `shape`."""
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise damaged(store, path, error) from None


def damaged(store: Store, path: str, problem: object) -> InsightError:
    return InsightError(f"{store.location(path)} is damaged: {problem}. Correct or remove it.")


def _refuse_link(path: Path) -> None:
    if is_link(path):
        raise InsightError(f"{path} is a symbolic link, which is not followed. Remove it.")


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise write_failure(path, error) from error
