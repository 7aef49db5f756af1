"""List a project's paths: by asking git where there is a repository, and by walking elsewhere."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from ..._system.files import is_real_folder, literal, on_disk, path_text, read_source
from ..._system.git import complaint, run_git
from ...schemas._errors import InsightError
from ...storage._output import OUTPUT_NAME
from .._text import decode_text
from .checkout import Checkout, linked_worktree
from .ignore import Hidden, IgnoreRules
from .patterns import Patterns
from .records import Skipped

_NEVER_LISTED = (".git", OUTPUT_NAME)
_SUBMODULE_MODE = "160000"
# Git cuts a long warning short, and the cause goes with it.
_UNOPENED_FOLDER = re.compile(r"could not open directory '(.*?)/?(?:': ([^:\n]*))?$", re.M)

# The `.gitignore` files in force during a walk, innermost first, each with its folder's prefix.
_Gitignores = tuple[tuple[str, Patterns], ...]


@dataclass
class Listing:
    # Every path that is not a folder, and whether git tracks it.
    paths: dict[str, bool] = field(default_factory=dict)
    skipped: list[Skipped] = field(default_factory=list)
    # Ignored folders that were not entered, and so not counted.
    pruned: list[Hidden] = field(default_factory=list)


def list_paths(checkout: Checkout, rules: IgnoreRules) -> Listing:
    """Everything that `.gitignore` allows, submodules and nested repositories included."""
    return _Lister(checkout.root, rules).run(in_git=checkout.in_git)


class _Lister:
    def __init__(self, root: Path, rules: IgnoreRules) -> None:
        self._root = root
        self._rules = rules
        self._listing = Listing()
        # A stack rather than recursion, since folders can nest deeper than Python can.
        self._pending: list[tuple[str, _Gitignores]] = []

    def run(self, *, in_git: bool) -> Listing:
        if not in_git:
            self._walk("", ())
        elif problem := self._ask_git(""):
            raise InsightError(
                f"Git cannot list the files of {self._root}: {problem}. "
                "Repair the repository until `git status` works, then run again."
            )
        while self._pending:
            self._enter(*self._pending.pop())
        return self._listing

    def _enter(self, prefix: str, gitignores: _Gitignores) -> None:
        folder = on_disk(self._root, prefix)
        if not os.path.lexists(folder / ".git"):
            self._walk(prefix, gitignores)
            return
        # Without this check, a damaged `.git` would make git answer for the outer repository.
        if (
            run_git(folder, "rev-parse", "--is-inside-work-tree", "--show-cdup").stdout
            != b"true\n\n"
        ):
            self._walk(prefix, ())
        elif (main := linked_worktree(folder)[1]) and folder.is_relative_to(main):
            self._skip_folder(prefix, "another worktree of the same repository")
        elif self._ask_git(prefix):
            self._walk(prefix, ())

    def _ask_git(self, prefix: str) -> str | None:
        """List the repository at `prefix`, or return git's reason for refusing."""
        done = run_git(
            on_disk(self._root, prefix),
            *("ls-files", "-z", "-t", "--stage", "--cached", "--others", "--exclude-standard"),
        )
        if done.returncode != 0:
            return complaint(done)
        submodules = set()
        for record in path_text(done.stdout).split("\0")[:-1]:
            tracked = record[0] != "?"
            path = prefix + (record.partition("\t")[2] if tracked else record[2:])
            if _is_never_listed(path):
                continue
            if tracked and record.startswith(_SUBMODULE_MODE, 2):
                submodules.add(path)
            elif path.endswith("/"):
                self._queue(path[:-1], ())
            else:
                self._listing.paths[path] = tracked
        for path in submodules:
            self._queue_submodule(path)
        for folder, cause in _UNOPENED_FOLDER.findall(path_text(done.stderr)):
            self._skip_folder(f"{prefix}{folder}/", f"unreadable: {cause or 'File name too long'}")
        return None

    def _walk(self, prefix: str, gitignores: _Gitignores) -> None:
        try:
            with os.scandir(literal(os.fsencode(on_disk(self._root, prefix)))) as scan:
                entries = {path_text(e.name): is_real_folder(e) for e in scan}
        except OSError as error:
            self._skip_folder(prefix, f"unreadable: {error.strerror}")
            return
        if ".gitignore" in entries:
            gitignores = ((prefix, self._read_gitignore(f"{prefix}.gitignore")), *gitignores)
        for name, is_folder in sorted(entries.items()):
            path = prefix + name
            if name.lower() in _NEVER_LISTED or _is_gitignored(path, is_folder, gitignores):
                continue
            if is_folder:
                self._queue(path, gitignores)
            else:
                self._listing.paths[path] = False

    def _read_gitignore(self, path: str) -> Patterns:
        try:
            lines = decode_text(read_source(self._root, path)).split("\n")
        except OSError as error:
            lines = []
            reason = f"its ignore rules were not read: {error.strerror}"
            self._listing.skipped.append(Skipped(path, reason))
        patterns = Patterns(lines, fold_case=False)
        for line in patterns.unusable:
            self._listing.skipped.append(Skipped(path, f"not a usable pattern: {line[:80]!r}"))
        return patterns

    def _queue(self, folder: str, gitignores: _Gitignores) -> None:
        if hidden := self._rules.prunes(folder):
            self._listing.pruned.append(hidden)
        else:
            self._pending.append((f"{folder}/", gitignores))

    def _queue_submodule(self, path: str) -> None:
        folder = on_disk(self._root, path)
        if os.path.realpath(folder) != str(folder):
            self._listing.paths[path] = True  # Reported with the other links.
        elif os.path.lexists(folder / ".git") or _has_entries(folder):
            # Entered even if ignored, so that tracked source under `vendor/` is reported.
            self._pending.append((f"{path}/", ()))
        else:
            self._skip_folder(
                f"{path}/", "submodule not checked out: run `git submodule update --init`"
            )

    def _skip_folder(self, prefix: str, reason: str) -> None:
        if not self._rules.prunes(prefix[:-1]) and not _is_never_listed(prefix):
            self._listing.skipped.append(Skipped(prefix, reason))


def _has_entries(folder: Path) -> bool:
    try:
        return any(folder.iterdir())
    except OSError:
        return False


def _is_never_listed(path: str) -> bool:
    path = f"/{path.lower()}/"
    return "/." in path and any(f"/{name}/" in path for name in _NEVER_LISTED)


def _is_gitignored(path: str, is_folder: bool, gitignores: _Gitignores) -> bool:
    for prefix, patterns in gitignores:
        if rule := patterns.last_match(path[len(prefix) :], is_folder=is_folder):
            return not rule.negated
    return False
