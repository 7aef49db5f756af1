"""Each behaviour of the eight tools, on real files."""

import errno
import json
import os
import shutil

import pytest

from insight.knowledge._libraries import store as store_module
from insight.knowledge._libraries.store import Store
from insight.knowledge._libraries.tools import KG_TOOLS, Libraries

TOOLS = {tool.name.removeprefix("kg_"): tool for tool in KG_TOOLS}
# A call of each tool that names a library, and its answer when it fails.
CALLS = {
    "schema": ({}, {"nodeTypes": {}, "edgeTypes": {}, "totalNodes": 0, "totalEdges": 0}),
    "lookup": ({"id": "a"}, {"found": False, "node": None, "outEdges": [], "inEdges": []}),
    "query": ({}, {"count": 0, "nodes": []}),
    "walk": ({"start": "a"}, {"start": "a", "found": 0, "results": []}),
    "path": ({"from": "a", "to": "b"}, {"found": False, "path": [], "via": []}),
    "add_edge": ({"from": "a", "to": "b", "type": "t"}, {"ok": False}),
    "add_node": ({"id": "a", "type": "t"}, {"ok": False}),
}


class Kbs:
    def __init__(self, folder):
        self.folder, self.file = folder, folder / "lib/graph.json"

    def __call__(self, tool, **arguments):
        arguments = {key.rstrip("_"): value for key, value in arguments.items()}
        named = {} if tool == "libs" else {"lib": "lib"}
        return TOOLS[tool].bind(named | arguments)(Libraries(Store(self.folder)))

    def write(self, content, lib="lib"):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        (self.folder / lib).mkdir(parents=True, exist_ok=True)
        (self.folder / lib / "graph.json").write_bytes(data)

    def draw(self, ids, *edges):
        """Nodes of one letter each, and edges such as "a knows b"."""
        self.write({"nodes": [node(id) for id in ids], "edges": [edge(each) for each in edges]})

    def reached(self, start, **options):
        return [
            (r["node"]["id"], r["depth"]) for r in self("walk", start=start, **options)["results"]
        ]

    def failure(self, tool, **arguments):
        given, empty = CALLS[tool]
        answer = self(tool, **given | arguments)
        error = answer.pop("error")
        echo = {"lib": arguments.get("lib", "lib")} if tool == "schema" else {}
        assert answer == echo | empty
        return error


def node(id, type="thing", **props):
    return {"id": id, "type": type, "props": props}


def edge(text, **props):
    source, type, target = text.split()
    return {"from": source, "to": target, "type": type, "props": props}


@pytest.fixture
def kg(tmp_path):
    return Kbs(tmp_path / "kbs")


def test_a_library_is_one_indented_utf8_file_and_nothing_else(kg):
    assert kg("add_node", id="人/艾达", type="人", props={"née": 1815}) == {"ok": True}
    kg("add_node", id="b", type="thing")
    assert kg("add_edge", from_="人/艾达", to="b", type="wrote") == {"ok": True}
    expected = {
        "nodes": [node("人/艾达", "人", née=1815), node("b")],
        "edges": [edge("人/艾达 wrote b")],
    }
    assert kg.file.read_text("utf-8") == json.dumps(expected, indent=2, ensure_ascii=False) + "\n"
    assert sorted(kg.folder.rglob("*")) == [kg.file.parent, kg.file]


def test_hand_edits_copies_and_removals_take_effect_at_once(kg):
    kg.draw("a")
    assert kg("schema")["totalNodes"] == 1
    kg.draw("ab")
    shutil.copytree(kg.file.parent, kg.folder / "copy")
    assert kg("schema")["totalNodes"] == kg("schema", lib="copy")["totalNodes"] == 2
    shutil.rmtree(kg.file.parent)
    assert [lib["name"] for lib in kg("libs")["libs"]] == ["copy"]
    assert "does not exist" in kg.failure("schema")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_a_windows_editor_reads_the_same(kg, encoding):
    text = json.dumps({"nodes": [node("é")], "edges": []}, indent=2, ensure_ascii=False)
    kg.write(text.replace("\n", "\r\n").encode(encoding))
    assert kg("lookup", id="é")["node"] == node("é")


def test_a_write_is_renamed_from_the_temporary_file_and_replaces_an_abandoned_one(kg, monkeypatch):
    kg.draw("a")
    kg.file.with_name(".graph.tmp.json").write_text("half")
    renames, replace = [], os.replace
    monkeypatch.setattr(os, "replace", lambda *paths: renames.append(paths) or replace(*paths))
    assert kg("add_node", id="b", type="thing") == {"ok": True}
    assert renames == [(kg.file.with_name(".graph.tmp.json"), kg.file)]
    assert list(kg.file.parent.iterdir()) == [kg.file]


def test_a_failed_write_keeps_the_old_file_and_gives_the_systems_message(kg, monkeypatch):
    def no_room(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    kg.draw("ab")
    before = kg.file.read_bytes()
    monkeypatch.setattr(os, "fsync", no_room)
    for tool in ("add_node", "add_edge"):
        assert "No space left on device" in kg.failure(tool)
    assert kg.file.read_bytes() == before
    assert list(kg.file.parent.iterdir()) == [kg.file]


def test_a_library_cannot_grow_past_what_can_be_read(kg, monkeypatch):
    kg.draw("b")
    monkeypatch.setattr(store_module, "MAX_FILE_BYTES", 200)
    assert "Start another library" in kg.failure("add_node", props={"text": "x" * 200})
    assert kg("schema")["totalNodes"] == 1


@pytest.mark.parametrize("tool", CALLS)
@pytest.mark.parametrize("lib", ["", ".", "..", ".hidden", "a/b", "a\\b", "/abs", "a\0"])
def test_a_name_must_be_one_path_segment(kg, tool, lib):
    error = kg.failure(tool, lib=lib)
    assert error.startswith("lib cannot be") and "no leading dot" in error
    assert list(kg.folder.parent.iterdir()) == []


@pytest.mark.parametrize("linked", ["lib", "lib/graph.json"])
def test_links_are_not_followed(kg, tmp_path, linked):
    other = Kbs(tmp_path / "other")
    other.draw("ab")
    before = other.file.read_bytes()
    (kg.folder / linked).parent.mkdir(parents=True)
    (kg.folder / linked).symlink_to(other.folder / linked)
    assert all("symbolic link" in kg.failure(tool) for tool in CALLS)
    assert other.file.read_bytes() == before


def test_libs_are_sorted_and_counted_and_a_damaged_one_shows_its_error(kg):
    assert kg("libs") == {"libs": [], "total": 0}
    assert not kg.folder.exists()
    kg.draw("ab", "a to b")
    kg.write(b"{", "broken")
    kg.write({"nodes": [], "edges": []}, "empty")
    (kg.folder / "no-graph").mkdir()
    (kg.folder / "notes.txt").touch()
    answer = kg("libs")
    assert "not valid JSON" in answer["libs"][0].pop("error")
    sizes = [("broken", 0, 0), ("empty", 0, 0), ("lib", 2, 1)]
    assert answer == {
        "libs": [{"name": a, "nodes": n, "edges": e} for a, n, e in sizes],
        "total": 3,
    }


def test_a_folder_that_takes_the_code_graphs_name_is_reported(kg):
    kg.write({"nodes": [], "edges": []}, "code")
    assert "Rename" in kg("libs")["libs"][0]["error"]


def test_schema_counts_by_type(kg):
    kg.write({"nodes": [], "edges": []})
    assert kg("schema") == {"lib": "lib"} | CALLS["schema"][1]
    nodes = [node("a", "person"), node("b", "person"), node("c", "book")]
    kg.write({"nodes": nodes, "edges": [edge("a read c"), edge("b read c"), edge("a met b")]})
    assert kg("schema") == {
        "lib": "lib",
        "nodeTypes": {"book": 1, "person": 2},
        "edgeTypes": {"met": 1, "read": 2},
        "totalNodes": 3,
        "totalEdges": 3,
    }


def test_lookup_matches_exactly_and_may_leave_edges_out(kg):
    kg.draw(["ab", "c"], "ab x c", "c y ab")
    found = {"found": True, "node": node("ab")}
    edges = {"outEdges": [edge("ab x c")], "inEdges": [edge("c y ab")]}
    assert kg("lookup", id="ab") == found | edges
    assert kg("lookup", id="ab", includeEdges=False) == found | {"outEdges": [], "inEdges": []}
    for id in ("a", "AB", "ab "):
        assert repr(id) in kg.failure("lookup", id=id)


@pytest.mark.parametrize(
    ("arguments", "ids"),
    [
        ({}, "cabd"),
        ({"propFilter": {}}, "cabd"),
        ({"type": "person"}, "ca"),
        ({"propFilter": {"city": "Paris"}}, "cb"),
        ({"type": "person", "propFilter": {"city": "Paris"}}, "c"),
        ({"propFilter": {"city": "Paris", "n": 1}}, "c"),
        ({"propFilter": {"city": ["Rome", "Paris"]}}, "cab"),
        ({"propFilter": {"city": []}}, ""),
        ({"propFilter": {"city": "Par"}}, ""),
        ({"propFilter": {"city": "paris"}}, ""),
        ({"propFilter": {"city": None}}, "d"),
        ({"propFilter": {"absent": None}}, ""),
        ({"propFilter": {"n": 1.0}}, "c"),
        ({"propFilter": {"n": True}}, "a"),
        ({"propFilter": {"n": "1"}}, ""),
        ({"propFilter": {"tags": 1}}, ""),
        ({"propFilter": {"tags": [[1, {"k": 0}]]}}, "d"),
        ({"propFilter": {"tags": [[1, {"k": False}]]}}, ""),
    ],
)
def test_query_filters_exactly_and_keeps_file_order(kg, arguments, ids):
    nodes = [
        node("c", "person", city="Paris", n=1),
        node("a", "person", city="Rome", n=True),
        node("b", city="Paris"),
        node("d", city=None, tags=[1, {"k": 0}]),
    ]
    kg.write({"nodes": nodes, "edges": []})
    by_id = {each["id"]: each for each in nodes}
    expected = {"count": len(ids), "nodes": [by_id[id] for id in ids]}
    assert kg("query", withEdges=False, **arguments) == expected


def test_query_counts_before_the_limit_and_shows_twenty_edges(kg):
    kg.draw(map(str, range(60)), *(f"0 to {n}" for n in range(25)))
    answer = kg("query")
    assert (answer["count"], len(answer["nodes"])) == (60, 50)
    first = {"outEdges": [edge(f"0 to {n}") for n in range(20)], "outEdgeCount": 25}
    assert answer["nodes"][:2] == [
        node("0") | first,
        node("1") | {"outEdges": [], "outEdgeCount": 0},
    ]
    assert kg("query", limit=0) == {"count": 60, "nodes": []}


def test_walk_gives_each_node_once_at_its_smallest_depth(kg):
    kg.draw("abcd", "a x b", "b y c", "c z d", "a w c", "d v a", "b loop b")
    assert kg("walk", start="a") == {
        "start": "a",
        "found": 3,
        "results": [
            {"node": node("b"), "depth": 1, "path": ["a", "b"], "via": ["x"]},
            {"node": node("c"), "depth": 1, "path": ["a", "c"], "via": ["w"]},
            {"node": node("d"), "depth": 2, "path": ["a", "c", "d"], "via": ["w", "z"]},
        ],
    }


def test_walk_follows_direction_and_edge_types(kg):
    kg.draw("abcd", "a x b", "b y c", "d x c")
    assert kg.reached("b") == [("c", 1)]
    assert kg.reached("b", direction="in") == [("a", 1)]
    assert kg.reached("b", direction="both") == [("c", 1), ("a", 1), ("d", 2)]
    assert kg.reached("a", edgeTypes=["x"]) == [("b", 1)]
    assert kg.reached("a", edgeTypes=[]) == kg.reached("a", edgeTypes=["x", "y"]) == kg.reached("a")
    assert kg("walk", start="c") == {"start": "c", "found": 0, "results": []}


def test_a_walk_goes_three_deep_and_at_most_six_but_a_path_has_no_limit(kg):
    kg.draw("0123456789", *(f"{n} to {n + 1}" for n in range(9)))
    assert len(kg.reached("0")) == 3
    assert [len(kg.reached("0", maxDepth=depth)) for depth in (0, 1, 6, 99)] == [0, 1, 6, 6]
    assert kg("path", from_="0", to="9")["path"] == list("0123456789")


def test_a_path_has_the_fewest_edges_and_ties_go_to_the_first_edge(kg):
    edges = ["a far e", "e far b", "a one c", "a two b", "b three d", "c four d", "c five d"]
    kg.write({"nodes": [*map(node, "abcde")], "edges": [edge(e, weight=len(e)) for e in edges]})
    expected = {"found": True, "path": ["a", "c", "d"], "via": ["one", "four"]}
    assert kg("path", from_="a", to="d") == expected


@pytest.mark.parametrize("ends", ["ba", "aa", "ac"])
def test_no_path_is_an_answer_and_not_an_error(kg, ends):
    kg.draw("abc", "a to b", "a to a")
    answer = kg("path", from_=ends[0], to=ends[1])
    assert "no path" in answer.pop("message")
    assert answer == {"found": False, "path": [], "via": []}


def test_adding_an_existing_id_keeps_its_place_and_edges_and_replaces_the_rest(kg):
    kg.write({"nodes": [node("a", old=1), node("b")], "edges": [edge("a to b")]})
    kg("add_node", id="a", type="other", props={"new": 2})
    expected = {"nodes": [node("a", "other", new=2), node("b")], "edges": [edge("a to b")]}
    assert json.loads(kg.file.read_bytes()) == expected


def test_repeating_an_edge_changes_nothing_and_self_loops_are_allowed(kg):
    kg.draw("ab")
    kg("add_edge", from_="a", to="b", type="x", props={"n": 1})
    before = kg.file.stat()
    assert kg("add_edge", from_="a", to="b", type="x", props={"n": 2}) == {"ok": True}
    assert (kg.file.stat().st_ino, kg.file.stat().st_mtime_ns) == (
        before.st_ino,
        before.st_mtime_ns,
    )
    kg("add_edge", from_="a", to="b", type="y")
    kg("add_edge", from_="a", to="a", type="x")
    assert kg("lookup", id="a")["outEdges"] == [edge("a x b", n=1), edge("a y b"), edge("a x a")]


@pytest.mark.parametrize("tool", ["path", "add_edge"])
@pytest.mark.parametrize("end", ["from", "to"])
def test_a_missing_end_is_named_and_nothing_is_written(kg, tool, end):
    kg.draw("ab")
    before = kg.file.read_bytes()
    assert f"'{end}' node 'ghost'" in kg.failure(tool, **{end: "ghost"})
    assert kg.file.read_bytes() == before


def test_a_walk_from_an_unknown_node_fails(kg):
    kg.draw("b")
    assert "'a'" in kg.failure("walk")


@pytest.mark.parametrize("tool", [tool for tool in CALLS if tool != "add_node"])
def test_a_missing_library_is_named_with_its_path_and_not_created(kg, tool):
    error = kg.failure(tool)
    assert "'lib' does not exist" in error and str(kg.file) in error
    assert not kg.folder.exists()


@pytest.mark.parametrize("tool", CALLS)
@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b'{"nodes": [,]}', "not valid JSON: Expecting value: line 1 column 12"),
        (b"", "not valid JSON"),
        (b'{"nodes": ["\xe9"]}', "not valid JSON"),
        (b"[" * 50_000, "not valid JSON"),
        (b"[]", "a list of nodes"),
        (b'{"edges": []}', "missing required field `nodes`"),
        (b'{"nodes": [], "edges": {}}', "Expected `array`, got `object` - at `$.edges`"),
        (b'{"nodes": [{"type": "t"}], "edges": []}', "`id` - at `$.nodes[0]`"),
    ],
    ids=lambda value: value[:20],
)
def test_a_damaged_library_fails_every_call_and_is_left_untouched(kg, tool, content, problem):
    kg.write(content)
    error = kg.failure(tool)
    assert "'lib'" in error and problem in error
    assert kg.file.read_bytes() == content


@pytest.mark.parametrize(
    ("tool", "argument", "value", "allowed"),
    [
        ("walk", "direction", "up", "out, in or both"),
        ("walk", "maxDepth", -1, "0 or more"),
        ("query", "limit", -1, "0 or more"),
        ("lookup", "maxTokens", -1, "0 or more"),
    ],
)
def test_a_bad_argument_is_named_with_the_values_allowed(kg, tool, argument, value, allowed):
    kg.draw("a")
    error = kg.failure(tool, **{argument: value})
    assert argument in error and allowed in error


def test_edges_to_missing_nodes_are_not_walked(kg):
    kg.draw("abc", "a to ghost", "ghost to b", "a to c")
    assert kg.reached("a", direction="both") == [("c", 1)]
    assert kg.reached("b", direction="in") == []
    assert kg("path", from_="a", to="b")["found"] is False


def test_missing_types_and_props_have_defaults(kg):
    nodes = [{"id": "a"}, {"id": "b", "type": None, "props": None}]
    kg.write({"nodes": nodes, "edges": [{"from": "a", "to": "b", "props": None}]})
    assert kg("schema")["nodeTypes"] == {"unknown": 2}
    assert kg("lookup", id="b")["node"] == node("b", "unknown")
    assert kg("lookup", id="b")["inEdges"] == [edge("a unknown b")]
    assert kg("query", type="unknown")["count"] == 2
    assert kg("query", propFilter={"x": 1})["count"] == 0
    assert kg.reached("a", edgeTypes=["unknown"]) == [("b", 1)]
    assert kg("path", from_="a", to="b")["via"] == ["unknown"]


def test_a_write_keeps_what_was_added_by_hand(kg):
    document = {"about": "mine", "nodes": [{"id": "a", "note": 10**30}], "edges": [edge("a to x")]}
    kg.write(document)
    kg("add_node", id="b", type="thing")
    document["nodes"].append(node("b"))
    assert json.loads(kg.file.read_bytes()) == document


def test_of_two_nodes_with_one_id_the_last_wins(kg):
    kg.write({"nodes": [node("a", n=1), node("a", n=2)], "edges": []})
    assert kg("query", withEdges=False) == {"count": 1, "nodes": [node("a", n=2)]}
    kg("add_node", id="a", type="thing", props={"n": 3})
    assert kg("lookup", id="a")["node"] == node("a", n=3)


def test_lists_are_cut_only_on_request_and_then_state_their_totals(kg):
    kg.draw(map(str, range(500)), "0 to 0", *(f"{n} to 0" for n in range(1, 500)))
    whole, cut = kg("lookup", id="0"), kg("lookup", id="0", maxTokens=200)
    assert len(whole["inEdges"]) == 500 and "cut" not in whole
    assert (cut["cut"], cut["outEdges"]) == ({"inEdges": 500}, whole["outEdges"])
    assert cut["inEdges"] == whole["inEdges"][: len(cut["inEdges"])]
    assert 600 < len(json.dumps(cut, indent=2)) <= 700
    assert kg("lookup", id="0", maxTokens=100_000) == whole
