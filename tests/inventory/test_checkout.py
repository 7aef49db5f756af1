import shutil

import pytest

from insight.analysis._inventory import NO_COMMIT, locate
from insight.analysis._inventory.scan import take_inventory
from insight.schemas._errors import InsightError
from support.repos import git, make_repo, write

OUTPUT = ".agentteam-insight"


@pytest.fixture
def repo(tmp_path):
    return make_repo(tmp_path / "main repo", {"a.py": "", "pkg/b.py": ""})


def paths(checkout):
    return [file.path for file in take_inventory(checkout).files]


def test_paths_that_are_not_folders(repo):
    with pytest.raises(InsightError, match="does not exist"):
        locate(repo / "missing")
    with pytest.raises(InsightError, match="is a file"):
        locate(repo / "a.py")


def test_commit_and_branch(repo):
    checkout = locate(repo)
    assert (checkout.commit, checkout.branch) == (git(repo, "rev-parse", "HEAD"), "main")
    assert (checkout.output, checkout.in_git, checkout.worktree) == (repo / OUTPUT, True, None)
    git(repo, "checkout", "-q", "--detach")
    assert locate(repo).branch is None


def test_no_repository_and_then_no_commits(tmp_path):
    checkout = locate(write(tmp_path, {"a.py": ""}))
    assert (checkout.commit, checkout.in_git, checkout.git_problem) == (NO_COMMIT, False, None)
    git(tmp_path, "init", "-q", "-b", "trunk")
    checkout = locate(tmp_path)
    assert (checkout.commit, checkout.in_git, checkout.branch) == (NO_COMMIT, True, "trunk")
    assert paths(checkout) == ["a.py"]


@pytest.mark.parametrize(
    ("variable", "value", "problem"),
    [("PATH", "/nowhere", "not installed"), ("GIT_CONFIG_COUNT", "x", "cannot read")],
)
def test_without_a_working_git_the_folder_is_walked(repo, monkeypatch, variable, value, problem):
    monkeypatch.setenv(variable, value)
    checkout = locate(repo)
    assert not checkout.in_git
    assert problem in checkout.git_problem
    assert paths(checkout) == ["a.py", "pkg/b.py"]


def test_a_repository_that_git_calls_unsafe_is_walked(repo, tmp_path, monkeypatch):
    # Git's own switch for this case, since only root could give the folder away.
    script = f'#!/bin/sh\nGIT_TEST_ASSUME_DIFFERENT_OWNER=1 exec "{shutil.which("git")}" "$@"\n'
    write(tmp_path, {"bin/git": script})
    (tmp_path / "bin/git").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    checkout = locate(repo)
    assert "safe.directory" in checkout.git_problem
    assert paths(checkout) == ["a.py", "pkg/b.py"]


def test_a_damaged_index_is_an_error(repo):
    write(repo, {".git/index": "broken"})
    with pytest.raises(InsightError, match="cannot list"):
        paths(locate(repo))


def test_a_subfolder_is_its_own_project(repo):
    checkout = locate(repo / "pkg")
    assert (checkout.output, checkout.commit) == (repo / "pkg" / OUTPUT, locate(repo).commit)
    assert paths(checkout) == ["b.py"]


@pytest.mark.parametrize("rule", ["scratch/", "scratch/*", "*", "/scratch/app/", "**/app/*"])
def test_a_subfolder_that_the_repository_ignores(repo, rule):
    write(repo, {".gitignore": rule, "scratch/app/c.py": ""})
    checkout = locate(repo / "scratch/app")
    assert (checkout.in_git, checkout.commit, paths(checkout)) == (False, NO_COMMIT, ["c.py"])


def test_a_worktree_is_analysed_and_its_output_redirected(repo, tmp_path):
    side = tmp_path / "side"
    git(repo, "worktree", "add", "-q", "-b", "feature/x", str(side))
    write(side, {"pkg/new.py": ""})
    checkout = locate(side)
    assert (checkout.root, checkout.output) == (side, repo / OUTPUT)
    assert (checkout.worktree, checkout.branch) == ("side", "feature/x")
    assert "pkg/new.py" in paths(checkout)
    assert locate(side / "pkg").output == repo / "pkg" / OUTPUT
    assert locate(side, redirect=False).output == side / OUTPUT

    copy = shutil.copytree(side, tmp_path / "copy")
    assert locate(copy).output == copy / OUTPUT
    (repo / "pkg").rename(tmp_path / "moved")
    (repo / "pkg").symlink_to(tmp_path / "moved")
    assert locate(side / "pkg").output == side / "pkg" / OUTPUT


@pytest.mark.parametrize("bare", ["bare.git", "holder/.git"])
def test_a_bare_repository_has_no_main_checkout(repo, tmp_path, bare):
    git(tmp_path, "clone", "-q", "--bare", str(repo), bare)
    git(tmp_path / bare, "worktree", "add", "-q", str(tmp_path / "side"))
    checkout = locate(tmp_path / "side")
    assert (checkout.output, checkout.worktree) == (tmp_path / "side" / OUTPUT, "side")


def test_a_submodule_is_not_a_worktree(repo, tmp_path):
    library = make_repo(tmp_path / "library", {"c.py": ""})
    git(repo, "-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library), "lib")
    checkout = locate(repo / "lib")
    assert (checkout.output, checkout.worktree) == (repo / "lib" / OUTPUT, None)


def test_git_runs_nothing_configured_and_ignores_a_hooks_variables(repo, tmp_path, monkeypatch):
    other = make_repo(tmp_path / "other", {"z.py": ""})
    marker = tmp_path / "ran"
    git(repo, "config", "core.fsmonitor", f"touch '{marker}'; false")
    index = (repo / ".git/index").stat()
    monkeypatch.setenv("GIT_DIR", str(other / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(other / ".git/index"))
    inventory = take_inventory(locate(repo))
    assert (len(inventory.files), inventory.skipped) == (2, [])
    assert not marker.exists()
    assert (repo / ".git/index").stat().st_mtime_ns == index.st_mtime_ns
