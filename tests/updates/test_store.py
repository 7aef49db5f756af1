"""The store: who sees what while it changes, and that no harm to it can spoil a graph."""

import os
import random
import resource
import sqlite3
from contextlib import closing

import pytest

import insight
from insight.analysis._inventory import locate
from insight.flows._updates import Updater
from insight.knowledge.queries import Codebase
from support.building import OUTPUT, build_repo, rebuild, run_cli, saved_bytes
from support.projects import SHOP
from support.repos import write

EDIT = {"shop/tax.py": "def rate():\n    return base()\n\ndef base(): ...\n", "shop/new.py": ""}
MANY = {
    f"many/m{n}.py": f"from shop.tax import rate\n\ndef f{n}():\n    rate()\n" for n in range(250)
}


@pytest.fixture
def root(tmp_path):
    return build_repo(tmp_path / "a/shop", SHOP).root


def store_of(root):
    return root / OUTPUT / "cache/store.sqlite"


def seen(root):
    """What a reader sees of the edit: a new call, and a new file in its layer."""
    with Codebase.open(root) as code:
        assert code.callees("rate").notices == []
        return code.callees("rate").total, str(code.overview().layers)


@pytest.mark.parametrize("edit", [EDIT, EDIT | MANY], ids=["in place", "in a copy"])
def test_readers_see_all_of_an_update_before_its_files_and_none_earlier(root, edit, monkeypatch):
    before, during, real_replace = seen(root), [], os.replace
    write(root, edit)

    def replace(source, target):
        if os.path.basename(target) == "knowledge-graph.json":  # noqa: PTH119
            during.append(("before the graph file", seen(root)))
        real_replace(source, target)

    monkeypatch.setattr(os, "replace", replace)
    options = insight.BuildOptions(engine="inline")
    insight.build(root, options, progress=lambda step, *_: during.append((step, seen(root))))
    assert seen(root) != before
    assert during[-1] == ("before the graph file", seen(root))
    assert {each for _, each in during[:-1]} == {before}
    assert {"parse", "link", "analyze", "save"} < {step for step, _ in during}


def test_files_that_were_deferred_follow_with_any_later_update(root, tmp_path):
    old, before = saved_bytes(root), seen(root)
    updater = Updater(locate(root))
    write(root, EDIT)
    updater.update(defer_files=True)
    assert (saved_bytes(root), seen(root) == before) == (old, False)
    report = rebuild(root).report
    assert (report.saved, report.parsed, report.changes["newFiles"]) == (True, 0, ["shop/new.py"])
    assert saved_bytes(root) == saved_bytes(build_repo(tmp_path / "b/shop", SHOP | EDIT).root)


@pytest.mark.parametrize(
    ("change", "rewritten"),
    [
        ({"many/m1.py": "def other(): ...\n"}, 1),
        ({"many/new.py": "def new(): ...\n"}, 1),
        ({"many/m1.py": None}, 0),
        ({"many/m1.py": None, "moved/m1.py": MANY["many/m1.py"]}, 1),
    ],
)
def test_a_small_change_rewrites_only_its_own_rows(tmp_path, change, rewritten):
    root, totals = build_repo(tmp_path / "shop", SHOP | MANY).root, {"analyze": 0}
    inode = store_of(root).stat().st_ino
    write(root, change)
    options = insight.BuildOptions(engine="inline")
    insight.build(root, options, progress=lambda step, _, total: totals.update({step: total}))
    assert (totals["analyze"], store_of(root).stat().st_ino) == (rewritten, inode)


@pytest.mark.parametrize(
    "table",
    [
        "extracts.facts",
        "extracts.nodes",
        "fingerprints.fingerprint",
        "linked.links",
        "lines.text",
        "tallies.tally",
        "sources.surface",
        "about.value",
    ],
)
def test_a_damaged_value_is_noticed(root, tmp_path, table):
    table, column = table.split(".")
    with closing(sqlite3.connect(store_of(root))) as store, store:
        store.create_function("spoilt", 1, lambda value: value and value[:-5] + b"?" + value[-4:])
        store.execute(f"UPDATE {table} SET {column} = spoilt({column})")
    edit = {"shop/tax.py": "def duty(): ...\n"}
    write(root, edit)
    assert "damaged" in " ".join(rebuild(root).report.notices)
    assert saved_bytes(root) == saved_bytes(build_repo(tmp_path / "b/shop", SHOP | edit).root)


def test_whichever_page_is_lost_the_next_graph_is_right(root, tmp_path):
    expected = [saved_bytes(root), saved_bytes(build_repo(tmp_path / "b/shop", SHOP | EDIT).root)]
    versions, chance = (
        [{"shop/tax.py": SHOP["shop/tax.py"], "shop/new.py": None}, EDIT],
        random.Random(1),
    )
    for step in range(1, 25):
        with store_of(root).open("r+b") as file:
            file.seek(8192 * chance.randrange(file.seek(0, os.SEEK_END) // 8192))
            file.write(chance.choice([bytes(8192), chance.randbytes(8192)]))
        write(root, versions[step % 2])
        rebuild(root)
        assert saved_bytes(root) == expected[step % 2], step


@pytest.mark.parametrize("edit", [EDIT, EDIT | MANY], ids=["in place", "in a copy"])
def test_a_full_disk_leaves_the_store_as_it_was(root, tmp_path, edit):
    before, old = seen(root), saved_bytes(root)
    write(root, edit)
    small_disk = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))}
    done = run_cli("build", root, "--engine", "inline", **small_disk)
    assert done.returncode == 1
    assert "store.sqlite" in done.stderr and "Free some disk space" in done.stderr
    assert (seen(root), saved_bytes(root)) == (before, old)
    rebuild(root)
    assert saved_bytes(root) == saved_bytes(build_repo(tmp_path / "b/shop", SHOP | edit).root)


def test_a_store_that_cannot_be_locked_says_what_to_check(root, monkeypatch):
    monkeypatch.setattr("insight.storage._store.BUSY_SECONDS", 0.01)
    write(root, EDIT)
    with closing(sqlite3.connect(store_of(root), isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(insight.InsightError, match=r"Cannot lock .*network folder"):
            rebuild(root)


def test_the_caches_that_the_store_replaces_are_removed(tmp_path):
    old = {f"{OUTPUT}/cache/{name}": "old" for name in ("analysis.msgpack", "index.sqlite")}
    root = rebuild(write(tmp_path / "shop", SHOP | old)).root
    assert [name for name in old if (root / name).exists()] == []


def test_paths_that_look_like_ids_are_kept_apart(tmp_path):
    files = {
        "a.py": "def b():\n    c()\n\ndef c(): ...\n",
        "a.py:b": "",
        "x:y/z.py": "import a\na.b()",
    }
    graph = build_repo(tmp_path, files)
    ids = [node["id"] for node in graph.json["nodes"]]
    edges = [(edge["source"], edge["target"], edge["type"]) for edge in graph.json["edges"]]
    assert (ids, edges) == (sorted(set(ids)), sorted(set(edges)))
    assert {"function:a.py:b", "file:a.py:b"} < set(ids)
    assert graph.edges("calls") == {("a.py:b", "a.py:c"), ("x:y/z.py", "a.py:b")}
