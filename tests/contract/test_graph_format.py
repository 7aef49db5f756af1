"""Ids, models, validation and the graph's file."""

import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from insight.schemas._errors import InsightError
from insight.schemas._ids import normalize_id
from insight.schemas._vocabulary import EDGE_WEIGHTS, NODE_TYPES, kebab, make_edge
from insight.schemas.graph import DiffOverlay, KnowledgeGraph, Node
from insight.schemas.validation import validate_graph
from insight.storage._graph_file import encode_graph, read_json
from support.graphs import damaged_graphs, graph, json_values, node


def test_vocabulary():
    assert (len(NODE_TYPES), len(EDGE_WEIGHTS)) == (21, 35)
    assert make_edge("a", "b", "calls", "Why")["description"] == "Why"
    assert [kebab(text) for text in (" API & Views_2 ", "数据 层", "हिन्दी परत", "?!")] == [
        "api-views-2",
        "数据-层",
        "हिन्दी-परत",
        "",
    ]


@pytest.mark.parametrize(
    ("id", "path"),
    [
        ("file:config:x.py", "config:x.py"),
        ("file:notes ", "notes "),
        ("function:service:start", "service"),
        ("class:a:b.py:C", "a:b.py"),
        ("step:config:app.py:load", "app.py"),
    ],
)
def test_ids_that_spell_out_their_own_path_are_kept(id, path):
    assert normalize_id(id, node(id, filePath=path)) == id


pieces = st.sampled_from(["file", "func", "step", "class", "acme", "a.py", "x:y.py", "Pay Up", " "])


@settings(max_examples=500)
@given(
    st.lists(pieces, max_size=5).map(":".join),
    st.fixed_dictionaries(
        {"type": st.sampled_from(["file", "function", "step", "table", "gadget"])},
        optional={
            "filePath": st.sampled_from(["a.py", "x:y.py"]),
            "name": pieces,
            "parentFlowSlug": st.sampled_from(["buy", "config", "auth:-login"]),
        },
    ),
)
def test_normalising_an_id_twice_changes_nothing(id, fields):
    once = normalize_id(id, fields)
    assert normalize_id(once, fields) == once


def test_models_keep_integers_and_unknown_nulls_but_write_no_other_null():
    written = node("file:a.py", lineRange=[1, 2], owner=None, domainMeta={"x": None})
    dumped = Node.model_validate(written).model_dump_json()
    assert json.loads(dumped) == written
    assert '"lineRange":[1,2]' in dumped
    with pytest.raises(ValidationError, match="omit this field"):
        Node.model_validate(written | {"filePath": None})
    overlay = DiffOverlay(changedNodeIds=["a"], affectedNodeIds=[])
    assert overlay.model_dump() == {"changedNodeIds": ["a"], "affectedNodeIds": []}


def test_issues_say_what_and_where():
    edges = [make_edge("file:a.py", "file:gone.py", "calls") | {"weight": "2 kg"}, 5]
    result = validate_graph(graph(edges=edges)).to_json()
    assert [(issue["category"], issue["path"]) for issue in result["issues"]] == [
        ("type-coercion", "edges[0].weight"),
        ("out-of-range", "edges[0].weight"),
        ("invalid-reference", "edges[0].target"),
        ("invalid-edge", "edges[1]"),
    ]
    assert "file:gone.py" in result["errors"][2]
    assert validate_graph(3).to_json() == {
        "success": False,
        "data": None,
        "fatal": "not_object",
        "issues": [],
        "errors": [],
    }


@settings(max_examples=150)
@given(damaged_graphs)
def test_what_validation_keeps_is_valid_and_stable(damaged):
    before = copy.deepcopy(damaged)
    data = validate_graph(damaged).data
    again = validate_graph(json.loads(encode_graph(data)))
    assert (again.data, again.issues) == (data, [])
    assert KnowledgeGraph.model_validate(data).model_dump() == data
    assert damaged == before


@given(st.dictionaries(st.sampled_from([*graph(), "kind"]), json_values))
def test_validation_gives_data_or_a_reason(parts):
    result = validate_graph(graph(**parts))
    assert result.success == (result.data is not None) == (result.fatal_message is None)


def test_each_node_edge_and_member_has_a_line():
    original = graph(nodes=[node("file:a.py", summary="Größe\n二"), node("file:b.py")], tour=[])
    text = encode_graph(original).decode()
    lines = [line.rstrip(",") for line in text.splitlines()]
    entries = [json.loads(line) for line in lines if line.startswith('    {"')]
    assert entries == original["nodes"] + original["edges"]
    assert '        "file:b.py"' in lines
    assert "Größe" in text
    assert json.loads(text) == original


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_reading_any_unicode_encoding(tmp_path, encoding):
    (tmp_path / "g.json").write_bytes('{\r\n"é": [1, 2.0]}'.encode(encoding))
    assert read_json(tmp_path / "g.json") == {"é": [1, 2.0]}


def test_values_that_json_cannot_hold_are_replaced(tmp_path):
    (tmp_path / "g.json").write_bytes(rb'{"nodes": [NaN, 1e999, "a\ud800", "\ud83d\ude00"]}')
    wanted = {"nodes": [None, None, "a\ufffd", "😀"]}
    assert read_json(tmp_path / "g.json") == wanted
    assert json.loads(encode_graph(json.loads((tmp_path / "g.json").read_bytes()))) == wanted


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"", "line 1"),
        (b'{\n"a": 1,\n"b" 2}', "line 3"),
        (b'{\n"a": "caf\xe9"}', "line 2 is not valid UTF-8"),
        (b"[" * 200_000, "nested too deeply"),
        (b"9" * 5000, "too many digits"),
    ],
    ids=["missing", "empty", "malformed", "latin-1", "deep", "long number"],
)
def test_unreadable_json_names_the_file_and_the_cause(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "g.json").write_bytes(content)
    with pytest.raises(InsightError, match=rf"g\.json.*{cause}"):
        read_json(tmp_path / "g.json")
