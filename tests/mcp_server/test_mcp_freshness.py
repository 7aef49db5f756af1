"""An answer reflects the files as they are when it is asked for."""

import shutil

import pytest

from insight.analysis._inventory import locate
from insight.interfaces.mcp._watcher import ChangeWatcher
from support.building import OUTPUT, build_repo
from support.mcp_client import agent_in
from support.repos import commit, git, make_repo, write

FILES = {"core.py": "def work(): ...\n", ".gitignore": "*.sqlite3\n"}


def calling(name):
    return f"from core import work\n\ndef {name}():\n    work()\n"


def test_each_kind_of_change_is_in_the_very_next_answer(tmp_path):
    root = build_repo(tmp_path, FILES).root
    write(root, {"early.py": calling("before_the_server"), ".git/info/exclude": OUTPUT})
    with agent_in(root, "--tools", "code", "kg") as agent:

        def callers():
            answer = agent.ask("callers", node="work")
            assert "insight build" not in answer and "branch" not in answer
            return answer

        assert "before_the_server" in callers()
        for n in range(10):
            write(root, {"early.py": calling(f"edit_{n}")})
            assert f"edit_{n}" in callers()
        write(root, {"new/deep/late.py": calling("in_a_new_folder")})
        assert agent.json("kg_lookup", lib="code", id="file:new/deep/late.py")["found"]
        (root / "new").rename(root / "moved")
        assert "moved/deep/late.py" in callers()
        write(root, {"moved/deep/late.py": calling("after_the_move"), "early.py": None})
        assert "after_the_move" in callers() and "early.py" not in callers()
        commit(root)
        git(root, "switch", "-qc", "older", "HEAD~")
        assert "No resolved callers" in callers()
        git(root, "switch", "-q", "main")
        assert "after_the_move" in callers()
        write(root, {f"{OUTPUT}/.agentteam-insightignore": "moved/\n"})
        assert "No resolved callers" in callers()
        shutil.rmtree(root / OUTPUT)
        assert "after_the_move" in callers()
        write(root, {"moved/deep/late.py": calling("at_last")})
        assert "at_last" in callers()


def test_answers_that_need_the_layers_or_a_manifest_are_as_current(tmp_path):
    root = build_repo(tmp_path, FILES | {"tool/launch.py": "def go(): ...\n"}).root
    with agent_in(root) as agent:
        assert "Tests" not in agent.ask("overview")
        write(root, {"tests/test_core.py": calling("test_work")})
        assert "Layer: Tests" in agent.ask("explain", node="test_work")
        write(root, {"pyproject.toml": '[project]\nname = "kit"\nscripts.go = "tool.launch:go"\n'})
        assert "Entry points (1):\n  tool/launch.py" in agent.ask("overview")


def test_a_watcher_that_polls_is_not_trusted_to_be_current(tmp_path):
    root = build_repo(tmp_path, FILES).root
    with agent_in(root, WATCHFILES_FORCE_POLLING="1") as agent:
        for n in range(3):
            write(root, {"user.py": calling(f"edit_{n}")})
            assert f"edit_{n}" in agent.ask("callers", node="work")


def test_a_worktree_is_answered_from_its_own_files_and_leaves_the_main_graph(tmp_path):
    main = build_repo(tmp_path / "main", FILES).root
    before = (main / OUTPUT / "knowledge-graph.json").read_bytes()
    git(main, "worktree", "add", "-q", tmp_path / "side")
    with agent_in(tmp_path / "side") as agent:
        for name in ("first", "second"):
            write(tmp_path / "side", {"user.py": calling(name)})
            assert name in agent.ask("callers", node="work")
    assert (main / OUTPUT / "knowledge-graph.json").read_bytes() == before


def test_a_failed_update_is_reported_until_it_is_mended(tmp_path):
    root = make_repo(tmp_path, {})
    with agent_in(root) as agent:
        assert "no files to analyse" in agent.ask("search", text="work", fails=True)
        write(root, FILES)
        assert "core.py:1" in agent.ask("search", text="work")
        write(root, {".agentteam-insightignore": "*\n"})
        answer = agent.ask("search", text="work")
        assert answer.startswith("This is from an older graph") and "core.py:1" in answer
        write(root, {".agentteam-insightignore": None})
        assert "older graph" not in agent.ask("search", text="work")


@pytest.mark.parametrize(
    ("path", "matters"),
    [
        ("core.py", True),
        ("notes.txt", True),
        (".gitignore", True),
        (".git/info/exclude", True),
        ("node_modules/linked/index.js", True),
        ("nested/data.sqlite3", True),
        ("new/folder/file.py", True),
        ("outside/file.py", False),
        ("data.sqlite3", False),
        ("server.log", False),
        ("node_modules/other/index.js", False),
        (".git/FETCH_HEAD", False),
        (f"{OUTPUT}/kbs/notes/graph.json", False),
    ],
)
def test_only_a_change_that_can_matter_costs_an_update(tmp_path, monkeypatch, path, matters):
    monkeypatch.setattr("insight.interfaces.mcp._watcher.MARKER_WAIT_SECONDS", 30)
    root = make_repo(tmp_path / "project", FILES | {"package/index.js": "\n"})
    (root / "outside").symlink_to(write(tmp_path / "outside", {"file.py": "\n"}))
    make_repo(root / "nested", {})
    write(root, {"node_modules/other/index.js": "\n"})
    (root / "node_modules/linked").symlink_to("../package")
    changes = ChangeWatcher(locate(root))
    assert [changes.may_have_changed(), changes.may_have_changed()] == [True, False]
    write(root, {path: "# edited\n"})
    assert [changes.may_have_changed(), changes.may_have_changed()] == [matters, False]


def test_a_folder_whose_name_is_not_utf8_does_not_hide_changes(tmp_path):
    root = make_repo(tmp_path, FILES)
    write(root, {"caf\udce9/a.py": "\n"})
    changes = ChangeWatcher(locate(root))
    changes.may_have_changed()
    write(root, {"core.py": "\n"})
    assert changes.may_have_changed()
