"""Run a check as an ordinary user, since root may read and write anything."""

import multiprocessing
import os
import tempfile
from pathlib import Path

NOBODY = 65534


def run_unprivileged(check):
    """Call `check(folder)` in a forked child that owns `folder` and is not root.

    The interpreter's own files may be out of the child's reach, so import what it needs first.
    """
    with tempfile.TemporaryDirectory(prefix="insight-user-") as folder:

        def child():
            if os.geteuid() == 0:
                os.chown(folder, NOBODY, NOBODY)
                os.setgroups([])
                os.setgid(NOBODY)
                os.setuid(NOBODY)
            os.environ["HOME"] = folder
            check(Path(folder))

        process = multiprocessing.get_context("fork").Process(target=child)
        process.start()
        process.join()
    assert process.exitcode == 0, "the child's traceback is in the captured standard error"
