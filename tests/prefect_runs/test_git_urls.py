"""Runs of a git URL, and the clones that they keep."""

import pytest

from insight import InsightError
from insight.tasks._clone import check_remote, repository_name, reserved_clone, update_clone
from support.building import OUTPUT
from support.git_server import serving_git
from support.prefect_server import eventually
from support.repos import git, make_repo, write


@pytest.mark.parametrize("nested", [True, False])
def test_credentials_typed_into_the_form_are_refused_and_wiped(served, nested):
    given = {"path": "", "git_url": "file://me:hunter2@/shop.git"}
    id = served.start_run(**({"project": given} if nested else given))
    run = served.ended(id)
    assert "holds credentials" in run["state"]["message"]

    def whole_log():
        logs = str(served.ask("/logs/filter", {"logs": {"flow_run_id": {"any_": [id]}}}))
        return "Finished in state" in logs and logs

    logs = eventually(whole_log, "the logs")
    assert "hunter2" not in f"{run} {logs} {served.report(id)}"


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


def test_only_a_remote_that_may_come_back_is_worth_a_retry(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    make_repo(tmp_path / "origin", {"a.py": "1"})

    def is_retryable(url, ref=""):
        with pytest.raises(InsightError) as failure, reserved_clone(url, ref) as clone:
            update_clone(clone, url, ref)
        return failure.value.retryable

    with serving_git(tmp_path) as remote:
        assert not is_retryable(f"{remote.url}/nowhere")
        assert not is_retryable(f"{remote.url}/origin", "nowhere")
        remote.is_down = True
        assert is_retryable(f"{remote.url}/origin")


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
