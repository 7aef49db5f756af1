"""`overview`, `onboard` and `export`."""

import re

import networkx
import pytest

from insight import InsightError
from support.building import Graph

ODD = 'a"] --> x["<b>&`@me\\.py'


def test_overview_has_layers_entry_points_hubs_cycles_and_a_reading_order(code):
    answer = code.overview()
    assert answer.name == "shop"
    assert sum(each.file_total for each in answer.layers) == answer.file_total
    assert [each.name for each in answer.entry_points][-2:] == ["shop/web.py", "GET /checkout"]
    assert [each.prefix for each in answer.route_groups] == ["/checkout"]
    assert answer.hubs[0].name == "Cart"
    assert [sorted(each.loop) for each in answer.cycles] == [["shop/egg.py", "shop/hen.py"]]
    assert answer.reading[0].nodes == ["README.md"]
    assert all(code.resolve(node) for stop in answer.reading for node in stop.nodes)


def test_the_guide_has_every_stop_of_the_tour(code, shop):
    guide = code.onboard().content
    assert guide.startswith("# Getting to know shop\n\nSells fruit")
    assert len(re.findall(r"^### \d+\. ", guide, re.MULTILINE)) == len(Graph(shop).json["tour"])


def test_prose_in_the_guide_stays_text(code_of):
    source = 'def hub():\n    """Ask @owner about <img src=x> and ![a](b)."""\n\nhub()\n'
    guide = code_of({"a.py": source}).onboard().content
    assert r"\@owner" in guide
    assert not re.search(r"(?<!\\)[<@\[]", guide)


def test_graphml_holds_the_whole_graph(shop, run, tmp_path):
    assert run(shop, "export", "graphml", "--output", tmp_path / "all.graphml") == ""
    read, saved = networkx.read_graphml(tmp_path / "all.graphml"), Graph(shop).json
    assert set(read) == {each["id"] for each in saved["nodes"]}
    assert set(read.edges(data="type")) == {
        (each["source"], each["target"], each["type"]) for each in saved["edges"]
    }


def test_a_neighbourhood_is_as_deep_as_asked(code):
    assert code.export(node="rate").content.splitlines() == [
        "flowchart LR",
        '  n0["rate"]',
        '  n1["Cart.total"]',
        "  n1 -->|calls| n0",
    ]
    assert '[label="checkout"]' in code.export("dot", node="rate", depth=2).content


def test_a_layer_is_drawn_by_name_and_a_wrong_name_lists_them(code):
    answer = code.export(layer="tests", limit=2)
    assert (answer.shown, answer.total) == (2, 4)
    assert answer.notices == ["2 of 4 nodes are shown."]
    with pytest.raises(InsightError, match=r'Give one of: .*"Tests"'):
        code.export(layer="nothing")


def test_names_are_escaped(code_of):
    code = code_of({ODD: "x = 1\n"})
    node = f"file:{ODD}"
    assert re.fullmatch(r'flowchart LR\n  n0\["[\w #;.-]+"\]', code.export(node=node).content)
    assert r'[label="a\"] --> x[\"<b>&amp;`@me\\.py"];' in code.export("dot", node=node).content
    assert node in networkx.parse_graphml(code.export("graphml").content)
