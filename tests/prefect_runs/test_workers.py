"""Git URLs, and a work pool with two of Prefect's own workers."""

import os
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from filelock import FileLock

from insight import InsightError
from insight.tasks._clone import check_remote, repository_name, reserved_clone, update_clone
from support.building import OUTPUT, Graph, run_cli
from support.prefect_server import Command, eventually
from support.repos import commit, git, make_repo, write

PREFECT = str(Path(sys.executable).with_name("prefect"))


def test_two_workers_build_a_folder_and_a_git_url_at_once(served, make_hostile, tmp_path):
    folder = make_repo(tmp_path.resolve() / "local", {"a.py": "def here():\n    pass\n"})
    origin = make_hostile(tmp_path / "origin")
    git(origin, "switch", "-qc", "stable")
    head = commit(write(origin, {"b.py": "def there():\n    pass\n"}))
    git(origin, "switch", "-q", "main")
    options = ("--ref", "stable", "--pool", "graphs", "--cron", "0 2 29 2 *")
    done = run_cli(
        "serve", folder, origin.as_uri(), *options, env=os.environ | served.as_named_server
    )
    assert "prefect worker start --pool graphs" in done.stdout, done.stderr

    with ExitStack() as stack:
        for name in ("one", "two"):
            (home := tmp_path / name).mkdir()
            environment = served.as_named_server | {
                "INSIGHT_HOME": str(home),
                "PREFECT_HOME": str(home / "worker"),
                "PREFECT_WORKER_QUERY_SECONDS": "1",
            }
            arguments = ("worker", "start", "--pool", "graphs", "--name", name, "--limit", 1)
            worker = Command(*arguments, program=PREFECT, environment=environment, cwd=home)
            stack.enter_context(worker)
        # One worker is kept busy, so only the other can take the second run.
        (folder / OUTPUT / "cache").mkdir(parents=True)
        with FileLock(folder / OUTPUT / "cache/build.lock"):
            waiting = served.start_run("build-graph/local")
            worker.until(lambda: served.run(waiting)["start_time"], "a worker to take the run")
            cloned = served.ended(served.start_run("build-graph/origin@stable"))
            assert served.run(waiting)["state_name"] == "Running"
        assert served.ended(waiting)["state_name"] == "Completed"

    assert (cloned["name"], cloned["state_name"]) == ("origin: full update", "Completed")
    assert "clone" in served.tasks(cloned["id"], last="save")
    assert "a.py:here" in Graph(folder).nodes
    [clone] = tmp_path.glob("*/clones/*/origin")
    assert "b.py:there" in Graph(clone).nodes
    assert Graph(clone).json["project"]["gitCommitHash"] == head


def test_credentials_typed_into_the_form_are_refused_and_wiped(served):
    id = served.start_run(path="", git_url="file://me:hunter2@/shop.git")
    run = served.ended(id)
    assert "holds credentials" in run["state"]["message"]

    def whole_log():
        logs = str(served.ask("/logs/filter", {"logs": {"flow_run_id": {"any_": [id]}}}))
        return "Finished in state" in logs and logs

    logs = eventually(whole_log, "the logs")
    assert "hunter2" not in f"{run} {logs}"


def fetch(origin, ref=""):
    with reserved_clone(origin.as_uri(), ref) as clone:
        update_clone(clone, origin.as_uri(), ref)
    return clone


def test_a_clone_follows_its_ref_and_keeps_its_output(tmp_path):
    origin = make_repo(tmp_path / "origin", {"old.py": "", "kept.py": "1"})
    first = git(origin, "rev-parse", "HEAD")
    git(origin, "tag", "-am", "One", "v1")
    clone = write(fetch(origin), {f"{OUTPUT}/cache/paid": "", ".git/index.lock": ""})

    git(write(origin, {"old.py": None, "kept.py": "2"}), "commit", "-qa", "--amend", "-m", "Redo")
    assert fetch(origin) == clone
    assert {path.name: path.read_text() for path in clone.glob("*.py")} == {"kept.py": "2"}
    assert (clone / OUTPUT / "cache/paid").exists()
    for ref in ("v1", first):
        assert git(fetch(origin, ref), "rev-parse", "HEAD") == first
    with pytest.raises(
        InsightError, match=r"Cannot fetch nowhere of file:.*couldn't find remote ref"
    ):
        fetch(origin, "nowhere")


def test_a_clone_runs_no_hook_and_no_filter(tmp_path, monkeypatch):
    origin = make_repo(tmp_path / "origin", {"a.py": "1", ".gitattributes": "* filter=mine\n"})
    script = write(tmp_path, {"hooks/post-checkout": f"#!/bin/sh\ntouch '{tmp_path}/ran'\n"})
    (hook := script / "hooks/post-checkout").chmod(0o755)
    settings = f'[core]\nhooksPath = {hook.parent}\n[filter "mine"]\nsmudge = {hook}\n'
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(write(tmp_path, {"config": settings}) / "config"))
    assert (fetch(origin) / "a.py").read_text() == "1"
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "url",
    [
        "https://example.invalid/team/shop.git",
        "HTTPS://example.invalid:8443/team/shop/",
        "https://example.invalid/@team/shop",
        "ssh://git@example.invalid:22/team/shop.git",
        "git@example.invalid:team/shop.git",
        "file:///srv/a@b/shop",
    ],
)
def test_ordinary_urls_are_accepted(url):
    check_remote(url, "release/1.0")
    assert repository_name(url) == "shop"


@pytest.mark.parametrize(
    ("url", "ref"),
    [
        ("ext::true", ""),
        ("--upload-pack=true", ""),
        ("ssh://-oProxyCommand=true/shop", ""),
        ("git@-oProxyCommand=true:shop", ""),
        ("git@example.invalid:-shop", ""),
        ("file:///shop\n", ""),
        ("file:///shop", "--upload-pack=true"),
        ("file:///shop", "main:refs/heads/other"),
        ("file:///shop", "+main"),
        ("https://me:hunter2@example.invalid/shop", ""),
        ("https://me:hun/ter2@hunter2@example.invalid/shop", ""),
        ("https://hunter2@example.invalid/shop", ""),
        ("https://example.invalid/shop?token=hunter2", ""),
        ("ssh://me:hunter2@example.invalid/shop", ""),
        ("me:hunter2@example.invalid:shop", ""),
    ],
)
def test_options_commands_and_credentials_are_refused(url, ref):
    with pytest.raises(InsightError) as refusal:
        check_remote(url, ref)
    assert "hunter2" not in f"{refusal.value} {repository_name(url)}"
