"""Layers, the tour, the review, path sanitising and the sorting of changes."""

import copy
from pathlib import Path

import pytest
from hypothesis import given

from insight.phases._rules.outline import normalize_layers, normalize_tour
from insight.phases._rules.paths import sanitize_paths
from insight.phases._rules.review import repair_graph, review_graph
from insight.phases._rules.update_action import classify_changes, decide_update
from insight.schemas._vocabulary import make_edge
from insight.schemas.validation import validate_graph
from support.graphs import damaged_graphs, graph, json_values, layer, node, step

NODES = [node(id) for id in ("file:a.py", "function:a.py:f", "document:R.md", "table:m.sql:t")]


def test_layers_are_unwrapped_named_and_looked_up():
    members = [{"id": "a.py"}, "file:R.md", "function:a.py:f", "m.sql", "gone.py", "file:a.py", 3]
    raw = {"layers": [{"name": "Data Access", "nodes": members}, None, {"name": "data access"}]}
    first, second = normalize_layers(raw, NODES)
    assert first["nodeIds"] == ["file:a.py", "document:R.md", "function:a.py:f", "table:m.sql:t"]
    assert (first["id"], second["id"]) == ("layer:data-access", "layer:data-access-2")


def test_the_tour_is_unwrapped_renamed_and_sorted():
    late = {"order": "10", "title": "End", "whyItMatters": "Why.", "nodesToInspect": ["R.md"]}
    early = step(2, "function:a.py:f")
    assert normalize_tour({"steps": [late, early | {"languageLesson": None}]}, NODES) == [
        early,
        {"order": 10, "title": "End", "description": "Why.", "nodeIds": ["document:R.md"]},
    ]


@given(damaged_graphs, json_values)
def test_any_outline_comes_out_valid(damaged, garbage):
    nodes = graph()["nodes"]
    for raw_layers, raw_tour in ((damaged["layers"], damaged["tour"]), (garbage, garbage)):
        layers, tour = normalize_layers(raw_layers, nodes), normalize_tour(raw_tour, nodes)
        whole = graph(layers=layers, tour=tour)
        assert validate_graph(whole).data == whole
        assert (normalize_layers(layers, nodes), normalize_tour(tour, nodes)) == (layers, tour)


def test_a_sound_graph_passes_the_thorough_review():
    assert review_graph(graph(), thorough=True, scanned_paths=["a.py", "b.py"]) == {
        "issues": [],
        "warnings": [],
        "approved": True,
        "stats": {
            "totalNodes": 2,
            "totalEdges": 1,
            "totalLayers": 1,
            "tourSteps": 5,
            "nodeTypes": {"file": 2},
            "edgeTypes": {"imports": 1},
        },
    }


def more(key, entry):
    return graph(**{key: [*graph()[key], entry]})


@pytest.mark.parametrize(
    ("damaged", "issue"),
    [
        (graph(edges=None), "edges is not an array"),
        (more("nodes", node("class:a.py:C", summary="")), "has no summary"),
        (more("nodes", node("class:a.py:C", tags=[])), "has no tags"),
        (more("nodes", node("class:a.py:C", name="")), "has no name"),
        (more("nodes", node("file:a.py")), "more than once"),
        (more("edges", make_edge("file:a.py", "gone", "calls")), "unknown target 'gone'"),
        (more("layers", layer("x", "gone")), "unknown node 'gone'"),
        (more("tour", step(6, "gone")), "unknown node 'gone'"),
        (more("layers", layer("x", "file:a.py")), "in layers 2 times"),
    ],
)
def test_issues_are_found_and_repaired(damaged, issue):
    (found,) = review_graph(damaged)["issues"]
    assert issue in found
    assert review_graph(repair_graph(damaged))["issues"] == []


@pytest.mark.parametrize(
    ("damaged", "level", "words"),
    [
        (graph(edges=[]), "issues", "graph has no edges"),
        (graph(tour=[]), "issues", "no tour"),
        (graph(tour=[], nodes=[node("domain:pay")]), "warnings", "no tour"),
        (graph(project={}), "issues", "project must be"),
        (more("layers", layer("x")), "issues", "is empty"),
        (more("nodes", node("class:a.py:C", complexity="odd")), "issues", "was dropped"),
        (more("tour", step(9, "file:a.py")), "warnings", "not numbered"),
        (more("tour", step(6)), "warnings", "has no nodes"),
        (graph(tour=[step(1, "file:a.py")]), "warnings", "outside 5 to 15"),
        (more("nodes", node("concept:x", summary="X.")), "warnings", "repeats its name"),
        (more("edges", make_edge("file:a.py", "file:a.py", "calls")), "warnings", "to itself"),
        (more("nodes", node("class:a.py:C", type="function")), "warnings", "prefix unlike"),
        (more("nodes", node("config:c.ini")), "warnings", "no configures edge"),
        (more("nodes", node("file:c.py")), "warnings", "'c.py' has a node but was not scanned"),
        (graph(nodes=[node("file:a.py")]), "warnings", "'b.py' was scanned but has no node"),
    ],
)
def test_the_thorough_review_finds_more(damaged, level, words):
    thorough = review_graph(damaged, thorough=True, scanned_paths=["a.py", "b.py"])
    assert words in "\n".join(thorough[level])
    assert words not in "\n".join(review_graph(damaged)[level])


@given(damaged_graphs)
def test_repair_leaves_only_nodes_without_a_layer(damaged):
    before = copy.deepcopy(damaged)
    review = review_graph(damaged, thorough=True)
    assert review["approved"] == (not review["issues"])
    repaired = repair_graph(damaged)
    assert all(issue.endswith("in no layer") for issue in review_graph(repaired)["issues"])
    assert repair_graph(repaired) == repaired
    assert damaged == before


@pytest.mark.parametrize(
    ("path", "wanted"),
    [
        ("src/a.py", "src/a.py"),
        ("/x/app/src/a.py", "src/a.py"),
        ("/x/app-old/src/a.py", "a.py"),
        ("/x/app/../secret/a.py", "a.py"),
        ("C:\\Users\\me\\a.py", "a.py"),
        ("\\\\host\\share\\d\\a.py", "a.py"),
    ],
)
def test_paths_ids_and_references_are_sanitised(path, wanted):
    def built_at(place):
        file, function = f"file:{place}", f"function:{place}:run"
        return graph(
            nodes=[node(file, filePath=place), node(function, filePath=place, name="run")],
            edges=[make_edge(file, function, "contains")],
            layers=[layer("core", file)],
            tour=[step(1, function)],
        )

    original = built_at(path)
    assert sanitize_paths(original, Path("/x/app")) == built_at(wanted)
    assert original == built_at(path)


def test_sanitising_keeps_namesakes_apart_and_routes_whole():
    route = node("endpoint:api.yaml:/app/users")
    nodes = [node("file:/lib/a.py"), node("file:a.py"), node("file:/app/b.py", filePath="b.py")]
    clean = sanitize_paths(graph(nodes=[*nodes, route]), Path("/app"))
    ids = [entry["id"] for entry in clean["nodes"]]
    assert ids == ["file:a.py~2", "file:a.py", "file:b.py", route["id"]]


def test_changes_are_sorted_into_five_lists():
    outline = {"hasStructuralAnalysis": True, "functions": [], "classes": [], "imports": []}
    first, second = ({"contentHash": digest, "exports": []} | outline for digest in "12")
    old = {"same": first, "body": first, "shape": first, "damaged": {}, "old/gone": first}
    new = {"same": first, "body": second, "shape": second | {"exports": ["f"]}}
    analysis = classify_changes(old, new | {"damaged": first, "fresh": first})
    assert analysis == {
        "newFiles": ["fresh"],
        "deletedFiles": ["old/gone"],
        "structurallyChangedFiles": ["damaged", "shape"],
        "cosmeticOnlyFiles": ["body"],
        "unchangedFiles": ["same"],
    }
    decision = decide_update(analysis, 100, old)
    assert (decision.action, decision.reason[-5:]) == ("ARCHITECTURE_UPDATE", ": old")
