"""`insight status`, the git hooks and `insight watch`."""

import json
import os
import signal
import subprocess
import time

import pytest

from insight import InsightError
from support.building import INSIGHT, OUTPUT, Graph, build_repo, rebuild, run_cli
from support.projects import SHOP
from support.repos import commit, git, make_repo, write

PATIENCE_SECONDS = 120


def status(folder):
    return json.loads(run_cli("status", "--json", cwd=folder).stdout)


def everything_in(folder):
    return {p: (p.is_file() and p.read_bytes(), p.stat().st_mtime_ns) for p in folder.rglob("*")}


def wait_until_fresh(folder):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while (found := status(folder))["state"] != "fresh":
        assert time.monotonic() < deadline, found
        time.sleep(0.2)


def test_status_goes_by_bytes_and_writes_nothing(tmp_path):
    root = make_repo(tmp_path, SHOP)
    assert status(root)["state"] == "missing"
    assert not (root / OUTPUT).exists()
    rebuild(root)
    tax = root / "shop/tax.py"
    stamp = tax.stat().st_mtime_ns
    tax.touch()
    assert status(root / "shop")["state"] == "fresh"
    tax.write_text(tax.read_text().replace("1.2", "1.3"))
    os.utime(tax, ns=(stamp, stamp))
    write(root, {"new.py": "", "README.md": None})
    before = everything_in(root)
    found = status(root)
    assert (found["state"], found["changed"]) == ("stale", ["README.md", "new.py", "shop/tax.py"])
    assert everything_in(root) == before
    (root / OUTPUT / "meta.json").write_text("{")
    assert status(root)["state"] == "damaged"


@pytest.mark.parametrize("folder", [".git/hooks", "my hooks"])
def test_hooks_update_the_graph_and_keep_the_users_own(tmp_path, folder):
    root = make_repo(tmp_path / "it's $here", SHOP | {".gitignore": f"{OUTPUT}\n*.ran\nmy hooks"})
    if folder != ".git/hooks":
        git(root, "config", "core.hooksPath", folder)
    theirs = {
        "post-commit": "#!/bin/sh -e\ntouch commit.ran\nexit 0\n",
        "post-checkout": "#!/usr/bin/env perl\nopen(F, '>checkout.ran');\n",
        "post-merge": "#!/bin/sh\ntouch disabled.ran\n",
    }
    write(root / folder, theirs)
    for name in ("post-commit", "post-checkout"):
        (root / folder / name).chmod(0o755)
    before = {path: data for path, (data, _) in everything_in(root / folder).items()}
    rebuild(root, auto_update=True)
    rebuild(root, auto_update=True)

    git(root, "checkout", "-q", "-b", "side")
    commit(write(root, {"added.py": "def f(): ..."}))
    wait_until_fresh(root)
    assert "added.py:f" in Graph(root).nodes
    git(root, "checkout", "-q", "main")
    wait_until_fresh(root)
    git(root, "merge", "-q", "side")
    wait_until_fresh(root)
    assert {path.name for path in root.glob("*.ran")} == {"commit.ran", "checkout.ran"}

    rebuild(root, auto_update=False)
    assert {path: data for path, (data, _) in everything_in(root / folder).items()} == before
    assert status(root)["autoUpdate"] is False


def test_hooks_that_are_committed_get_none_of_this_machines_paths(tmp_path):
    root = make_repo(tmp_path, SHOP | {".githooks/post-commit": "#!/bin/sh\n"})
    git(root, "config", "core.hooksPath", ".githooks")
    with pytest.raises(InsightError, match="where they are committed"):
        rebuild(root, auto_update=True)
    assert git(root, "status", "--porcelain", ".githooks") == ""
    assert status(root)["autoUpdate"] is False


def test_a_worktrees_automatic_updates_leave_the_main_graph_alone(tmp_path):
    main = build_repo(tmp_path / "main", SHOP, auto_update=True).root
    git(main, "worktree", "add", "-q", "-b", "side", "../side")
    side = tmp_path / "side"
    commit(write(side, {"added.py": "def f(): ..."}))
    wait_until_fresh(side)
    assert "added.py:f" not in Graph(main).nodes
    assert b"added.py:f" in (main / OUTPUT / "worktrees/side/knowledge-graph.json").read_bytes()


def test_watch_updates_on_save(tmp_path):
    root = build_repo(tmp_path, SHOP).root
    with subprocess.Popen([INSIGHT, "watch", "--json"], cwd=root, stdout=subprocess.PIPE) as watch:
        try:
            assert json.loads(watch.stdout.readline())["action"] == "SKIP"
            write(root, {"shop/tax.py": "def levy(): ...\n"})
            report = json.loads(watch.stdout.readline())
        finally:
            watch.send_signal(signal.SIGINT)
    assert (watch.returncode, report["parsed"]) == (0, 1)
    assert [each["path"] for each in report["orphanedCalls"]] == ["shop/cart.py"]
    assert "shop/tax.py:levy" in Graph(root).nodes
    assert rebuild(root).report.reason == "no file has changed"
