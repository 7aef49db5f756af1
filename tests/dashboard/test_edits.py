"""The page follows a project that is being edited, and never shows other code than it names."""

import pytest
from playwright.sync_api import expect

from insight.schemas._vocabulary import make_edge
from support.building import OUTPUT, build_repo, rebuild
from support.conversations import run_json
from support.dashboard import card, heading, section, viewing
from support.graphs import graph, node
from support.projects import SHOP
from support.repos import write

PATH = "shop/tax.py"
RATE = f"function:{PATH}:rate"
DUTY = "def duty():\n    return 0\n\n"
TAX = SHOP[PATH] + "\ndef levy():\n    return 2\n"


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    root = build_repo(tmp_path_factory.mktemp("shop"), SHOP | {PATH: TAX}).root
    with viewing(root) as dashboard:
        yield dashboard


@pytest.fixture
def shop(running):
    yield running
    (running.root / OUTPUT / "domain-graph.json").unlink(missing_ok=True)
    save_and_build(running, TAX)


def save_and_build(shop, text):
    write(shop.root, {PATH: text})
    rebuild(shop.root)


def listed(page, title):
    return section(page, title).locator(".node")


def test_changes_are_those_of_the_command_until_they_are_undone(shop, page):
    save_and_build(shop, TAX.replace("1.2", "1.3"))
    said = run_json(shop.root, "diff")
    shop.open(page, changes=1)
    expect(listed(page, "Changed since HEAD")).to_have_text(["rate"])
    expect(listed(page, "Affected")).to_have_text([each["name"] for each in said["affected"]])
    shop.open(page, changes=1, at=f"file:{PATH}")
    expect(page.locator(".card.changed .name")).to_have_text(["rate"])
    write(shop.root, {PATH: TAX})
    expect(page.locator(".card.changed")).to_have_count(0)


@pytest.mark.parametrize("text", [TAX.replace("rate", "ratio"), None], ids=["renamed", "deleted"])
def test_the_callers_of_what_was_removed_are_marked(shop, page, text):
    save_and_build(shop, text)
    run_json(shop.root, "diff")
    shop.open(page, at="class:shop/cart.py:Cart")
    page.get_by_role("button", name="Changes").click()
    expect(page.locator(".card.inside.affected .name")).to_have_text(["total"])
    shop.open(page, changes=1)
    expect(section(page, "Removed")).to_contain_text("rate")


def test_the_highlight_follows_its_function_or_gives_way_to_a_notice(shop, page):
    marked, notice = page.locator(".file .marked"), page.locator(".file .banner")
    shop.open(page, at=RATE)
    page.get_by_role("link", name="Open the file").click()
    expect(marked.first).to_have_text("def rate():")
    write(shop.root, {PATH: DUTY + TAX})
    page.reload()
    expect(notice).to_have_text("Its lines are not known until the next build.")
    expect(page.locator(".marked, .excerpt")).to_have_count(0)
    rebuild(shop.root)
    expect(marked.first).to_have_attribute("data-number", "4")
    expect(marked.first).to_have_text("def rate():")
    save_and_build(shop, DUTY)
    expect(notice).to_have_text("What was marked is no longer in this file.")
    expect(marked).to_have_count(0)
    page.keyboard.press("Escape")
    page.get_by_role("status").get_by_role("link", name=PATH).click()
    expect(card(page, "duty")).to_be_visible()


def test_a_marked_line_is_dropped_when_its_file_changes(shop, page):
    shop.open(page, at=RATE, file=PATH, lines=2)
    expect(page.locator(".file .marked")).to_have_text("return 1.2")
    save_and_build(shop, DUTY + TAX)
    expect(page.locator(".file .banner")).to_contain_text("The file has changed")
    expect(page.locator(".file .marked")).to_have_count(0)


def test_a_layer_that_has_gone_leads_to_those_that_are_left(running, page):
    layer = running.ask("details", id=RATE)["trail"][1]["name"]
    running.open(page, at="layer:old-name")
    page.get_by_role("status").get_by_role("link", name=layer, exact=True).click()
    expect(heading(page)).to_have_text(layer)


def test_a_step_of_an_older_domain_graph_shows_its_own_code(shop, page):
    save_and_build(shop, DUTY + TAX)
    steps = [
        node(f"step:{name}", filePath=PATH, lineRange=[1, 2], codeNode=f"function:{PATH}:{name}")
        for name in ("rate", "gone")
    ]
    edges = [make_edge("domain:sales", "flow:buy", "contains_flow")]
    edges += [make_edge("flow:buy", each["id"], "flow_step") for each in steps]
    nodes = [node("domain:sales"), node("flow:buy"), *steps]
    shop.save("domain-graph.json", graph(nodes=nodes, edges=edges, layers=[], tour=[]))
    shop.open(page, view="domains", at="domain:sales", step="step:rate")
    expect(section(page, "Source").locator(".line").first).to_have_text("def rate():")
    card(page, "gone").click()
    expect(section(page, "Source")).to_contain_text("The graph has no")
    expect(page.locator(".excerpt")).to_have_count(0)
