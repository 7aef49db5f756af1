"""The git hooks that keep a graph current.

Ours is one marked line that starts a background process and cannot fail. It goes at the top of a
shell hook, ahead of any `exit`. Any other hook is set aside and run by a small wrapper.
"""

import os
import re
import shlex
import stat
from pathlib import Path

from .._system.files import is_executable
from .._system.git import run_git
from .._system.processes import python_for_shell
from ..schemas._errors import InsightError
from ._atomic import write_atomic, write_failure
from ._digests import digest_of

_HOOKS = ("post-checkout", "post-commit", "post-merge", "post-rewrite")
_MARK = b"# agentteam-insight"
_SET_ASIDE = ".before-insight"
_SHELL = re.compile(rb"#![^\r\n]*\b(?:ba|da|z|k)?sh\b[^\r\n]*\n")
_WRAPPER = f"""\
#!/bin/sh
# Made by `insight build --auto-update`. It ends by running the hook that was here, if any.
if [ -x "$0{_SET_ASIDE}" ]; then exec "$0{_SET_ASIDE}" "$@"; fi
""".encode()


def set_hooks(root: Path, output: Path, wanted: bool) -> None:
    """Add or remove this project's line, leaving other hooks and other projects' lines alone."""
    top = _git_path(root, "--show-toplevel")
    mark = b"%b %b\n" % (_MARK, digest_of(os.fsencode(output))[:12].encode())
    line = _command(root.relative_to(top), output) + b" " + mark if wanted else b""
    folder = _hooks_folder(top)
    if wanted:
        _refuse_shared(top, folder)
    for name in _HOOKS:
        try:
            _rewrite(folder / name, mark, line)
        except OSError as error:
            raise write_failure(folder / name, error) from error


def _refuse_shared(top: Path, folder: Path) -> None:
    """Our line holds this machine's paths, so it must not go where git would commit it."""
    folder, private = folder.resolve(), _git_path(top, "--git-common-dir").resolve()
    if folder.is_relative_to(private) or not folder.is_relative_to(top.resolve()):
        return
    for name in _HOOKS:
        if run_git(top, "check-ignore", "--quiet", "--", str(folder / name)).returncode:
            raise InsightError(
                f"Git's hooks are in {folder}, where they are committed, and --auto-update would "
                "write this machine's paths into them. Use `insight watch`, or add "
                f"`insight build` to them yourself, or have git ignore {', '.join(_HOOKS)} there."
            )


def _command(folder: Path, output: Path) -> bytes:
    module = f"{__name__.partition('.')[0]}.interfaces._hook"
    paths = (os.fsencode(each).hex() for each in (folder, output))
    # Paths go in hexadecimal, so that no character in them can break the line.
    words = shlex.join([python_for_shell(), "-P", "-m", module, *paths])
    return os.fsencode(f"({words} </dev/null >/dev/null 2>&1 &) || :")


def _rewrite(hook: Path, mark: bytes, line: bytes) -> None:
    aside = hook.with_name(hook.name + _SET_ASIDE)
    plain = hook.is_file() and not hook.is_symlink()
    old = hook.read_bytes() if plain else b""
    mode = stat.S_IMODE(hook.stat().st_mode) if plain else 0
    if line and not (_SHELL.match(old) and is_executable(mode)):
        if os.path.lexists(hook):
            if os.path.lexists(aside):
                raise InsightError(f"Both {hook} and {aside} exist. Keep one, and run again.")
            hook.rename(aside)
        old, mode = _WRAPPER, 0o755
    first, *rest = [each for each in old.splitlines(True) if not each.endswith(mark)] or [b""]
    new = b"".join([first, line, *rest])
    if new == _WRAPPER:
        hook.unlink()
        if os.path.lexists(aside):
            aside.rename(hook)
    elif new != old:
        write_atomic(hook, new)
        hook.chmod(mode)


def _hooks_folder(top: Path) -> Path:
    # `run_git` turns hooks off on its command line, so that setting is the last one listed.
    listed = run_git(top, "config", "--null", "--type=path", "--get-all", "core.hooksPath")
    configured = listed.stdout.split(b"\0")[:-2]
    if configured:
        return top / os.fsdecode(configured[-1])
    return _git_path(top, "--git-common-dir") / "hooks"


def _git_path(folder: Path, option: str) -> Path:
    return folder / os.fsdecode(run_git(folder, "rev-parse", option).stdout.removesuffix(b"\n"))
