"""Run a build that dies at a chosen write: python interrupted_build.py ROOT FILE WHEN HOW.

WHEN is `before` or `after` the file takes its place. HOW is `kill` or `fail`.
"""

import errno
import os
import signal
import sys

from insight.interfaces.cli import main

root, name, when, how = sys.argv[1:]
real_replace = os.replace


def die():
    if how == "kill":
        os.kill(os.getpid(), signal.SIGKILL)
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def replace(source, target):
    chosen = os.path.basename(target) == name  # noqa: PTH119
    if chosen and when == "before":
        die()
    real_replace(source, target)
    if chosen:
        die()


os.replace = replace
sys.exit(main(["build", root, "--engine", "inline"]))
