"""What a git hook starts in the background: python -m … FOLDER OUTPUT, both in hexadecimal."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from .._system.processes import move_to_background
from ..analysis._inventory import locate
from ..flows._updates import Updater
from ..schemas._errors import InsightError
from ..storage._atomic import write_atomic
from ..storage._config import read_config
from ..storage._output import OutputFolder


def update_after_git(folder: Path, installed_for: Path) -> None:
    checkout = locate(folder)
    if checkout.output != installed_for:
        checkout = locate(folder, redirect=False)
    shared, own = OutputFolder(checkout.output), OutputFolder(checkout.own_output)
    # A hooks folder may be shared with other repositories.
    if checkout.output != installed_for or not read_config(shared).auto_update:
        return
    shared.prepare()
    own.prepare()
    # A rebase fires many hooks. One update may run and one wait; that one will see everything.
    queue, updater = FileLock(own.cache / "hook.lock"), Updater(checkout)
    with suppress(Timeout):
        queue.acquire(blocking=False)
        try:
            updater.update(lambda step, *_: queue.release() if step == "preflight" else None)
            own.hook_log.unlink(missing_ok=True)
        except InsightError as error:
            write_atomic(own.hook_log, str(error).encode(errors="replace"), durable=False)


if __name__ == "__main__":
    move_to_background()
    update_after_git(*(Path(os.fsdecode(bytes.fromhex(each))) for each in sys.argv[1:]))
