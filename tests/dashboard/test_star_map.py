"""A conversation of three branches, held through the CLI, as the star map shows it."""

import math

import pytest
from playwright.sync_api import expect

from support.building import build_repo
from support.conversations import run_json, three_branches
from support.dashboard import heading, section, viewing
from support.projects import SHOP

GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
# How many times a line meets a star, other than the two at its ends.
STARS_CROSSED = """() => [...document.querySelectorAll(".branch, .reference")].map((line) => {
  const points = Array.from({ length: 101 }, (_, at) =>
    line.getPointAtLength(line.getTotalLength() * at / 100));
  return [...document.querySelectorAll(".star .body")]
    .filter((star) => points.some((point) => star.isPointInFill(point))).length - 2;
}).reduce((a, b) => a + b)"""


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    root = build_repo(tmp_path_factory.mktemp("talk") / "shop", SHOP).root
    three_branches(root)
    with viewing(root) as dashboard:
        yield dashboard


def star(page, label):
    return page.locator(f'.star[aria-label="{label}"]')


def test_three_branches_appear_and_a_click_opens_one(shop, page):
    shop.open(page)
    page.get_by_role("link", name="Conversations").click()
    expect(page.locator(".star")).to_have_count(4)
    assert set(page.locator(".star-name").all_text_contents()) == {"shop", "Tax", "Web", "Rounding"}
    expect(page.locator("line.branch")).to_have_count(3)
    expect(page.locator(".reference")).to_have_count(1)
    expect(star(page, "Web")).to_have_css("opacity", "0.3")
    for label, depth, turn, turns in (
        ("shop", 0, 0, 3),
        ("Tax", 1, 0, 2),
        ("Web", 1, math.pi, 1),
        ("Rounding", 2, -GOLDEN_ANGLE, 1),
    ):
        body, angle = star(page, label).locator(".body"), depth * GOLDEN_ANGLE + turn
        x, y = 400 + 100 * depth * math.cos(angle), 300 + 100 * depth * math.sin(angle)
        found = [float(body.get_attribute(name)) for name in ("cx", "cy", "r")]
        assert found == pytest.approx([x, y, 4 + 20 * turns / 3])

    star(page, "Tax").hover()
    expect(page.get_by_role("tooltip")).to_contain_text("Learned: Is the rate fixed?")
    star(page, "Tax").click()
    expect(heading(page)).to_have_text("Tax")
    expect(section(page, "Summary")).to_contain_text("Learned: Is the rate fixed?")
    turns = ["Where is tax added?", "It is Cart.total", "Is the rate fixed?", "It is Cart.total"]
    expect(section(page, "Turns").get_by_role("listitem")).to_contain_text(turns)
    page.get_by_role("button", name="Labels").click()
    expect(page.locator(".star-name")).to_have_count(0)
    expect(page.get_by_role("tooltip")).to_have_count(0)

    run_json(shop.root, "chat", "archive", "Tax")
    expect(star(page, "Tax")).to_have_css("opacity", "0.3")


def test_the_wheel_zooms_about_the_pointer_and_a_drag_is_no_click(shop, page):
    def middle_and_width():
        box = star(page, "Rounding").locator(".body").bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, box["width"]

    def after(act):
        world = page.locator(".drawing > g")
        before = world.get_attribute("transform")
        act()
        expect(world).not_to_have_attribute("transform", before)
        return middle_and_width()

    shop.open(page, view="conversations")
    x, y, width = middle_and_width()
    page.mouse.move(x, y)
    assert after(lambda: page.mouse.wheel(0, -120)) == pytest.approx((x, y, width * 1.1), abs=0.3)
    page.mouse.down()
    assert after(lambda: page.mouse.move(x + 40, y))[:2] == pytest.approx((x + 40, y), abs=1)
    page.mouse.up()
    reset = after(page.get_by_title("Fit to the window").click)
    assert reset == pytest.approx((x, y, width), abs=0.1)
    assert "at=" not in page.url


def test_a_citation_opens_its_line(shop, page):
    shop.open(page, view="conversations")
    star(page, "Rounding").click()
    page.get_by_role("link", name="shop/tax.py:1").click()
    expect(page.locator(".file .marked")).to_have_text("def rate():")


def test_branches_stay_with_their_parents_and_the_current_one_is_followed(shop, page):
    for name, parent in (
        ("Stock", "shop"),
        ("Shelves", "Stock"),
        ("Prices", "shop"),
        ("Sale", "Prices"),
    ):
        run_json(shop.root, "chat", "branch", name, "--from", parent)
    shop.open(page, view="conversations")
    order = ["shop", "Tax", "Rounding", "Web", "Stock", "Shelves", "Prices", "Sale"]
    expect(page.locator(".panel .node")).to_have_text(order)
    expect(page.locator(".star")).to_have_count(len(order))
    assert page.evaluate(STARS_CROSSED) == 0
    run_json(shop.root, "chat", "switch", "Stock")
    expect(page.locator(".rows li", has_text="current ·").locator(".node")).to_have_text("Stock")
