"""Reading a small project in Chromium."""

import re
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from support.building import build_repo
from support.dashboard import FLAWS, card, drawn, heading, names, section, viewing
from support.projects import SHOP

TOTAL = "function:shop/cart.py:Cart.total"
LONG = "".join(f"def part_{at}():\n    return {at}\n\n" for at in range(400))
HELPERS = "".join(f"    def {name}():\n        return 1\n" for name in "abcd")
MORE = {
    "web/long.py": LONG,
    "web/nested.py": f"def low():\n    pass\ndef outer():\n{HELPERS}    low()\n"
    "def high():\n    outer()\ndef holder():\n    return high\n",
    "web/latin.py": "# coding: latin-1\nNAME = 'café'\n".encode("latin-1"),
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    root = build_repo(tmp_path_factory.mktemp("shop"), SHOP | MORE).root
    with viewing(root) as dashboard:
        dashboard.layer = dashboard.ask("details", id=TOTAL)["trail"][1]
        yield dashboard


def test_drilling_down_and_back_with_an_address_for_each_view(shop, page):
    page.goto(shop.url)
    for name in (shop.layer["name"], "cart.py", "Cart", "total"):
        card(page, name).click()
    expect(heading(page)).to_have_text("Cart.total")
    crumbs = page.get_by_role("navigation", name="Breadcrumb").get_by_role("link")
    expect(crumbs).to_have_text(["shop", shop.layer["name"], "cart.py", "Cart", "total"])
    page.reload()
    expect(card(page, "rate")).to_be_visible()
    assert page.evaluate(FLAWS) == []
    assert page.evaluate("window.find('Cart.net')")
    page.go_back()
    expect(heading(page)).to_have_text("Cart")
    crumbs.first.click()
    expect(page.locator(".panel")).to_contain_text("Sells fruit to anyone who asks.")


def test_a_method_is_three_clicks_away(shop, page):
    page.goto(shop.url)
    card(page, shop.layer["name"]).click()
    section(page, "Contents").get_by_role("link", name="cart.py").click()
    section(page, "Contents").get_by_role("link", name="total").click()
    expect(heading(page)).to_have_text("Cart.total")


def test_the_panel_gives_origin_freshness_source_and_links(shop, page):
    shop.open(page, at=TOTAL)
    expect(page.locator(".panel .origin")).to_have_text("Summary derived from its structure")
    expect(page.locator(".panel .fresh")).to_have_text("Up to date")
    expect(section(page, "Source").locator(".hljs-keyword")).to_have_text(["def", "return"])
    expect(section(page, "callers").locator(".node")).to_have_text(["test_total"])
    expect(section(page, "Tests that may reach it").locator(".node")).to_have_text(["test_total"])
    section(page, "callers").get_by_role("link", name="test_cart.py:4").click()
    expect(page.locator(".file .marked")).to_have_text("Cart().total()")
    page.keyboard.press("Escape")
    expect(page.locator(".file")).to_have_count(0)
    section(page, "callees").get_by_role("link", name="rate").click()
    expect(heading(page)).to_have_text("rate")


def test_a_long_file_opens_at_its_marked_lines(shop, page):
    shop.open(page, at="function:web/long.py:part_350")
    page.get_by_role("link", name="Open the file").click()
    expect(page.locator(".file .marked").first).to_have_text("def part_350():")
    expect(page.locator(".file .line")).to_have_count(1200)
    expect(page.locator(".file .marked").first).to_be_in_viewport()


def test_an_arrow_lists_what_it_stands_for(shop, page):
    shop.open(page, at=shop.layer["id"])
    arrow = page.get_by_role("link", name="cart.py → tax.py: calls 1, imports 1")
    expect(arrow.locator("text")).to_have_text("2")
    arrow.click()
    pairs = ["shop/cart.py", "shop/tax.py", "Cart.total", "rate"]
    expect(section(page, "Edges").locator(".node")).to_have_text(pairs)
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    expect(section(page, "Edges").locator(".node").first).to_be_focused()


def test_search_and_travel_by_keyboard(shop, page):
    page.goto(shop.url)
    drawn(page)
    page.keyboard.press("/")
    page.keyboard.type("tot")
    expect(page.get_by_role("listbox").get_by_role("option").first).to_contain_text("Cart.total")
    page.keyboard.press("ArrowDown")
    expect(page.get_by_role("listbox").get_by_role("option", selected=True)).to_contain_text(
        "test_total"
    )
    page.get_by_role("combobox", name="Search").fill("zzzz")
    expect(page.get_by_text("No name matches.")).to_be_visible()
    page.get_by_role("combobox", name="Search").fill("Cart.net")
    page.keyboard.press("Enter")
    expect(heading(page)).to_have_text("Cart.net")
    page.keyboard.press("Escape")
    expect(card(page, "total")).to_be_visible()
    page.locator(".filters summary").focus()
    page.keyboard.press("Tab")
    expect(page.locator(".card").first).to_be_focused()
    card(page, "total").press("Enter")
    expect(heading(page)).to_have_text("Cart.total")


def test_the_path_finder(shop, page):
    page.goto(shop.url)
    page.get_by_role("link", name="Path", exact=True).click()
    for end, name in (("From", "test_total"), ("To", "rate")):
        page.get_by_role("combobox", name=end, exact=True).fill(name)
        page.get_by_role("listbox").get_by_role("option").first.click()
    expect(names(page)).to_have_text(["test_total", "Cart.total", "rate"])
    expect(page.locator(".count text")).to_have_text(["calls", "calls"])
    page.get_by_role("link", name="Swap").click()
    expect(page.get_by_text("this is the path the other way")).to_be_visible()
    shop.open(page, view="path", to="file:web/view.ts", **{"from": TOTAL})
    expect(page.get_by_text("No chain of links joins these two")).to_be_visible()


def test_a_path_that_is_not_of_calls_says_so(shop, page):
    start, end = "function:web/nested.py:holder", "function:web/nested.py:low"
    shop.open(page, view="path", to=end, **{"from": "function:web/nested.py:high"})
    expect(names(page)).to_have_text(["high", "outer", "low"])
    expect(page.locator(".caution, .dashed")).to_have_count(0)
    shop.open(page, view="path", to=end, **{"from": start})
    expect(page.locator(".caution")).to_contain_text("No chain of calls")
    expect(page.locator(".line.dashed")).to_have_count(1)


def test_a_function_with_helpers_is_between_its_callers_and_callees(shop, page):
    shop.open(page, at="function:web/nested.py:outer")
    expect(names(page)).to_have_text(["high", "outer", "low"])
    expect(section(page, "Contents").locator(".node")).to_have_text(list("abcd"))


def test_a_file_is_read_in_the_encoding_that_it_declares(shop, page):
    shop.open(page, at="file:web/latin.py")
    expect(section(page, "Source")).to_contain_text("café")


def test_layers_outlast_their_files_and_lists_follow_the_filters(shop, page):
    shop.open(page, hide="file")
    expect(card(page, shop.layer["name"])).to_be_visible()
    shop.open(page, hide="file", at=shop.layer["id"])
    expect(page.get_by_role("link", name=re.compile("cart.py → tax.py: calls 1$"))).to_be_visible()
    shop.open(page, hide="tests", at=TOTAL)
    expect(section(page, "callees")).to_contain_text("rate")
    expect(page.locator(".panel .node", has_text="test_total")).to_have_count(0)


def test_a_phone_shows_the_way_up_and_the_top_of_each_page(shop, page):
    page.set_viewport_size({"width": 390, "height": 720})
    shop.open(page, at="function:shop/tax.py:rate")
    section(page, "callers").get_by_role("link", name="Cart.total").click()
    expect(page.locator(".focus .name")).to_have_text("Cart.total")
    expect(page.locator(".focus .frame")).to_be_in_viewport(ratio=1)
    assert page.evaluate("scrollY") == 0
    is_cut = "(all) => all.some((each) => each.scrollWidth > each.clientWidth)"
    assert not page.locator(".trail a, footer, html").evaluate_all(is_cut)
    page.get_by_role("combobox", name="Search").fill("total")
    expect(page.get_by_role("listbox").get_by_role("option").first).to_be_in_viewport(ratio=1)


def test_filters_hide_node_and_edge_types_and_last(shop, page):
    shop.open(page, at=shop.layer["id"])
    page.get_by_text("Filters").click()
    page.get_by_role("checkbox", name="imports").click()
    expect(page.get_by_role("link", name=re.compile("cart.py → tax.py: calls 1$"))).to_be_visible()
    page.get_by_role("checkbox", name="test code").click()
    page.keyboard.press("Escape")
    expect(card(page, "cart.py")).to_have_attribute("href", re.compile("tests$"))
    card(page, "cart.py").click()
    expect(names(page)).to_have_text(["Cart", "shop/tax.py"])
    page.get_by_text("Filters (2 hidden)").click()
    page.get_by_role("checkbox", name="class").click()
    expect(page.get_by_text("The filters hide everything here")).to_be_visible()


def test_the_view_is_exported_as_svg_and_png(shop, page):
    shop.open(page, at=TOTAL)
    drawn(page)
    saved = {}
    for kind in ("SVG", "PNG"):
        with page.expect_download() as download:
            page.get_by_role("button", name=kind).click()
        assert download.value.suggested_filename == f"total.{kind.lower()}"
        saved[kind] = download.value.path().read_bytes()
    svg = ElementTree.fromstring(saved["SVG"])
    assert {"Cart.total", "rate", "calls"} <= set(svg.itertext())
    assert not re.search(rb"var\(|color\(|href", saved["SVG"])
    assert saved["PNG"].startswith(b"\x89PNG")
    assert int.from_bytes(saved["PNG"][16:20]) == 2 * int(svg.get("width"))


def test_a_missing_node_and_a_wrong_token_are_explained(shop, page):
    shop.open(page, at="file:gone.py")
    expect(page.get_by_text("The graph has no file:gone.py")).to_be_visible()
    page.get_by_role("link", name="Go to the overview").click()
    drawn(page)
    page.goto(shop.url.partition("?")[0])
    drawn(page)  # The tab remembers its token.
    page.goto(f"{shop.url}0")
    expect(page.get_by_text("The token is missing or wrong")).to_be_visible()
