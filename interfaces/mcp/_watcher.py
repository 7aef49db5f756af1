"""Says whether a project's files may have changed, up to this very moment, without reading them.

The system reports changes in order. So we touch a marker file and read reports until the marker's
arrives: every earlier save has then been reported too. Whenever that cannot be shown, as with a
watcher that polls or has failed, the answer is that something may have changed.
"""

import logging
import os
import sys
import time
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path

from watchfiles import Change, watch
from watchfiles.main import FileChange

from ..._system.git import run_git
from ...analysis._inventory import Checkout
from ...analysis._inventory.ignore import IgnoreRules, load_rules
from ...storage._atomic import TEMP_SUFFIX
from ...storage._output import IGNORE_NAME, OUTPUT_NAME, OutputFolder

MARKER_WAIT_SECONDS = 0.1
_MOST_ASKED_OF_GIT = 100
# These are not analysed, but decide which files are.
_DECIDING_FOR_GIT = ("/.gitignore", "/.git/info/exclude", "/.git/index")
_NEVER_ANALYSED = frozenset({OUTPUT_NAME, ".git"})
# Linux watches one folder at a time. Left to recurse, the watcher would follow links out of the
# project and spend the user's quota of watches on node_modules.
_FOLDER_BY_FOLDER = sys.platform == "linux"
# Windows keeps no order between folders, and drops reports unseen when many come at once.
_REPORTS_ALL_IN_ORDER = sys.platform != "win32"

_log = logging.getLogger(__name__)


class ChangeWatcher:
    """Collects reports of changes in a thread of its own, from the first question on."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._markers = OutputFolder(checkout.own_output).cache
        git = checkout.root / ".git"
        self._also_watched = (checkout.output, self._markers, git, git / "info")
        self._rules = IgnoreRules()
        self._reports: Generator[set[FileChange], None, None] | None = None
        self._must_restart = True
        self._edited: set[str] | None = None

    def take_edited(self) -> set[str] | None:
        """All the paths that have changed since the last call, or None if that is not known."""
        edited, self._edited = self._edited, set()
        return edited

    def has_reported_change(self) -> bool:
        """Whether a change that matters has been reported since the last question."""
        return self._any_matter(self._read())

    def may_have_changed(self) -> bool:
        """Whether anything that matters may have changed between the last question and this one."""
        marker = self._markers / f".{os.getpid()}.{os.urandom(6).hex()}{TEMP_SUFFIX}"
        changes: set[FileChange] = set()
        deadline, confirmed = time.monotonic() + MARKER_WAIT_SECONDS, False
        with suppress(OSError):
            if _REPORTS_ALL_IN_ORDER and self._reports and _is_real_folder(str(self._markers)):
                marker.touch(exist_ok=False)
                marker.unlink()
                while not confirmed and time.monotonic() < deadline:
                    changes |= (latest := self._read())
                    # The whole path, as reports in another letter case would all be overlooked.
                    confirmed = any(path == marker.as_posix() for _, path in latest)
        if not confirmed:
            self._edited = None
        return self._any_matter(changes) or not confirmed

    def _read(self) -> set[FileChange]:
        try:
            changes = next(self._reports, set()) if self._reports else set()
        except (OSError, RuntimeError, UnicodeError) as error:
            self._reports = None
            # A folder may go between being listed and being watched.
            self._must_restart = isinstance(error, FileNotFoundError)
            _log.warning("Cannot watch the files (%s), so each call checks them all.", error)
            return set()
        return {(kind, path.replace(os.sep, "/")) for kind, path in changes}

    def _restart(self) -> None:
        self._reports, self._must_restart = None, True
        self._rules = load_rules(self._checkout)[0]
        OutputFolder(self._checkout.output).prepare()
        OutputFolder(self._checkout.own_output).prepare()
        folders, self._must_restart = self._folders(), False
        self._reports = watch(
            *folders,
            recursive=not _FOLDER_BY_FOLDER,
            watch_filter=None,
            step=1,
            debounce=1,
            rust_timeout=1,
            yield_on_timeout=True,
            debug=False,
            ignore_permission_denied=True,
        )
        if any(map(self._widens_watch, self._read())) or self._folders() != folders:
            self._must_restart = True

    def _folders(self) -> set[str]:
        root = self._checkout.root
        folders = {str(root)}
        folders.update(str(each) for each in self._also_watched if _is_real_folder(str(each)))
        for parent, children, _ in os.walk(root) if _FOLDER_BY_FOLDER else ():
            children[:] = [name for name in children if self._is_entered(f"{parent}/{name}")]
            folders.add(parent)
        return folders

    def _any_matter(self, changes: set[FileChange]) -> bool:
        if self._must_restart or any(map(self._widens_watch, changes)):
            self._edited = None
            self._restart()
            return True
        if any(path.endswith(_DECIDING_FOR_GIT) for _, path in changes):
            self._edited = None
            return True
        inside = filter(None, (self._in_project(path) for _, path in changes))
        paths = {path for path in inside if not self._is_hidden(path)}
        if not paths or self._git_ignores(paths):
            return False
        if self._edited is not None:
            self._edited |= paths
        return True

    def _is_hidden(self, path: str) -> bool:
        if not self._rules.hides_file(path):
            return False
        # What has gone may have been a folder, and some rules hide only files.
        return bool(self._rules.prunes(path)) or os.path.isfile(self._checkout.root / path)  # noqa: PTH113 - never raises

    def _widens_watch(self, change: FileChange) -> bool:
        kind, path = change
        return path.endswith(f"/{IGNORE_NAME}") or (
            _FOLDER_BY_FOLDER
            and kind == Change.added
            and _is_real_folder(path)
            and (self._is_entered(path) or Path(path) in self._also_watched)
        )

    def _is_entered(self, folder: str) -> bool:
        path = self._in_project(folder)
        return bool(path) and not self._rules.prunes(path)

    def _in_project(self, path: str) -> str:
        """Return a path relative to the project, or "" if nothing there is analysed."""
        inside = path.removeprefix(f"{self._checkout.root.as_posix()}/")
        return inside if inside != path and _NEVER_ANALYSED.isdisjoint(inside.split("/")) else ""

    def _git_ignores(self, paths: set[str]) -> bool:
        """Whether git ignores all these paths, as it may a busy database."""
        root = self._checkout.root
        if not self._checkout.in_git or len(paths) > _MOST_ASKED_OF_GIT:
            return False
        parents = {parent for path in paths for parent in Path(path).parents[:-1]}
        if any(os.path.lexists(root / parent / ".git") for parent in parents):
            return False  # A nested repository has rules of its own.
        ignored = run_git(root, "check-ignore", "--", *(f"./{path}" for path in paths)).stdout
        return ignored.count(b"\n") == len(paths)


def _is_real_folder(path: str) -> bool:
    return os.path.isdir(path) and os.path.realpath(path) == path  # noqa: PTH112 - never raises
