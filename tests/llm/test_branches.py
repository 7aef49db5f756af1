"""Paid prose comes back with its files, whatever was checked out in between."""

import hashlib
import random
import shutil

import pytest

from insight.storage import _archive
from support.building import OUTPUT, rebuild, saved_bytes
from support.prose import PROJECT, ask, by_model, content, edit, stale, with_relations, write_output
from support.repos import commit, git, make_repo, write

GONE = {"shop/cart.py": None, "tests/test_money.py": None}


@pytest.fixture
def first(server, root):
    write(root, {".git/info/exclude": f"{OUTPUT}/\n"})
    server.respond = with_relations
    graph = ask(root)
    server.take()
    return graph


def branch(root, files):
    git(root, "checkout", "-q", "-b", "side")
    write(root, files)
    commit(root)


def assert_all_is_back(server, root, first):
    server.take()
    assert content(rebuild(root)) == content(first)
    assert content(ask(root)) == content(first)
    assert server.requests == []


@pytest.mark.parametrize("llm", [False, True])
@pytest.mark.parametrize("cache", [True, False])
def test_prose_survives_a_branch_that_lacks_files(server, root, first, llm, cache):
    if not cache:
        shutil.rmtree(root / OUTPUT / "cache")
    branch(root, GONE)
    assert by_model(rebuild(root, llm=llm)) < by_model(first)
    git(root, "checkout", "-q", "main")
    assert_all_is_back(server, root, first)


def test_prose_survives_a_branch_with_nothing_in_common(server, root, first):
    branch(root, dict.fromkeys(git(root, "ls-files").split()) | {"site/index.md": "# Pages\n"})
    assert by_model(rebuild(root)) == set()
    git(root, "checkout", "-q", "main")
    assert_all_is_back(server, root, first)


def test_a_committed_graphs_prose_survives_a_sparse_clone(server, root, first, tmp_path):
    write(root, {".git/info/exclude": ""})
    commit(root)
    clone = tmp_path / "other" / root.name
    git(tmp_path, "clone", "-q", str(root), str(clone))
    git(clone, "sparse-checkout", "set", "tests", OUTPUT)
    assert "shop/cart.py" not in rebuild(clone).nodes
    git(clone, "sparse-checkout", "disable")
    assert_all_is_back(server, clone, first)


def test_each_version_of_a_file_gets_its_own_prose_back(server, root, first):
    shutil.rmtree(root / OUTPUT / "cache")
    branch(root, {"shop/money.py": "def add(a, b, c):\n    return a\n\ndef negate(a): ...\n"})
    side = ask(root)
    assert server.requests
    git(root, "checkout", "-q", "main")
    assert_all_is_back(server, root, first)
    git(root, "checkout", "-q", "side")
    assert_all_is_back(server, root, side)


def test_stale_prose_comes_back_as_it_was_and_is_still_not_due(server, root, first):
    edit(root, "shop/cart.py", "add(1, 2)", "add(1, 3)")
    commit(root)
    before = ask(root)
    assert stale(before)
    branch(root, GONE)
    ask(root)
    git(root, "checkout", "-q", "main")
    assert_all_is_back(server, root, before)


def test_a_file_that_comes_back_edited_costs_only_what_changed(server, root, first):
    branch(root, GONE)
    ask(root)
    git(root, "checkout", "-q", "main")
    edit(root, "shop/cart.py", "total(self)", "total(self, tax)")
    graph = rebuild(root)
    assert (by_model(graph), graph.json["tour"]) == (by_model(first), first.json["tour"])
    assert stale(graph) == {"shop/cart.py", "shop/cart.py:Cart", "shop/cart.py:Cart.total"}
    server.take()
    assert stale(ask(root)) == set()
    assert [len(request.ids) for request in server.requests] == [3]


def test_no_tree_is_paid_for_twice_in_any_order_of_checkouts(server, root, first):
    chance, trees = random.Random(5), {"main": first}
    changes = {
        "small": GONE,
        "large": {f"web/page{n}.py": f"def page{n}(): ...\n" for n in range(12)},
        "other": {"shop/cli.py": "def run(): ...\n", "shop/cart.py": None},
    }
    for name, files in changes.items():
        git(root, "checkout", "-q", "-b", name, "main")
        write(root, files)
        commit(root)
        trees[name] = ask(root)
    server.take()
    for _ in range(12):
        git(root, "checkout", "-q", name := chance.choice(sorted(trees)))
        assert content(rebuild(root, llm=chance.random() < 0.5)) == content(trees[name])
    assert server.requests == []


def test_another_tools_prose_waits_for_its_files(root):
    paths = ("README.md", "shop/cart.py")
    nodes = [
        {"id": f"file:{path}", "type": "file", "filePath": path, "summary": f"Theirs: {path}."}
        for path in paths
    ]
    hashes = {
        p: {"contentHash": hashlib.sha256((root / p).read_bytes()).hexdigest()} for p in paths
    }
    write_output(root, "knowledge-graph.json", {"nodes": nodes, "edges": []})
    write_output(root, "fingerprints.json", {"files": hashes})
    write(root, GONE)
    assert by_model(rebuild(root)) == {"README.md"}
    git(root, "checkout", "-q", ".")
    assert rebuild(root).nodes["shop/cart.py"]["summary"] == "Theirs: shop/cart.py."


def test_no_cache_discards_the_archive_too(root, first):
    branch(root, GONE)
    rebuild(root, no_cache=True)
    git(root, "checkout", "-q", "main")
    assert by_model(rebuild(root)) == set()


@pytest.mark.parametrize("limit", ["MAX_VERSIONS", "MAX_BYTES"])
def test_a_full_archive_says_what_it_drops_and_keeps_the_graphs_own(
    root, first, monkeypatch, limit
):
    monkeypatch.setattr(_archive, limit, 1)
    edit(root, "shop/money.py", "negate(a)", "negate(a, b)")
    graph = ask(root)
    assert "no more room for: 2." in " ".join(graph.report.notices)
    (root / OUTPUT / "knowledge-graph.json").unlink()
    assert content(rebuild(root)) == content(graph)


def test_a_damaged_archive_is_reported(root, first):
    (root / OUTPUT / "cache/build-prose.msgpack").write_bytes(b"cut")
    graph = rebuild(root, full=True)
    assert content(graph) == content(first)
    assert any("archive of prose is damaged" in each for each in graph.report.notices)


@pytest.mark.parametrize("seed", range(3))
def test_prose_carried_file_by_file_equals_prose_carried_whole(server, tmp_path, seed):
    """Without its store, a build has to carry all the prose from the graph file."""
    server.respond, chance = with_relations, random.Random(seed)
    ours, twin = (ask(make_repo(tmp_path / each / "shop", PROJECT)).root for each in "ab")
    paths = [*PROJECT, "shop/moved.py"]
    for step in range(15):
        path, other = chance.sample(paths, 2)
        text = (ours / path).read_text() if (ours / path).exists() else None
        change = chance.choice(
            [
                {path: PROJECT.get(path, "")},
                {path: f"{text or ''}\ndef added{step}(): ...\n"},
                {path: (text or "").replace("return", "return 1 +")},
                *([{path: None}, {path: None, other: text}] if text is not None else []),
            ]
        )
        (twin / OUTPUT / "cache/store.sqlite").unlink()
        for root in (ours, twin):
            rebuild(write(root, change))
        assert saved_bytes(ours) == saved_bytes(twin), f"step {step}: {change}"
