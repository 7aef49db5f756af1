"""The output folder: where its files are, who may write to it, and how it is kept tidy.

The folder sits inside the analysed repository, so nothing found in it is trusted.
"""

import os
import re
import shutil
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from .._system.files import is_link, is_real_folder, read_regular, replace_file
from ..schemas._errors import InsightError
from ._atomic import TEMP_SUFFIX, write_atomic, write_failure, writer_of
from ._locks import holding

OUTPUT_NAME = ".agentteam-insight"
IGNORE_NAME = ".agentteam-insightignore"
MAX_TRASH_FOLDERS = 3
TRASH_LIFETIME_SECONDS = 7 * 24 * 3600
# Process ids are reused, so a temporary file this old is abandoned whoever has its id now.
TEMP_LIFETIME_SECONDS = 3600

_KEPT_ARTIFACT = "scan-result.json"
_TRASH_NAME = re.compile(r"\.trash-([0-9]+)")
_GITIGNORE = f"""\
# Local state. The other files in this folder can be committed.
/cache/
/chat/
/intermediate/
/tmp/
/worktrees/
/.runtime-state/
/artifacts/
/reports/
/.trash-*/
*{TEMP_SUFFIX}
"""


@dataclass(frozen=True)
class OutputFolder:
    """One project's `.agentteam-insight/`. Making one touches nothing on disk."""

    path: Path

    @property
    def graph(self) -> Path:
        return self.path / "knowledge-graph.json"

    @property
    def domain_graph(self) -> Path:
        return self.path / "domain-graph.json"

    @property
    def fingerprints(self) -> Path:
        return self.path / "fingerprints.json"

    @property
    def meta(self) -> Path:
        return self.path / "meta.json"

    @property
    def config(self) -> Path:
        return self.path / "config.json"

    @property
    def ignore_file(self) -> Path:
        return self.path / IGNORE_NAME

    @property
    def cache(self) -> Path:
        return self.path / "cache"

    @property
    def chat(self) -> Path:
        return self.path / "chat"

    @property
    def intermediate(self) -> Path:
        return self.path / "intermediate"

    @property
    def tmp(self) -> Path:
        return self.path / "tmp"

    @property
    def hook_log(self) -> Path:
        """Why the last update that a git hook started failed, if it did."""
        return self.cache / "hook-failure.txt"

    def prepare(self) -> None:
        """Create whatever is missing, and refuse a layout that could lead a write elsewhere."""
        _make_folder(self.path)
        for entry in _entries(self.path):
            if is_link(entry) and os.path.isdir(entry):  # noqa: PTH112 - never raises
                raise _link_refusal(Path(entry.path))
        for folder in (self.cache, self.intermediate, self.tmp):
            _make_folder(folder)
        for entry in self._local_state():
            if is_link(entry):
                raise _link_refusal(Path(entry.path))
        gitignore = self.path / ".gitignore"
        if self.read(gitignore) is None:
            write_atomic(gitignore, _GITIGNORE.encode(), durable=False)

    def read(self, path: Path, limit: int = -1) -> bytes | None:
        """The bytes of a file here; None if absent, unreadable, a link or not a regular file."""
        try:
            if any(is_link(p) for p in path.parents if p.is_relative_to(self.path)):
                return None
            return read_regular(path, limit)
        except OSError:
            return None

    @contextmanager
    def locked(self, on_wait: Callable[[], None]) -> Iterator[None]:
        """Be the only writer, calling `on_wait` once if another build has to finish first.

        Call `prepare` first. The system frees the lock when its holder dies.
        """
        path = self.cache / "build.lock"
        with ExitStack() as held:
            try:
                held.enter_context(holding(path, on_wait=on_wait))
            except OSError as error:
                raise write_failure(path, error) from error
            yield

    def retire_intermediate(self) -> None:
        """Move `tmp/` and every artifact but the scan into a new trash folder."""
        retired = [Path(e.path) for e in _entries(self.intermediate) if e.name != _KEPT_ARTIFACT]
        if _entries(self.tmp):
            retired.append(self.tmp)
        if not retired:
            return
        # Within one second, take the next free number: names stay numeric and in order.
        taken = {second for second, _ in self._trash()}
        now = int(time.time())
        second = max([now, *(s + 1 for s in taken if s < now + TRASH_LIFETIME_SECONDS)])
        trash = self.path / f".trash-{second}"
        for _, old in self._trash()[: max(0, len(taken) - MAX_TRASH_FOLDERS + 1)]:
            _remove(old)
        try:
            trash.mkdir()
            for path in retired:
                replace_file(path, trash / path.name)
            self.tmp.mkdir(exist_ok=True)
        except OSError as error:
            raise write_failure(trash, error) from error

    def sweep(self) -> None:
        """Delete expired trash, and temporary files whose writer was killed."""
        now = time.time()
        for second, folder in self._trash():
            if abs(now - second) > TRASH_LIFETIME_SECONDS:
                _remove(folder)
        for entry in (*_entries(self.path), *self._local_state()):
            if entry.name.endswith(TEMP_SUFFIX) and _is_abandoned(Path(entry.path), now):
                _remove(Path(entry.path))

    def _trash(self) -> list[tuple[int, Path]]:
        """Trash folders, oldest first."""
        matches = (_TRASH_NAME.fullmatch(entry.name) for entry in _entries(self.path))
        return sorted((int(match[1]), self.path / match[0]) for match in matches if match)

    def _local_state(self) -> Iterator[os.DirEntry[str]]:
        pending = [self.cache, self.intermediate, self.tmp]
        while pending:
            for entry in _entries(pending.pop()):
                yield entry
                if is_real_folder(entry):
                    pending.append(Path(entry.path))


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        return [] if is_link(folder) else list(os.scandir(folder))
    except OSError:
        return []


def _make_folder(folder: Path) -> None:
    try:
        if is_link(folder):
            raise _link_refusal(folder)
        folder.mkdir(parents=True, exist_ok=True)
    except FileExistsError:
        raise InsightError(f"{folder} is not a folder. Move it away and run again.") from None
    except OSError as error:
        raise write_failure(folder, error) from error


def _link_refusal(link: Path) -> InsightError:
    return InsightError(
        f"{link} is a symbolic link, and Insight does not write through links. "
        "Remove it and run again."
    )


def _is_abandoned(temp: Path, now: float) -> bool:
    import psutil

    try:
        if now - temp.lstat().st_mtime > TEMP_LIFETIME_SECONDS:
            return True
        writer = writer_of(temp)
        return writer is None or not psutil.pid_exists(writer)
    except (OSError, OverflowError):
        return False


def _remove(path: Path) -> None:
    # Tidying up is never worth failing a build for.
    with suppress(OSError, RecursionError):
        if stat.S_ISDIR(path.lstat().st_mode):
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink()
