"""Run git in a repository that is not trusted."""

import errno
import os
import subprocess
import sys
from pathlib import Path

from ..schemas._errors import InsightError

GIT_TIMEOUT_SECONDS = 120
NOT_INSTALLED = 127
NO_HOOKS = ("-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")

# Every other GIT_ variable, as set for a hook, may describe a different repository.
_USER_SETTINGS = ("GIT_CONFIG_", "GIT_CEILING_DIRECTORIES", "GIT_EXEC_PATH")
_ENVIRONMENT = {
    # A partial clone would fetch missing objects with commands that its own config names.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",
}


def git_environment(kept: tuple[str, ...]) -> dict[str, str]:
    """Ours, in English, and with only the `GIT_` variables that start with one of `kept`."""
    names = (name for name in os.environ if not name.startswith("GIT_") or name.startswith(kept))
    return {name: os.environ[name] for name in names} | {"LC_ALL": "C"}


def run_git(folder: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    """Run a read-only git command in `folder`. Without git, the return code is NOT_INSTALLED.

    Commands that compare file contents (`status`, `diff`) can still run a repository's filters.
    """
    command = ["-C", str(folder), "--no-pager", "--no-optional-locks", *NO_HOOKS, *arguments]
    try:
        return subprocess.run(
            [_program(), *command],
            env=git_environment(_USER_SETTINGS) | _ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=GIT_TIMEOUT_SECONDS,
        )
    except OSError as error:
        return subprocess.CompletedProcess(command, NOT_INSTALLED, b"", str(error).encode())
    except subprocess.TimeoutExpired:
        raise InsightError(
            f"git {arguments[0]} did not finish in {GIT_TIMEOUT_SECONDS} s in {folder}. "
            "Check that `git status` works there, then run again."
        ) from None


def complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    """The last thing that git called fatal, or else the first thing it said."""
    lines = done.stderr.decode(errors="replace").splitlines() or ["no reason given"]
    fatal = [line.removeprefix("fatal: ") for line in lines if line.startswith("fatal: ")]
    return fatal[-1] if fatal else lines[0]


def _program() -> str:
    if sys.platform != "win32":
        return "git"
    # Windows would look first in the working directory, where a repository may have a git.exe.
    for folder in os.get_exec_path():
        program = Path(folder.strip('"'), "git.exe")
        if program.is_absolute() and os.path.isfile(program):  # noqa: PTH113 - never raises
            return str(program)
    raise FileNotFoundError(errno.ENOENT, "git is not on PATH")
