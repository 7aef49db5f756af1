"""Find out what kind of folder is being analysed, and where its output belongs."""

import os
import stat
import subprocess
from dataclasses import dataclass
from pathlib import Path

from ..._system.files import read_source, real_folder
from ..._system.git import NOT_INSTALLED, complaint, run_git
from ...schemas._errors import InsightError
from ...storage._output import OUTPUT_NAME

NO_COMMIT = "0" * 40


@dataclass(frozen=True)
class Checkout:
    """The folder to analyse (`root`) and its output folder (`output`), both absolute."""

    root: Path
    output: Path
    commit: str = NO_COMMIT
    branch: str | None = None
    in_git: bool = False
    # Git's name for the linked worktree that holds the root, whether or not output is redirected.
    worktree: str | None = None
    # Why the folder is read as a plain one although it lies in a repository. For the user.
    git_problem: str | None = None

    @property
    def is_redirected(self) -> bool:
        return self.output != self.root / OUTPUT_NAME

    @property
    def own_output(self) -> Path:
        """Where automatic updates go. In a worktree, only a build replaces the main graph."""
        return (
            self.output / "worktrees" / self.worktree
            if self.worktree and self.is_redirected
            else self.output
        )

    @property
    def printable_root(self) -> str:
        return printable(self.root)


def printable(path: Path) -> str:
    """A path as valid text, whatever its bytes and the locale."""
    return os.fsencode(path).decode(errors="replace")


def locate(path: Path, *, redirect: bool = True) -> Checkout:
    """Describe the folder at `path`. `redirect` sends a worktree's output to the main checkout."""
    root = _existing_folder(path)
    output = root / OUTPUT_NAME
    done = run_git(
        root, "rev-parse", "--is-inside-work-tree", "--show-cdup", "--verify", "--quiet", "HEAD"
    )
    answers = done.stdout.decode(errors="replace").split("\n")
    if answers[0] != "true":
        return Checkout(root, output, git_problem=_explain(root, done))
    top = (root / answers[1]).resolve()
    if top != root and run_git(root, "check-ignore", "--quiet", ".").returncode == 0:
        # Git would list nothing here, and the outer commit says nothing about these files.
        return Checkout(root, output)
    head = run_git(root, "symbolic-ref", "--quiet", "HEAD").stdout.decode(errors="replace")
    worktree, main = linked_worktree(top)
    if redirect and main:
        twin = main / root.relative_to(top)
        if os.path.realpath(twin) == str(twin):
            output = twin / OUTPUT_NAME
    return Checkout(
        root,
        output,
        commit=answers[2] if done.returncode == 0 else NO_COMMIT,
        branch=head.strip().removeprefix("refs/heads/") or None,
        in_git=True,
        worktree=worktree,
    )


def linked_worktree(top: Path) -> tuple[str | None, Path | None]:
    """The name of the linked worktree at `top` and its main checkout, each if there is one."""
    if not (top / ".git").is_file():
        return None, None
    own, common = _git_path(top, "--git-dir"), _git_path(top, "--git-common-dir")
    if own == common:  # A submodule.
        return None, None
    name = os.fsencode(own.name).decode(errors="replace")
    try:
        registered = os.fsdecode(read_source(own, "gitdir").removesuffix(b"\n"))
    except OSError:
        return name, None
    has_main = (
        # A copied or hand-made `.git` file must not send output into someone else's checkout.
        os.path.realpath(own / registered) == str(top / ".git")
        and own.parent.parent == common
        and common.name == ".git"
        and run_git(top, "config", "--bool", "core.bare").stdout.strip() != b"true"
    )
    return name, common.parent if has_main else None


def _git_path(top: Path, option: str) -> Path:
    answer = run_git(top, "rev-parse", option).stdout.removesuffix(b"\n")
    return (top / os.fsdecode(answer)).resolve()


def _existing_folder(path: Path) -> Path:
    try:
        if not stat.S_ISDIR(path.stat().st_mode):
            raise InsightError(f"{path} is a file. Give the folder of the project instead.")
        os.scandir(path).close()
        return real_folder(path)
    except (FileNotFoundError, NotADirectoryError):
        raise InsightError(f"{path} does not exist. Give the folder of a project.") from None
    except OSError as error:
        raise InsightError(
            f"Cannot read {path}: {error.strerror}. Give a folder that you can read."
        ) from error


def _explain(root: Path, done: subprocess.CompletedProcess[bytes]) -> str | None:
    consequence = "so it is read as a plain folder, with no commit"
    if done.returncode == NOT_INSTALLED:
        if any(os.path.lexists(folder / ".git") for folder in (root, *root.parents)):
            return f"This is a git repository but git is not installed, {consequence}."
        return None
    if b"safe.directory" in done.stderr:
        return (
            f"Git refuses this repository because another user owns it, {consequence}. "
            "If you trust it, add it to safe.directory in your git config."
        )
    if done.stdout or b"not a git repository (or any" in done.stderr:
        return None
    return f"Git cannot read this repository ({complaint(done)}), {consequence}."
