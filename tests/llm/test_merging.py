"""Two branches that each rebuilt a committed graph."""

import pytest

from support.building import OUTPUT, rebuild
from support.commands import command
from support.prose import ask, by_model, stale, with_relations
from support.repos import commit, git, write


@pytest.mark.parametrize("ours_asks", [True, False])
def test_a_merge_keeps_the_prose_of_both_sides(server, root, tmp_path, ours_asks):
    server.respond = with_relations
    rebuild(root)
    commit(root)
    git(root, "checkout", "-q", "-b", "side")
    theirs = ask(write(root, {"shop/side.py": "def left():\n    return 1\n", "shop/cli.py": None}))
    commit(root)
    git(root, "checkout", "-q", "main")
    # A clone has none of the archive that the other branch filled.
    git(tmp_path, "clone", "-q", str(root), "clone/shop")
    clone = tmp_path / "clone/shop"
    ours = rebuild(write(clone, {"shop/main.py": "def right():\n    return 2\n"}), llm=ours_asks)
    commit(clone)

    write(clone, {".git/info/attributes": "*.png binary"})
    for _ in range(2):
        command("merge", "--install", "--root", clone)
    git(clone, "merge", "-q", "--no-edit", "origin/side")
    assert git(clone, "status", "--porcelain") == ""
    command("validate", clone / OUTPUT / "knowledge-graph.json")
    merged = rebuild(clone)
    assert "shop/side.py:left" in by_model(merged)
    assert ("shop/main.py:right" in by_model(merged)) == ours_asks
    assert by_model(merged) == (by_model(ours) | by_model(theirs)) & merged.nodes.keys()
    assert "shop/cli.py" not in merged.nodes
    assert stale(merged) == set()

    command("merge", "--uninstall", "--root", clone)
    assert (clone / ".git/info/attributes").read_text() == "*.png binary\n"
    assert "merge.agentteam" not in git(clone, "config", "--list")


def test_what_is_no_graph_is_left_as_a_conflict(tmp_path):
    write(tmp_path, {"base": "", "ours": '{"nodes": []}', "theirs": '{"nodes": [1]}'})
    command("merge", *(tmp_path / name for name in ("base", "ours", "theirs")), status=1)
    assert (tmp_path / "ours").read_text() == '{"nodes": []}'
