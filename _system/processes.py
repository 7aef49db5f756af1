"""Starts and stops child processes, and handles signals."""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

# Whether a child can inherit a socket and be killed with all that it started, as Prefect's must.
HAS_PROCESS_GROUPS = sys.platform != "win32"

_BACKGROUND_NICENESS = 10


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def start_python(
    *arguments: str | os.PathLike[str], new_session: bool = False, **options: Any
) -> subprocess.Popen[bytes]:
    """Start this Python with a pipe as its input. `options` are those of `Popen`.

    The child leads a process group, so Ctrl-C reaches only its parent, which stops it in order.
    It imports nothing from the working directory, which may be the analysed repository.
    """
    usual: dict[str, Any] = {"stdin": subprocess.PIPE, "cwd": "/"}
    if sys.platform == "win32":
        usual["creationflags"] = subprocess.CREATE_NEW_PROCESS_GROUP
    else:
        usual |= {"start_new_session": True} if new_session else {"process_group": 0}
    child: subprocess.Popen[Any] = subprocess.Popen(
        [sys.executable, "-P", *arguments], **usual | options
    )
    return child


def python_for_shell() -> str:
    """This Python's path for `sh`, which git brings to Windows and which wants forward slashes."""
    return sys.executable.replace(os.sep, "/")


def kill_group(leader: int) -> None:
    """Kill a process from `start_python` with all that it started. 0 means this one's group."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


def exit_when_input_closes() -> None:
    """Make a process from `start_python` end as soon as its parent does."""

    def wait() -> None:
        os.read(0, 1)
        os._exit(0)

    threading.Thread(target=wait, daemon=True).start()


def move_to_background() -> None:
    """Lower this process's priority, and let it go on after its terminal closes."""
    if sys.platform == "win32":
        import psutil

        # It keeps its terminal, or each git that it starts would open a window.
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
        return
    with suppress(OSError):
        os.setsid()
    os.nice(_BACKGROUND_NICENESS)


def interrupt_on_termination() -> None:
    """Make a request to terminate raise KeyboardInterrupt, and Ctrl-C too if it was ignored."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    if sys.platform == "win32":
        signal.signal(signal.SIGBREAK, signal.default_int_handler)
