import os
import subprocess
import sys
import time

import filelock  # noqa: F401 - for the unprivileged child
import pytest

from insight.schemas._errors import InsightError
from insight.storage._output import OutputFolder
from support.repos import git, make_repo, write
from support.unprivileged import run_unprivileged

DAY = 24 * 3600
HOLD_LOCK = """
import pathlib, sys
from insight.storage._output import OutputFolder
with OutputFolder(pathlib.Path(sys.argv[1])).locked(print):
    print("held", flush=True)
    sys.stdin.read()
"""
DIE_WHILE_WRITING = """
import os, pathlib, sys
from insight.storage._atomic import write_atomic
os.fsync = lambda _: os.kill(os.getpid(), 9)
write_atomic(pathlib.Path(sys.argv[1]), b"new")
"""


@pytest.fixture
def output(tmp_path):
    folder = OutputFolder(tmp_path / ".agentteam-insight")
    folder.prepare()
    return folder


def trash(output):
    return sorted(output.path.glob(".trash-*"))


def test_local_state_stays_out_of_git(tmp_path, output):
    names = ["cache/a", "intermediate/b", "tmp/c", ".trash-1/d", ".1.a.insight-tmp", "meta.json"]
    write(output.path, dict.fromkeys(names, "x"))
    make_repo(tmp_path, {})
    assert git(output.path, "ls-files").split() == [".gitignore", "meta.json"]


def test_a_run_with_nothing_to_do_touches_nothing(output):
    def run():
        output.prepare()
        with output.locked(pytest.fail):
            output.sweep()
            output.retire_intermediate()

    write(output.path, {"tmp/a": "", "intermediate/scan-result.json": "{}"})
    run()
    paths = [output.path, *output.path.rglob("*")]
    for path in paths:
        os.utime(path, (1, 1))
    run()
    assert [path for path in paths if path.stat().st_mtime != 1] == []


@pytest.mark.parametrize("name", ["", "cache", "tmp", "intermediate", "worktrees", "cache/a/b"])
def test_links_are_refused(tmp_path, name):
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    link = tmp_path / "output" / name
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(elsewhere)
    with pytest.raises(InsightError, match="symbolic link"):
        OutputFolder(tmp_path / "output").prepare()
    assert list(elsewhere.iterdir()) == []


@pytest.mark.parametrize("name", ["output", "output/cache"])
def test_a_file_in_place_of_a_folder_is_refused(tmp_path, name):
    write(tmp_path, {name: ""})
    with pytest.raises(InsightError, match="not a folder"):
        OutputFolder(tmp_path / "output").prepare()


def test_only_regular_files_are_read(tmp_path, output):
    write(tmp_path, {"outside/a": "x"})
    write(output.path, {"meta.json": "{}"})
    output.graph.symlink_to(tmp_path / "outside/a")
    (output.cache / "link").symlink_to(tmp_path / "outside")
    os.mkfifo(output.config)
    assert output.read(output.meta) == b"{}"
    others = [output.graph, output.config, output.fingerprints, output.tmp, output.cache / "link/a"]
    assert [output.read(path) for path in others] == [None] * 5


def test_read_only_folders_give_advice():
    def check(folder):
        output = OutputFolder(folder / "output")
        folder.chmod(0o555)
        with pytest.raises(InsightError, match="writable"):
            output.prepare()
        folder.chmod(0o755)
        output.prepare()
        output.cache.chmod(0o555)
        with pytest.raises(InsightError, match="writable"), output.locked(print):
            pass
        output.meta.touch(0o000)
        assert output.read(output.meta) is None

    run_unprivileged(check)


def test_a_second_build_waits_until_the_first_is_killed(output):
    command = [sys.executable, "-c", HOLD_LOCK, output.path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as first:
        assert first.stdout.readline() == b"held\n"
        with output.locked(on_wait=first.kill):
            assert first.wait(10) == -9


def test_retiring_keeps_the_scan_and_the_newest_three_trash_folders(output):
    for run in range(6):
        names = ["intermediate/scan-result.json", "intermediate/batch-1.json", "tmp/note"]
        write(output.path, dict.fromkeys(names, str(run)))
        output.retire_intermediate()
    assert [path.name for path in output.intermediate.iterdir()] == ["scan-result.json"]
    assert list(output.tmp.iterdir()) == []
    for name in ("batch-1.json", "tmp/note"):
        assert [(folder / name).read_text() for folder in trash(output)] == ["3", "4", "5"]


def test_sweeping_removes_old_trash_only(output):
    old, recent = (f".trash-{int(time.time()) - days * DAY}" for days in (8, 6))
    write(output.path, {f"{old}/a": "", f"{recent}/a": "", ".trash-mine/a": ""})
    (output.path / ".trash-1").symlink_to(output.path / recent)
    output.sweep()
    assert [folder.name for folder in trash(output)] == [recent, ".trash-mine"]
    assert (output.path / recent / "a").exists()


def test_sweeping_removes_what_a_killed_write_left_but_not_a_write_in_progress(output):
    output.graph.write_bytes(b"old")
    for target in (output.graph, output.cache / "facts"):
        subprocess.run([sys.executable, "-c", DIE_WHILE_WRITING, target])
    live = output.path / f".{os.getpid()}.0.insight-tmp"
    live.touch()
    assert len(list(output.path.rglob("*.insight-tmp"))) == 3
    output.sweep()
    assert list(output.path.rglob("*.insight-tmp")) == [live]
    assert output.graph.read_bytes() == b"old"
