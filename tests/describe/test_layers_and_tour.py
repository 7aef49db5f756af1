"""Layers and the tour, on a built project and on graphs of many shapes."""

import json
import random

import pytest

from insight.analysis._inventory import classify
from insight.phases._heuristics.layers import derive_layers
from insight.phases._heuristics.placement import place_files
from insight.phases._heuristics.survey import Survey
from insight.phases._heuristics.tour import centrality, derive_tour
from insight.schemas._vocabulary import make_edge
from support.building import OUTPUT, build_repo

SHOP = {
    "README.md": "# Shop\n\nShop sells books online.\n",
    "pyproject.toml": '[project]\nname = "shop"\nscripts = {shop = "shop.cli:main"}\n',
    "shop/__init__.py": "\n",
    "shop/cli.py": "from .views.cart import show\ndef main():\n    show()\n",
    "shop/views/cart.py": "from ..db.orders import Order\ndef show():\n    Order().save()\n",
    "shop/views/home.py": "from .cart import show\ndef home():\n    show()\n",
    "shop/db/orders.py": "from .base import Row\nclass Order(Row):\n    pass\n",
    "shop/db/base.py": "from ..utils.text import quote\nclass Row:\n    def save(self): quote()\n",
    "shop/utils/text.py": "def quote(): ...\n",
    "shop/utils/dates.py": "def today(): ...\n",
    "tests/test_orders.py": "from shop.db.orders import Order\ndef test_it():\n    Order()\n",
}


def graph_of(paths, imports=()):
    nodes = [
        {
            "id": f"{classify(path).node_type}:{path}",
            "type": classify(path).node_type,
            "name": path.rpartition("/")[2],
            "filePath": path,
            "summary": "Something.",
            "tags": ["a"],
            "complexity": "simple",
        }
        for path in sorted(set(paths))
    ]
    ids = {node["filePath"]: node["id"] for node in nodes}
    return nodes, [make_edge(ids[a], ids[b], "imports") for a, b in sorted(set(imports)) if a != b]


def layer_by_path(paths, imports=()):
    layers = derive_layers(Survey.of(*graph_of(paths, imports)))
    return {id.partition(":")[2]: layer["name"] for layer in layers for id in layer["nodeIds"]}


def files_in(*folders, extension="py", count=6):
    return [f"{folder}/f{at}.{extension}" for folder in folders for at in range(count)]


def test_layers_run_from_the_outside_in(tmp_path):
    layers = build_repo(tmp_path, SHOP).json["layers"]
    assert [layer["name"] for layer in layers] == [
        *("Entry points", "Views", "Database", "Utilities"),
        *("Tests", "Documentation", "Build and tooling"),
    ]
    assert layers[2]["id"] == "layer:database"
    assert "Builds on “Utilities”. Used by “Views”." in layers[2]["description"]


def test_the_tour_gives_real_edges_as_reasons(tmp_path):
    tour = build_repo(tmp_path, SHOP).json["tour"]
    said = {step["nodeIds"][0]: step["description"] for step in tour}
    order = list(said)
    assert order[0] == "document:README.md"
    assert "file:shop/cli.py" in tour[1]["nodeIds"]
    assert order[-1] == "file:tests/test_orders.py"
    assert order.index("file:shop/views/cart.py") < order.index("file:shop/db/orders.py")
    assert "main in cli.py calls show here" in said["file:shop/views/cart.py"]
    assert "Row.save in base.py calls quote here" in said["file:shop/utils/text.py"]


def test_a_maven_tree_is_cut_at_its_packages():
    base = "src/main/java/com/example/demo"
    packages = [f"{base}/{name}" for name in ("controller", "service", "repository")]
    test = "src/test/java/com/example/demo/Helper.java"
    names = layer_by_path([*files_in(*packages, extension="java"), test])
    assert set(names.values()) == {"Controller", "Service", "Repository", "Tests"}


def test_a_monorepo_has_a_layer_for_each_package():
    paths = files_in(*(f"packages/{name}/src" for name in ("ui", "store", "mail")), extension="ts")
    names = layer_by_path([*paths, "packages/ui/package.json", "packages/ui/test/a.ts"])
    assert set(names.values()) == {"UI", "Store", "Mail", "Tests", "Build and tooling"}


def test_a_flat_folder_keeps_headers_and_prefixes_together():
    stems = [f"{a}_{b}" for a in ("net", "disk", "gfx") for b in ("open", "read", "shut")]
    names = layer_by_path([f"src/{stem}.{ending}" for stem in stems for ending in "ch"])
    assert all(names[f"src/{stem}.c"] == names[f"src/{stem}.h"] for stem in stems)
    assert names["src/net_open.c"] != names["src/disk_open.c"]


def test_translations_do_not_drown_the_source():
    locales = [f"shop/mail/locale/{a}{b}/LC_MESSAGES/x.po" for a in "abcdef" for b in "abcdef"]
    names = layer_by_path([*files_in("shop/mail", "shop/pay", "shop/test"), *locales])
    assert set(names.values()) == {"Mail", "Pay", "Testing tools", "Translations"}


def test_a_project_of_one_file_has_one_layer_and_one_step():
    nodes, edges = graph_of(["a.py"])
    layers = derive_layers(Survey.of(nodes, edges))
    assert [layer["nodeIds"] for layer in layers] == [["file:a.py"]]
    assert [step["nodeIds"] for step in derive_tour(Survey.of(nodes, edges), layers, [])] == [
        ["file:a.py"]
    ]


def test_a_much_used_source_file_is_central():
    paths = [*files_in("app"), "README.md"]
    scores = centrality(*graph_of(paths, [(path, "app/f3.py") for path in paths[:6]]))
    assert max(scores, key=scores.get) == "app/f3.py"
    assert scores["README.md"] == 0


def test_new_files_join_their_like_and_empty_layers_go():
    earlier = [
        {"id": "layer:a", "name": "A", "nodeIds": ["file:a/x.go", "file:a/gone.go"]},
        {"id": "layer:b", "name": "B", "nodeIds": ["file:b/x.go", "file:a/x.go"]},
        {"id": "layer:gone", "name": "Gone", "nodeIds": ["file:c/x.go"]},
        {"id": "layer:checks", "name": "Checks", "nodeIds": ["file:a/x_test.go"]},
    ]
    nodes, _ = graph_of(["a/x.go", "b/x.go", "a/x_test.go", "b/deep/y.go", "b/y_test.go"])
    assert {layer["name"]: layer["nodeIds"] for layer in place_files(earlier, nodes)} == {
        "A": ["file:a/x.go"],
        "B": ["file:b/x.go", "file:b/deep/y.go"],
        "Checks": ["file:a/x_test.go", "file:b/y_test.go"],
    }


FOLDERS = ["src", "core", "Core", "tests", "docs", "utils", "db", "cli", "test", "静", "--", "a:b"]
NAMES = ["index.ts", "main.go", "test_a.py", "README.md", "x.json", "a.css", "tests.c", "Makefile"]


@pytest.mark.parametrize("seed", range(200))
def test_any_tree_gives_sound_layers_and_a_sound_tour(seed):
    chance = random.Random(seed)
    names = NAMES + [f"m{at}.py" for at in range(chance.choice([0, 30]))]
    paths = [
        "/".join([*chance.choices(FOLDERS, k=chance.randrange(4)), chance.choice(names)])
        for _ in range(chance.choice([1, 3, 8, 40, 150]))
    ]
    imports = [tuple(chance.choices(paths, k=2)) for _ in range(chance.randrange(200))]
    nodes, edges = graph_of(paths, imports)
    ids = sorted(node["id"] for node in nodes)
    layers = derive_layers(Survey.of(nodes, edges))
    assert sorted(id for layer in layers for id in layer["nodeIds"]) == ids
    assert len({layer["id"] for layer in layers}) == len(layers) <= 10
    assert len(layers) >= 3 or len(ids) < 10
    assert all(layer["nodeIds"] and layer["name"] and layer["description"] for layer in layers)
    assert place_files(layers, nodes) == layers
    tour = derive_tour(Survey.of(nodes, edges), layers, paths[:2])
    assert [step["order"] for step in tour] == list(range(1, len(tour) + 1))
    assert min(5, len(ids) // 2) <= len(tour) <= 15
    for step in tour:
        assert 1 <= len(set(step["nodeIds"])) == len(step["nodeIds"]) <= 5
        assert set(step["nodeIds"]) <= set(ids)


def test_a_file_is_not_named_for_the_namespace_around_its_class(tmp_path):
    cart = "module Shop\n  class Cart\n    def add; end\n  end\nend\n"
    graph = build_repo(tmp_path, {"lib/shop/cart.rb": cart})
    assert graph.nodes["lib/shop/cart.rb"]["summary"].startswith("Defines Shop.Cart: class")
    saved = json.loads((tmp_path / OUTPUT / "knowledge-graph.json").read_text())
    assert "Cart (cart.rb)" in [step["title"] for step in saved["tour"]]
