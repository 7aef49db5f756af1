"""The format's conformance vectors, and graphs that other people published."""

import copy
import json

import pytest

from insight.analysis._fingerprints import change_level
from insight.phases._rules.merge import merge_batches
from insight.phases._rules.update_action import decide_update
from insight.schemas import _vocabulary as vocabulary
from insight.schemas._ids import normalize_id
from insight.schemas.graph import KnowledgeGraph
from insight.schemas.validation import validate_graph
from insight.storage._graph_file import encode_graph, read_json
from support.repos import SHARED

CONTRACT = SHARED / "contract"
pytestmark = pytest.mark.skipif(not CONTRACT.is_dir(), reason="the conformance data is absent")


def vectors(name):
    cases = (
        json.loads((CONTRACT / f"vectors/{name}.json").read_bytes()) if CONTRACT.is_dir() else []
    )
    return pytest.mark.parametrize(
        ("given", "wanted"),
        [pytest.param(c["input"], c.get("wanted", c["output"]), id=c["name"]) for c in cases],
    )


@vectors("validate")
def test_validation(given, wanted):
    before = copy.deepcopy(given)
    result = validate_graph(given).to_json()
    levels = [issue["level"] for issue in result["issues"]]
    assert {level: levels.count(level) for level in wanted["issues"]} == wanted["issues"]
    for key in ("success", "fatal", "data"):
        assert result[key] == wanted[key]
    assert given == before


@vectors("node_ids")
def test_node_ids(given, wanted):
    assert normalize_id(given["id"], given["node"]) == wanted
    assert normalize_id(wanted, given["node"]) == wanted


@vectors("batch_merge")
def test_batch_merge(given, wanted):
    def comparable(edge):
        return edge | {"description": ""} if edge["type"] == "tested_by" else edge

    before = copy.deepcopy(given)
    merged = merge_batches(given["files"], given.get("importMap", {}))
    edges = sorted(wanted["edges"], key=lambda e: (e["source"], e["target"], e["type"]))
    assert merged.nodes == sorted(wanted["nodes"], key=lambda node: node["id"])
    assert list(map(comparable, merged.edges)) == list(map(comparable, edges))
    assert given == before


@vectors("fingerprints")
def test_change_levels(given, wanted):
    assert change_level(given["old"], given["new"]) == wanted


@vectors("update_actions")
def test_update_actions(given, wanted):
    decision = decide_update(given["analysis"], given["totalFilesInGraph"], given["allKnownFiles"])
    assert wanted == {
        "action": decision.action,
        "filesToReanalyze": decision.files_to_reanalyze,
        "rerunArchitecture": decision.rerun_architecture,
        "rerunTour": decision.rerun_tour,
    }


def test_aliases():
    assert read_json(CONTRACT / "aliases.json") == {
        "nodeType": vocabulary.NODE_TYPE_ALIASES,
        "edgeType": vocabulary.EDGE_TYPE_ALIASES,
        "complexity": vocabulary.COMPLEXITY_ALIASES,
        "direction": vocabulary.DIRECTION_ALIASES,
    }


@pytest.mark.parametrize(
    "path", sorted(CONTRACT.glob("real-graphs/*/*.json")), ids=lambda p: f"{p.parent.name}/{p.name}"
)
def test_real_graphs_load_and_save_with_nothing_lost(path):
    original = json.loads(path.read_bytes())
    result = validate_graph(read_json(path))
    assert result.issues == []
    # Compared as text, so that key order counts and 1 differs from 1.0.
    assert json.dumps(json.loads(encode_graph(result.data))) == json.dumps(original)
    assert KnowledgeGraph.model_validate(original).model_dump() == original
