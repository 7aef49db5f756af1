"""Paid prose is never lost, and never changes the structure."""

import hashlib
import random
import shutil
import subprocess

import pytest

from support.building import OUTPUT, rebuild
from support.prose import (
    ask,
    by_model,
    content,
    edit,
    stale,
    structure,
    with_relations,
    write_output,
)
from support.repos import commit, git, write


@pytest.fixture
def first(server, root):
    write(root, {"README.md": "# Shop\n\nSee [the cart](shop/cart.py).\n"})
    server.respond = with_relations
    graph = ask(root)
    server.take()
    return graph


def fresh_build(root):
    copy = root.parent / "fresh" / root.name
    shutil.rmtree(copy, ignore_errors=True)
    return rebuild(shutil.copytree(root, copy, ignore=shutil.ignore_patterns(OUTPUT, ".git")))


@pytest.mark.parametrize("lost", [[], ["meta.json"], ["fingerprints.json"]], ids=str)
@pytest.mark.parametrize("full", [False, True])
def test_the_saved_graph_alone_carries_everything(server, root, first, lost, full):
    assert ("settings.yaml", "shop/cart.py") in first.edges("depends_on")
    assert first.nodes["money-flow"]["type"] == "concept"
    shutil.rmtree(root / OUTPUT / "cache")
    for name in lost:
        (root / OUTPUT / name).unlink()
    assert content(rebuild(root, full=full)) == content(first)
    ask(root)
    assert not any(request.ids for request in server.requests)


def test_a_plain_build_marks_what_changed_and_places_new_files(server, root, first):
    edit(root, "shop/cart.py", "add(1, 2)", "add(1, 3)")
    write(root, {"tests/test_cart.py": "from shop.cart import Cart\n", "shop/cli.py": None})
    graph = rebuild(root)
    assert stale(graph) == {"shop/cart.py", "shop/cart.py:Cart", "shop/cart.py:Cart.total"}
    assert graph.report.stale == 3
    assert graph.nodes["tests/test_cart.py"]["summarySource"] == "derived"
    [layer] = [
        each for each in graph.json["layers"] if "file:tests/test_cart.py" in each["nodeIds"]
    ]
    assert layer["name"] == "Model Back"
    assert all(step["title"].startswith("Model") for step in graph.json["tour"])
    assert [step["order"] for step in graph.json["tour"]] == list(range(1, len(first.json["tour"])))
    edit(root, "shop/cart.py", "add(1, 3)", "add(1, 2)")
    assert stale(rebuild(root)) == set()
    assert server.requests == []


def test_a_moved_file_keeps_its_prose(root, first):
    git(root, "mv", "shop/cart.py", "shop/basket.py")
    graph = rebuild(root)
    summary = first.nodes["shop/cart.py:Cart.total"]["summary"]
    assert graph.nodes["shop/basket.py:Cart.total"]["summary"] == summary
    assert ("settings.yaml", "shop/basket.py") in graph.edges("depends_on")


def test_structure_equals_a_fresh_builds_after_any_edits(server, root, first):
    chance = random.Random(3)
    versions = {
        "README.md": ["# Shop\n", "# Shop\n\nSee [the cart](shop/cart.py).\n", None],
        "shop/money.py": ["def add(a, b):\n    return 1\n", "\ndef add(a):\n    return 2\n"],
        "shop/cart.py": ["from shop.money import add\nadd(1)\n", "class Cart: pass\n", None],
        "tests/test_money.py": ["from shop.money import add\nadd(1)\n", None],
    }
    for _ in range(16):
        path = chance.choice(sorted(versions))
        if (text := chance.choice(versions[path])) or (root / path).exists():
            write(root, {path: text})
        graph = rebuild(root, llm=chance.random() < 0.4)
        assert structure(graph) == structure(fresh_build(root))
        assert "shop/cli.py:main" in by_model(graph)


def test_a_merge_conflict_in_the_graph_costs_no_prose(root, first):
    commit(root)
    git(root, "branch", "side")
    for branch in ("side", "main"):
        git(root, "checkout", "-q", branch)
        write(root, {f"shop/on_{branch}.py": "def added(): ...\n"})
        rebuild(root)
        commit(root)
    with pytest.raises(subprocess.CalledProcessError):
        git(root, "merge", "side")
    assert b"\n=======" in (root / OUTPUT / "knowledge-graph.json").read_bytes()
    merged = rebuild(root)
    assert by_model(merged) == by_model(first)
    assert structure(merged) == structure(fresh_build(root))


@pytest.mark.parametrize("cut", [["knowledge-graph.json"], ["knowledge-graph.json", "meta.json"]])
def test_an_unreadable_graph_is_kept_aside_and_its_replies_are_reused(server, root, first, cut):
    for name in cut:
        (root / OUTPUT / name).write_bytes((root / OUTPUT / name).read_bytes()[:-9])
    assert any("trash" in notice for notice in rebuild(root).report.notices)
    assert list((root / OUTPUT).glob(".trash-*/tmp/knowledge-graph.json"))
    assert content(ask(root)) == content(first)
    assert server.requests == []


@pytest.mark.parametrize("evidence", ["git", "fingerprints"])
def test_another_tools_summaries_survive_for_unchanged_files(root, evidence):
    def node(id, type, name):
        about = {"summary": f"Theirs: {name}.", "tags": ["theirs"], "complexity": "complex"}
        return {"id": id, "type": type, "name": name, "filePath": id.split(":")[1]} | about

    nodes = [
        node("file:shop/cart.py", "file", "cart.py"),
        node("func:shop/cart.py:total", "function", "total"),
        node("file:README.md", "file", "README.md"),
        node("file:shop/money.py", "file", "money.py"),
        {"id": 7},
    ]
    edges = [
        {"source": "file:README.md", "target": "file:shop/cart.py", "type": type}
        for type in ("calls", "related")
    ]
    then = git(root, "rev-parse", "HEAD") if evidence == "git" else "f" * 40
    layers = [{"id": "layer:all", "name": "All", "description": "", "nodeIds": ["file:README.md"]}]
    project = {"description": "Theirs.", "gitCommitHash": then}
    graph = {"project": project, "nodes": nodes, "edges": edges, "layers": layers, "tour": None}
    write_output(root, "knowledge-graph.json", graph)
    write_output(root, "meta.json", {"gitCommitHash": then})
    if evidence == "fingerprints":
        hashes = {
            path: {"contentHash": hashlib.sha256((root / path).read_bytes()).hexdigest()}
            for path in ("shop/cart.py", "README.md", "shop/money.py")
        }
        write_output(root, "fingerprints.json", {"files": hashes})
    edit(root, "shop/money.py", "a + b", "b + a")
    commit(root)
    for full in (False, True):
        ours = rebuild(root, full=full)
        assert by_model(ours) == {"shop/cart.py", "shop/cart.py:Cart.total", "README.md"}
        assert ours.nodes["shop/cart.py:Cart.total"]["summary"] == "Theirs: total."
        assert ours.edges("related") == {("README.md", "shop/cart.py")}
        assert [layer["name"] for layer in ours.json["layers"]] == ["All"]
        assert structure(ours) == structure(fresh_build(root))


def test_a_routes_summary_is_paid_for_once(server, root):
    app = "from fastapi import FastAPI\napp = FastAPI()\n@app.get('/total')\ndef total(): ...\n"
    write(root, {"shop/web.py": app})
    assert "shop/web.py:GET /total" in by_model(ask(root, depth="deep"))
    server.take()
    edit(root, "shop/web.py", "'/total')", "'/total',\n    status_code=200)\ndef other(): ...\n@x")
    edit(root, "shop/web.py", "def total()", "def total(cart)")
    graph = ask(root, depth="deep")
    assert "shop/web.py:GET /total" in by_model(graph) - stale(graph)
    asked = {id for request in server.requests for id in request.ids}
    assert "function:shop/web.py:total" in asked
    assert "endpoint:shop/web.py:GET /total" not in asked
