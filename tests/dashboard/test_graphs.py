"""Graphs of every kind in Chromium, and graphs that change while they are shown."""

import json
import random
import shutil

import pytest
from playwright.sync_api import expect

from insight.interfaces.cli import main
from insight.schemas._vocabulary import make_edge
from support.building import OUTPUT, build_repo, rebuild
from support.dashboard import FLAWS, card, heading, names, section, viewing
from support.graphs import graph, layer, node, step
from support.projects import SHOP
from support.repos import SHARED, make_repo, write
from support.snapshots import Project

GRAPH = "knowledge-graph.json"
MARKUP = '<img src="x" onerror="document.title=1"><b>bold</b>'


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with viewing(make_repo(tmp_path_factory.mktemp("mill"), {"a.py": MARKUP})) as dashboard:
        yield dashboard


@pytest.fixture
def mill(running):
    """A dashboard whose project has no graph yet."""
    shutil.rmtree(running.root / OUTPUT, ignore_errors=True)
    return running


def tangle(seed):
    """Files in folders and layers, with names of all lengths and many edges."""
    chance = random.Random(seed)
    words = ["a", "io", "wide_WWWW", "Überblick", "订单处理", "extraordinarily-long-name"]
    name = lambda: "_".join(chance.choices(words, k=chance.randint(1, 3)))  # noqa: E731
    folders = [f"{name()}/" * chance.randint(0, 2) for _ in range(8)]
    ids = [f"file:{chance.choice(folders)}{name()}{at}.py" for at in range(300)]
    pairs = {tuple(chance.sample(ids, 2)) for _ in range(500)}
    count = chance.randint(9, 20)
    return graph(
        nodes=[node(id, summary=" ".join(name() for _ in range(9))) for id in ids],
        edges=[make_edge(source, target, "imports") for source, target in sorted(pairs)],
        layers=[layer(f"{name()}{at}", *ids[at * at : (at + 1) ** 2]) for at in range(count)],
        tour=[],
    )


@pytest.mark.parametrize("seed", range(3))
def test_every_node_has_one_place_in_views_of_a_readable_size(mill, seed):
    saved = tangle(seed)
    mill.save(GRAPH, saved)
    found, pending = [], [""]
    while pending:
        boxes = mill.ask("scene", at=pending.pop())["boxes"]
        assert len(boxes) <= 16
        inside = [box for box in boxes if box["role"] == "inside"]
        found += [box["id"] for box in inside if box["kind"] == "file"]
        pending += [box["id"] for box in inside if box["kind"] != "file"]
    assert sorted(found) == sorted(each["id"] for each in saved["nodes"])
    for arrow in mill.ask("scene")["arrows"][:5]:
        listed = mill.ask("arrow", source=arrow["source"], target=arrow["target"], limit=999)
        assert len(listed["links"]) == arrow["count"]


@pytest.mark.parametrize("seed", range(3))
def test_nothing_overlaps_however_tangled_the_graph(mill, page, seed):
    mill.save(GRAPH, tangle(seed))
    for at in ["", *(box["id"] for box in mill.ask("scene")["boxes"][-4:])]:
        mill.draw(page, at)
        assert page.evaluate(FLAWS) == []


def test_arrows_that_are_left_out_are_counted_and_can_be_shown(mill, page):
    ids = [f"file:{letter}.py" for letter in "abcdefg"]
    edges = [make_edge(a, b, "imports") for a in ids for b in ids if a < b]
    mill.save(GRAPH, graph(nodes=list(map(node, ids)), edges=edges, layers=[]))
    mill.open(page)
    expect(page.get_by_text("This graph has no layers")).to_be_visible()
    expect(names(page)).to_have_count(7)
    expect(page.locator("footer")).to_contain_text(f"{page.locator('.count').count()} of 21 arrows")
    with page.expect_download() as download:
        page.get_by_role("button", name="SVG").click()
    assert "of 21 arrows." in download.value.path().read_text("utf-8")
    page.get_by_role("link", name="Show all").click()
    expect(page.locator(".arrow .head")).to_have_count(21)
    assert page.evaluate(FLAWS) == []


def test_a_button_for_more_says_how_many_it_adds(mill, page):
    ids = [f"file:{at}.py" for at in range(101)]
    edges = [make_edge(each, ids[0], "imports") for each in ids[1:]]
    mill.save(GRAPH, graph(nodes=list(map(node, ids)), edges=edges, layers=[]))
    mill.open(page, at=ids[0])
    page.get_by_role("button", name="72 more of 92").click()
    expect(page.get_by_role("button", name="20 more", exact=True)).to_be_visible()


def test_a_table_is_drawn_with_its_model_and_queries_before_its_migrations(mill, page):
    table, model, query = "table:a.py:item", "class:a.py:Item", "function:a.py:save"
    migrations = [f"function:b.py:upgrade_{at}" for at in range(6)]
    writing = ["reads_from", "writes_to"]
    edges = [make_edge(model, table, "defines_schema")]
    edges += [make_edge(query, table, kind) for kind in writing]
    edges += [make_edge(id, table, kind) for id in migrations for kind in ["migrates", *writing]]
    nodes = list(map(node, ["file:a.py", "file:b.py", table, model, query, *migrations]))
    mill.save(GRAPH, graph(nodes=nodes, edges=edges))
    mill.open(page, at=table)
    expect(card(page, "Item")).to_be_visible()
    expect(page.get_by_role("link", name="save → ").locator("text")).to_have_text(
        "reads from, writes to"
    )
    expect(section(page, "migrated by").locator(".node")).to_have_count(6)


def test_a_missing_graph_then_an_invalid_one_then_a_repaired_one(mill, page):
    mill.open(page)
    expect(page.get_by_role("status")).to_contain_text("There is no graph yet")
    mill.save(GRAPH, graph(nodes=[]))
    expect(page.get_by_role("status")).to_contain_text("The graph cannot be used")
    expect(page.get_by_role("status")).to_contain_text("Run insight build")
    mill.save(GRAPH, graph(edges=[make_edge("file:a.py", "file:gone.py", "imports")]))
    expect(names(page)).to_have_text(["core"])
    page.get_by_text("Entries corrected or dropped on loading: 1").click()
    expect(page.locator(".repairs")).to_contain_text("file:gone.py")


def test_the_tour_goes_step_by_step_with_its_lessons(mill, page):
    lesson = {"languageLesson": "A `with` block cleans up."}
    mill.save(GRAPH, graph(tour=[step(2, "file:b.py") | lesson, step(1, "file:a.py"), step(3)]))
    mill.open(page)
    page.get_by_role("link", name="Start the tour").click()
    expect(page.locator(".focus .name")).to_have_text(["a.py"])
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".focus .name")).to_have_text(["b.py"])
    expect(section(page, "Lesson")).to_contain_text("A with block cleans up.")
    page.keyboard.press("ArrowRight")
    expect(page.get_by_text("This step has nothing to draw")).to_be_visible()
    page.get_by_role("link", name="Finish").click()
    expect(heading(page)).to_have_text("mill")


def test_markup_in_names_summaries_and_source_stays_text(mill, page):
    content = f"{MARKUP}\n\n![x](x.png) [there](javascript:void(0)) __init__"
    hostile = node("file:a.py", summary=MARKUP, tags=[MARKUP])
    page_of_wiki = node("file:b.py", knowledgeMeta={"content": content})
    mill.save(GRAPH, graph(nodes=[hostile, page_of_wiki], layers=[layer(MARKUP, "file:a.py")]))
    injected = page.locator("img, .panel b:text-is('bold'), a[href^=javascript]")
    mill.open(page, at="file:a.py")
    expect(page.locator(".trail")).to_contain_text(MARKUP)
    expect(page.locator(".panel > .plain")).to_have_text(MARKUP)
    expect(section(page, "Source")).to_contain_text(MARKUP)
    expect(injected).to_have_count(0)
    mill.open(page, at="file:b.py")
    expect(page.locator(".markdown")).to_contain_text(f"{MARKUP}")
    expect(page.locator(".markdown")).to_contain_text("__init__")
    expect(injected).to_have_count(0)


def test_themes_and_chinese(mill, page):
    mill.save(GRAPH, graph())
    mill.open(page)
    body, tab = page.locator("body"), page.locator(".top [aria-current=page]")
    expect(tab).to_have_text("Map")
    expect(body).to_have_css("background-color", "rgb(255, 255, 255)")
    mill.save("meta.json", {"theme": {"presetId": "dark-ocean", "accentId": "emerald"}})
    mill.save("config.json", {"autoUpdate": False, "outputLanguage": "zh"})
    expect(tab).to_have_text("地图")
    expect(tab).to_have_css("color", "rgb(95, 214, 160)")
    expect(body).to_have_css("background-color", "rgb(25, 31, 36)")
    expect(card(page, "core")).to_contain_text("2 个文件")
    page.get_by_title("切换浅色和深色主题").click()
    page.reload()
    expect(tab).to_have_css("color", "rgb(12, 122, 77)")


def test_domains_show_flows_as_ordered_steps(mill, page):
    def edge(source, target, kind, **more):
        return make_edge(source, target, kind) | more

    domains = [node("domain:sales", domainMeta={"businessRules": ["Pay first."]})]
    flows = [f"flow:{name}" for name in ("buy", "b", "c", "d", "e", "f")]
    steps = [node(f"step:{name}", filePath="a.py", lineRange=[1, 1]) for name in ("pay", "pick")]
    edges = [
        edge("domain:sales", "domain:stock", "cross_domain", description="Reserves goods."),
        edge("domain:sales", "flow:buy", "contains_flow"),
        *(edge("domain:stock", flow, "contains_flow") for flow in flows[1:]),
        edge("flow:buy", "step:pay", "flow_step", weight=1),
        edge("flow:buy", "step:pick", "flow_step", weight=0.5),
        edge("flow:c", "step:pick", "flow_step"),
    ]
    nodes = [*domains, node("domain:stock"), *map(node, flows), *steps]
    mill.save("domain-graph.json", graph(nodes=nodes, edges=edges, layers=[], tour=[]))
    mill.open(page)
    page.get_by_role("link", name="Domains").click()
    page.get_by_role("link", name="sales → stock").click()
    expect(page.locator(".panel")).to_contain_text("Reserves goods.")
    card(page, "sales").click()
    expect(names(page)).to_have_text(["buy", "pick", "pay"])
    expect(section(page, "Business rules")).to_contain_text("Pay first.")
    card(page, "pay").click()
    expect(section(page, "Source")).to_contain_text(MARKUP)
    mill.open(page, view="domains", at="domain:stock")
    expect(names(page)).to_have_text(list("bcdef"))
    card(page, "c").click()
    expect(names(page)).to_have_text(["c", "pick"])


def test_a_wiki_is_read_by_topic_and_link(tmp_path, page):
    pages = {
        "index.md": "# Garden\n\n## Fruit\n\n- [[apple]]\n- [[pear]]\n\n## Tools\n\n- [[spade]]\n",
        "apple.md": "# Apple\n\nRipens before the [[Pear|late pear]]. Needs a [tool](spade.md).\n",
        "pear.md": "# Pear\n\nSoft.\n",
        "a/README.md": "# First\n",
        "b/README.md": "---\naliases: [Other]\n---\n# Second\n",
        "two-words.md": "# Both\n",
        "a b.md": "# Spaced\n",
        "long.md": "---\ntags: [hidden]\n---\n# Long\n\n"
        "[1](a/README.md) [2](b/README.md) [[Two words]] [[Other]] [3](a%20b.md) "
        "[web](https://example.org/)\n\n"
        "Salt &amp; __bold__ ![A tree](tree.png)<!-- hidden -->\n\n"
        + "Many words. " * 800
        + "\n\n**The end**\n",
        "spade.md": "# Spade\n\nDigs.\n",
    }
    assert main(["wiki", str(make_repo(tmp_path, pages))]) == 0
    with viewing(tmp_path) as wiki:
        wiki.open(page)
        expect(page.locator(".top [aria-current=page]")).to_have_text("Wiki")
        expect(card(page, "Fruit")).to_contain_text("topic · 2 articles")
        card(page, "Fruit").click()
        card(page, "Apple").click()
        expect(page.locator(".markdown a")).to_have_text(["late pear", "tool"])
        page.get_by_role("link", name="late pear", exact=True).click()
        expect(heading(page)).to_have_text("Pear")
        expect(section(page, "linked from")).to_contain_text("Apple")

        wiki.open(page, at="article:long")
        expect(page.locator(".markdown strong")).to_have_text(["bold", "The end"])
        expect(page.locator(".markdown p").nth(1)).to_have_text("Salt & bold A tree")
        expect(page.locator(".markdown")).not_to_contain_text("hidden")
        pages = ["a/README", "b/README", "two-words", "b/README", "a+b"]
        assert [each.get_attribute("href") for each in page.locator(".markdown a").all()] == [
            *(f"#at=article:{each}" for each in pages),
            "https://example.org/",
        ]


def test_an_edit_shows_as_stale_then_as_a_change_then_as_rebuilt(tmp_path, page):
    root = build_repo(tmp_path, SHOP).root
    write(root, {"shop/tax.py": SHOP["shop/tax.py"] + "\ndef duty():\n    return rate()\n"})
    with viewing(root) as shop:
        shop.open(page, at="function:shop/tax.py:rate")
        expect(page.locator(".panel .stale")).to_have_text("File changed since the build")
        rebuild(root)
        expect(card(page, "duty")).to_be_visible()
        expect(page.locator(".panel .fresh")).to_have_text("Up to date")
        assert main(["diff", "--root", str(root)]) == 0
        page.get_by_role("button", name="Changes").click()
        expect(page.locator(".card.changed .name")).to_have_text(["duty"])
        expect(page.locator(".card.affected")).to_have_count(0)
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")


def test_accepted_claims_have_their_authority_and_freshness(tmp_path, page, capsys):
    project = Project(build_repo(tmp_path / "shop", SHOP).root, capsys)
    with viewing(project.root) as shop:
        shop.open(page, at="function:shop/tax.py:rate")
        expect(heading(page)).to_have_text("rate")
        claims = page.locator(".claims > li")
        project.review([project.judgement("shop/tax.py", 2, statement="The rate is fixed.")])
        expect(claims.first).to_contain_text("The rate is fixed.agent-semanticUp to date")
        expect(claims.last).to_contain_text("content-structured")
        write(project.root, {"shop/tax.py": "def rate():\n    return 1.3\n"})
        page.reload()
        expect(claims.first.locator(".stale")).to_have_text("Stale: its lines have changed")


def test_graphs_made_by_another_tool(mill, page):
    """The one made here has their habits, and stands in where the real ones are absent."""
    method = node("function:a.py:run", type="method", name="run", complexity="low")
    edges = [{"source": "file:a.py", "target": method["id"], "type": "contains"}]
    made = graph(
        nodes=[node("file:a.py"), method, node("concept:grain", filePath=None)], edges=edges
    )
    real = sorted(SHARED.glob(f"contract/real-graphs/*/{GRAPH}"))
    for saved in [made, *(json.loads(path.read_bytes()) for path in real)]:
        page.goto("about:blank")
        mill.save(GRAPH, saved)
        for at in ["", *(each["id"] for each in saved["layers"][:3])]:
            mill.draw(page, at)
            assert page.evaluate(FLAWS) == []
        expect(page.locator("h1")).to_have_text(saved["project"]["name"])
