"""`insight kg`, its settings, and the library `code`."""

import json
import shutil
from collections import Counter

import pytest

from insight.interfaces.cli import main
from support.building import OUTPUT, build_repo
from support.repos import make_repo, write

SHOP = {
    "README.md": "# Shop\n",
    "shop/cart.py": """
        from .prices import tax

        class Base:
            def total(self): ...

        class Cart(Base):
            def total(self):
                return tax(1)

        def _checkout():
            return sorted([Cart().total()], key=tax)
    """,
    "shop/prices.py": "def tax(amount):\n    return amount\n",
    "tests/test_prices.py": "from shop.prices import tax\n\ndef test_tax():\n    tax(1)\n",
}
TAX = "function:shop/prices.py:tax"


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.chdir(make_repo(tmp_path / "project", {"docs/note.md": "# Note\n"}))
    return tmp_path / "project"


@pytest.fixture
def kg(root, capsys):
    def run(*arguments, code=0, text=False):
        assert main(["kg", *map(str, arguments), *([] if text else ["--json"])]) == code
        out, err = capsys.readouterr()
        return out + err if text else json.loads(out)

    return run


def test_all_eight_commands_as_json_and_as_text(kg, root, monkeypatch):
    monkeypatch.chdir(root / "docs")
    assert "no libraries" in kg("libs", text=True)
    assert kg("add-node", "people", "ada", "person", "--props", '{"born": 1815}') == {"ok": True}
    assert kg("add-node", "people", "1843", "year", text=True) == "people has the node 1843\n"
    assert kg("add-edge", "people", "ada", "1843", "wrote") == {"ok": True}
    assert (root / OUTPUT / "kbs/people/graph.json").is_file()
    assert kg("libs") == {"libs": [{"name": "people", "nodes": 2, "edges": 1}], "total": 1}
    assert kg("lookup", "people", "ada", "--no-include-edges")["outEdges"] == []
    assert kg("query", "people", "--prop-filter", '{"born": [1815]}', "--no-with-edges") == {
        "count": 1,
        "nodes": [{"id": "ada", "type": "person", "props": {"born": 1815}}],
    }
    ada = 'ada (person) {"born": 1815}\n  ada -wrote-> 1843\n'
    walked = "1843 <-wrote- ada\n1 node reached\n"
    for command, expected in {
        "libs": "people: 2 nodes, 1 edge\n",
        "schema people": "2 nodes\n  person: 1\n  year: 1\n1 edge\n  wrote: 1\n",
        "lookup people ada": ada,
        "query people --limit 1": f"{ada}1 of 2 matching nodes\n",
        "walk people 1843 --direction in --edge-types x wrote": walked,
        "path people ada 1843": "ada -wrote-> 1843\n",
        "path people 1843 ada": "no path from 1843 to ada\n",
    }.items():
        assert kg(*command.split(), text=True) == expected


def test_a_failure_exits_with_1_and_keeps_its_shape(kg):
    answer = kg("query", "people", "--limit", "-1", code=1)
    assert answer == {"count": 0, "nodes": [], "error": "limit cannot be -1. It must be 0 or more."}
    assert "does not exist" in kg("schema", "people", code=1, text=True)
    assert "UTF-8" in kg("add-node", "people", "caf\udce9", "place", code=1)["error"]
    assert "insight build" in kg("schema", "code", code=1)["error"]
    for props in ("{", "[1]"):
        assert "JSON" in kg("add-node", "people", "a", "t", "--props", props, code=2, text=True)


def test_the_folder_is_a_setting(kg, root, tmp_path, monkeypatch):
    monkeypatch.setenv("INSIGHT_KBS_DIR", str(tmp_path / "exported"))
    kg("add-node", "one", "a", "t")
    kg("add-node", "two", "a", "t", "--kbs-dir", tmp_path / "given")
    files = {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("graph.json")}
    assert files == {"exported/one/graph.json", "given/two/graph.json"}


def test_when_turned_off_the_files_are_left_alone(kg, root, monkeypatch):
    kg("add-node", "people", "a", "t")
    monkeypatch.setenv("INSIGHT_KG_ENABLED", "False")
    assert "turned off" in kg("add-node", "people", "b", "t", code=1, text=True)
    monkeypatch.setenv("INSIGHT_KG_ENABLED", "perhaps")
    assert "true or false" in kg("libs", code=1, text=True)
    monkeypatch.delenv("INSIGHT_KG_ENABLED")
    assert kg("schema", "people")["totalNodes"] == 1


def test_a_repository_cannot_send_libraries_elsewhere(kg, root, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (root / OUTPUT).mkdir()
    (root / OUTPUT / "kbs").symlink_to(tmp_path / "elsewhere")
    assert "symbolic link" in kg("add-node", "people", "a", "t", code=1)["error"]
    assert "symbolic link" in kg("libs", code=1)["error"]
    assert list((tmp_path / "elsewhere").iterdir()) == []


@pytest.mark.parametrize("graph_alone", [False, True])
def test_code_has_the_nodes_and_edges_of_the_graph(kg, root, graph_alone):
    graph = build_repo(root, SHOP).json
    if graph_alone:
        shutil.rmtree(root / OUTPUT / "cache")
    kg("add-node", "notes", "a", "t")
    sizes = {"nodes": len(graph["nodes"]), "edges": len(graph["edges"])}
    assert kg("libs")["libs"] == [
        {"name": "code", **sizes, "readOnly": True},
        {"name": "notes", "nodes": 1, "edges": 0},
    ]
    assert kg("schema", "code")["edgeTypes"] == Counter(edge["type"] for edge in graph["edges"])
    edges = sorted((edge["type"], edge["source"], edge["target"]) for edge in graph["edges"])
    for node in graph["nodes"]:
        found = kg("lookup", "code", node["id"])
        assert found["node"].pop("props") | found["node"] == node
        for key, end in (("outEdges", 1), ("inEdges", 2)):
            expected = [edge for edge in edges if edge[end] == node["id"]]
            assert [(edge["type"], edge["from"], edge["to"]) for edge in found[key]] == expected


def test_code_can_be_searched_but_not_written_and_says_what_is_stale(kg, root):
    build_repo(root, SHOP)
    found = kg("query", "code", "--type", "function", "--prop-filter", '{"name": "tax"}')
    assert [node["id"] for node in found["nodes"]] == [TAX]
    assert kg("path", "code", "function:shop/cart.py:_checkout", TAX)["via"] == ["calls", "calls"]
    assert kg("walk", "code", TAX, "--direction", "in", "--edge-types", "calls")["found"] == 3
    assert "read-only" in kg("add-node", "code", "a", "t", code=1)["error"]
    assert "read-only" in kg("add-edge", "code", TAX, TAX, "t", code=1)["error"]
    assert "not in the library" in kg("lookup", "code", "caf\udce9", code=1)["error"]
    assert not (root / OUTPUT / "kbs").exists()
    write(root, {"shop/cart.py": "\n"})
    assert kg("lookup", "code", TAX)["staleFiles"] == ["shop/cart.py"]
    write(root, {f"{OUTPUT}/knowledge-graph.json": "{"})
    assert "insight build" in kg("libs")["libs"][0]["error"]


def test_answers_about_a_hub_in_code_are_cut_and_say_so(kg, root):
    callers = "".join(f"def caller_{n}():\n    hub()\n" for n in range(400))
    build_repo(root, {"a.py": f"def hub(): ...\n{callers}"})
    hub = "function:a.py:hub"
    for command in (("lookup", "code", hub), ("walk", "code", hub, "--direction", "in")):
        answer = kg(*command)
        assert min(answer["cut"].values()) > 400
        assert len(json.dumps(answer, indent=2)) < 4000 * 3.5
        assert "raise --max-tokens" in kg(*command, text=True)
        assert "cut" not in kg(*command, "--max-tokens", 10**6)
