import fcntl
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from insight._system.files import LOCK_FILE, LOCK_FOLDER
from insight.storage._locks import holding, is_held


@pytest.mark.parametrize(("name", "flags"), [("build.lock", LOCK_FILE), ("", LOCK_FOLDER)])
def test_a_lock_taken_as_the_first_release_takes_it_is_waited_for(tmp_path, name, flags):
    theirs, waits = os.open(tmp_path / name, flags), []
    fcntl.flock(theirs, fcntl.LOCK_EX)
    with holding(tmp_path / name, flags, on_wait=lambda: waits.append(os.close(theirs))):
        assert len(waits) == 1


def test_those_who_ask_at_once_do_not_take_each_other_for_holders(tmp_path):
    lock = tmp_path / "serving.lock"
    assert not is_held(lock)
    with holding(lock):
        assert is_held(lock)
    with ThreadPoolExecutor(4) as threads:
        assert not any(threads.map(is_held, [lock] * 2000))
