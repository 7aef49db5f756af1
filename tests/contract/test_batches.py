"""Making batches, merging them, and linking tests."""

import copy
import json
import random

import networkx
import pytest
from hypothesis import given

from insight.analysis._test_files import is_paired_test, production_candidates
from insight.phases._rules.batching import make_batches
from insight.phases._rules.communities import communities_of
from insight.phases._rules.merge import merge_batches
from insight.schemas._vocabulary import make_edge
from support.graphs import damaged_graphs, node


def scanned(paths):
    return [{"path": p, "fileCategory": "code" if p.endswith(".py") else "infra"} for p in paths]


def groups(paths, imports):
    batches = make_batches(scanned(paths), imports, {})
    return [[entry["path"] for entry in batch["batchFiles"]] for batch in batches]


def test_communities_become_batches_that_know_their_neighbours():
    small, large = [f"a/{n}.py" for n in range(4)], [f"b/{n}.py" for n in range(5)]
    imports = {path: [p for p in group if p > path] for group in (small, large) for path in group}
    imports["a/3.py"] = ["b/0.py"]
    assert groups([*small, *large, "lone.py"], imports) == [large, small, ["lone.py"]]
    first, second = make_batches(scanned(small + large), imports, {"b/0.py": ["run"]})
    assert second["batchImportData"] == {path: imports[path] for path in small}
    assert second["neighborMap"] == {
        "a/3.py": [{"path": "b/0.py", "batchIndex": 1, "symbols": ["run"]}]
    }
    assert first["neighborMap"] == {"b/0.py": [{"path": "a/3.py", "batchIndex": 2, "symbols": []}]}


def test_a_large_community_is_cut_evenly_and_a_hub_keeps_its_busiest_neighbours():
    users = [f"u/{n:03}.py" for n in range(106)]
    imports = {path: ["hub.py"] for path in users} | {"z.md": [users[-1]]}
    batches = make_batches(scanned(["hub.py", "z.md", *users]), imports, {})
    assert [len(batch["batchFiles"]) for batch in batches] == [27, 27, 27, 26, 1]
    kept = [neighbor["path"] for neighbor in batches[0]["neighborMap"]["hub.py"]]
    assert kept == users[26:75] + users[-1:]


def test_other_files_go_by_purpose_then_by_directory():
    units = [
        ["web/.dockerignore", "web/Dockerfile", "web/docker-compose.yml"],
        [".github/workflows/ci.yml"],
        [".circleci/config.yml", ".gitlab-ci.yml"],
        ["db/migrations/1.sql"],
    ]
    pages = [f"docs/{n:02}.md" for n in range(21)]
    paths = [path for unit in units for path in unit] + pages + ["README.md"]
    assert groups(paths, {}) == [*units, pages[:20], ["README.md", pages[20]]]


@pytest.mark.parametrize("seed", range(5))
def test_communities_are_as_modular_as_those_of_networkx(seed):
    graph = networkx.powerlaw_cluster_graph(300, 2, 0.5, seed=seed)
    theirs = networkx.community.louvain_communities(graph, seed=seed)
    ours = communities_of(sorted(graph.edges))
    modularity = networkx.community.modularity  # It refuses what is not a partition.
    assert modularity(graph, ours) > modularity(graph, theirs) - 0.02


def test_failed_clustering_falls_back_to_runs(monkeypatch):
    monkeypatch.setattr("insight.phases._rules.communities.MAX_ROUNDS", 1)
    paths = [f"{n:02}.py" for n in range(16)]
    assert groups(paths, {"00.py": ["15.py"]}) == [paths[:12], paths[12:]]


@pytest.mark.parametrize("seed", range(5))
def test_each_file_is_batched_once_whatever_the_order(seed):
    dice = random.Random(seed)
    paths = [f"d{dice.randrange(9)}/{n}.{dice.choice(['py', 'py', 'md'])}" for n in range(200)]
    imports = {path: dice.sample(paths, dice.randrange(4)) for path in paths}
    batches = groups(paths, imports)
    assert sorted(path for batch in batches for path in batch) == sorted(paths)
    assert max(map(len, batches)) <= 35
    assert groups(paths[::-1], {path: imports[path][::-1] for path in paths[::-1]}) == batches


def test_the_merge_accounts_for_what_it_changed():
    batch = {
        "nodes": [
            node("file:a.py", complexity=9) | {"id": "a.py"},
            node("file:b.py"),
            node("function:b.py:run", type="Method"),
            {"name": "no id"},
        ],
        "edges": [make_edge("a.py", "file:b.py", "calls"), make_edge("a.py", "gone", "calls")],
    }
    files = {"batch-1-part-2.json": json.dumps(batch).encode("utf-8-sig"), "batch-x.json": {}}
    review = merge_batches(files | {"batch-2.json": "{"}, {"a.py": ["b.py"]}).to_review()
    notes = review.pop("notes")
    assert review == {
        "fixedSectionOk": False,
        "nodesRecovered": 1,
        "edgesRestored": 1,
        "crossBatchEdgesAdded": 1,
        "typesRemapped": 1,
        "complexityRemapped": 1,
    }
    for note, words in zip(notes, ["batch-x", "parts", "batch-2", "no id", "gone"], strict=True):
        assert words in note


@given(damaged_graphs)
def test_merging_leaves_nothing_dangling_and_is_stable(batch):
    before = copy.deepcopy(batch)
    merged = merge_batches({"batch-1.json": batch}, {"a.py": ["b.py"]})
    ids = {entry["id"] for entry in merged.nodes}
    assert all({edge["source"], edge["target"]} <= ids for edge in merged.edges)
    again = merge_batches({"batch-1.json": {"nodes": merged.nodes, "edges": merged.edges}}, {})
    assert (again.nodes, again.edges, again.warnings) == (merged.nodes, merged.edges, [])
    assert batch == before


@pytest.mark.parametrize(
    ("path", "candidates"),
    [
        ("tests/test_a.py", "tests/a.py a.py src/a.py app/a.py lib/a.py"),
        ("p/a_test.go", "p/a.go"),
        ("a.spec.js", "a.js a.ts a.tsx a.jsx a.mjs a.cjs a.vue"),
        ("src/test/java/x/AIT.java", "src/main/java/x/A.java src/test/java/x/A.java"),
        ("s/Tests/d/ATest.cs", "s/Tests/d/A.cs s/A.cs s/src/d/A.cs"),
        ("tests/conftest.py", ""),
        ("AIT.kt", ""),
    ],
)
def test_production_candidates(path, candidates):
    assert list(production_candidates(path)) == candidates.split()
    assert is_paired_test(path) == bool(candidates)
