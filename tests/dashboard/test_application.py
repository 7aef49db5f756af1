"""The system view, names in the source, search of the text, overlays and the tour's code."""

import json
from http.client import HTTPConnection

import pytest
from playwright.sync_api import expect

from support.building import build_repo, rebuild
from support.conversations import run_json
from support.dashboard import FLAWS, card, drawn, heading, names, section, viewing
from support.repos import write

ORDERS = """from fastapi import Depends, FastAPI

from .store import count_orders, save_order

app = FastAPI()

def signed_in():
    return True

@app.post("/orders", dependencies=[Depends(signed_in)])
def place(total: int):
    print("🍐", save_order(total))

@app.get("/orders")
def orders():
    return count_orders()

@app.get("/health")
def health():
    return "ok"
"""
STORE = """import sqlite3

LIMIT = 100

def save_order(total):
    if total > LIMIT:
        raise ValueError(f"An order of {total} is more than we can deliver")
    sqlite3.connect("db").execute("INSERT INTO orders (total) VALUES (?)", [total])

def count_orders():
    return sqlite3.connect("db").execute("SELECT count(*) FROM orders")

def _forgotten():
    return 1
"""
API = {
    "api/pyproject.toml": '[project]\nname = "api"\ndependencies = ["fastapi"]\n',
    "api/Dockerfile": "FROM python\n",
    "api/schema.sql": "CREATE TABLE orders (total INT);\n",
    "api/app/__init__.py": "",
    "api/app/main.py": ORDERS,
    "api/app/store.py": STORE,
}
WEB = {
    "web/package.json": '{"name": "web"}',
    "web/Dockerfile": "FROM node\n",
    "web/src/cart.ts": "export function checkOut() {\n"
    '  return fetch("/orders", { method: "POST" });\n}\n',
}
RULES = '[[rules]]\nname = "no store"\nfrom = ["**/main.py"]\nforbid = ["**/store.py"]\n'
MAIN, STORED = "api/app/main.py", "api/app/store.py"
POST = f"endpoint:{MAIN}:POST /orders"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    root = build_repo(tmp_path_factory.mktemp("shop"), API | WEB | {"insight.toml": RULES}).root
    with viewing(root) as dashboard:
        yield dashboard


def listed(page, title):
    return section(page, title).locator(".node")


def arrows(dashboard, at):
    scene = dashboard.ask("scene", system=1, at=at)
    named = {box["id"]: box["name"] for box in scene["boxes"]}
    return {(named[e["source"]], *e["types"], named[e["target"]]) for e in scene["arrows"]}


def test_from_the_services_to_a_route_with_its_clients_guards_handler_and_tables(shop, page):
    page.goto(shop.url)
    page.get_by_role("navigation", name="Views").get_by_role("link", name="System").click()
    expect(names(page)).to_have_text(["web", "api"])
    page.locator(".count").click()
    expect(listed(page, "Edges")).to_have_text(["checkOut", "POST /orders"])
    for name in ("api", "/orders", "POST /orders"):
        card(page, name).click()
    expect(listed(page, "clients")).to_have_text(["checkOut"])
    expect(listed(page, "guarded by")).to_have_text(["signed_in"])
    expect(listed(page, "handled by")).to_have_text(["place"])
    expect(section(page, "tables that it may reach")).to_contain_text("orderswrites tostore.py:8")
    expect(section(page, "Source")).to_contain_text("def place")
    drawn(page)
    assert page.evaluate(FLAWS) == []
    card(page, "orders").click()
    expect(listed(page, "reached by routes")).to_have_text(["GET /orders", "POST /orders"])


def test_a_route_has_arrows_only_to_what_its_own_handler_reaches(shop):
    assert arrows(shop, POST) == {
        ("checkOut", "calls", "POST /orders"),
        ("POST /orders", "middleware", "signed_in"),
        ("POST /orders", "routes", "place"),
        ("place", "writes_to", "orders"),
    }
    health = f"endpoint:{MAIN}:GET /health"
    assert arrows(shop, health) == {("GET /health", "routes", "health")}
    assert shop.get("/api/system", id="endpoint:gone")[0] == 404


def test_a_lone_service_is_the_whole_system_and_a_library_has_none(tmp_path):
    with viewing(build_repo(tmp_path, API).root) as dashboard:
        assert arrows(dashboard, "") == {("/orders", "reads_from", "writes_to", "orders")}
        write(dashboard.root, {MAIN: None, STORED: None, "api/schema.sql": None})
        rebuild(dashboard.root)
        assert not dashboard.ask("status")["graph"]["hasSystem"]


def test_a_name_leads_to_its_definition_and_references(shop, page):
    shop.open(page, at=f"function:{MAIN}:place")
    expect(page.locator(".excerpt .hljs-keyword")).to_have_text("def")
    page.locator(".excerpt [data-name]", has_text="save_order").click()
    expect(heading(page)).to_have_text("save_order")
    expect(section(page, "References").locator(".site")).to_have_text(["main.py:3", "main.py:12"])
    section(page, "Definition").get_by_role("link", name="store.py:5").click()
    expect(page.locator(".file .marked")).to_have_text("def save_order(total):")
    expect(page.locator(".file .marked .hljs-keyword")).to_have_text("def")
    page.locator(".file [data-name]", has_text="LIMIT").first.click()
    expect(section(page, "References")).to_contain_text("if total > LIMIT:")
    page.keyboard.press("Escape")
    expect(heading(page)).to_have_text("place")


def test_a_file_that_has_changed_has_no_names(shop):
    assert [6, 16, "LIMIT"] in [each[:3] for each in shop.ask("names", path=STORED)]
    write(shop.root, {STORED: "# Orders.\n" + STORE})
    assert shop.ask("names", path=STORED) == []
    write(shop.root, {STORED: STORE})


def test_a_message_finds_its_line(shop, page):
    page.goto(shop.url)
    page.get_by_role("combobox", name="Search").fill("An order of 7 is more than we can deliver")
    page.keyboard.press("Enter")
    first = page.get_by_role("list", name="Matches").get_by_role("listitem").first
    expect(first).to_contain_text("raise ValueError")
    first.get_by_role("link", name=f"{STORED}:7").click()
    expect(page.locator(".file .marked")).to_contain_text("raise ValueError")


def test_a_pasted_report_is_ranked_as_locate_ranks_it(shop, page):
    report = f'Counting fails\n  File "/srv/{STORED}", line 11, in count_orders\n' + "é " * 40_000
    page.goto(shop.url)
    page.get_by_role("combobox", name="Search").evaluate(
        """(field, text) => {
          const clipboardData = new DataTransfer();
          clipboardData.setData("text", text);
          field.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
        }""",
        report,
    )
    said = [
        each["name"] for each in run_json(shop.root, "locate", report, "--limit", "15")["results"]
    ]
    assert said[0] == "count_orders"
    expect(page.locator(".matches .node")).to_have_text(said)


def test_a_posted_question_needs_the_token_and_has_a_limit(shop):
    def status(token, headers):
        connection = HTTPConnection("127.0.0.1", shop.port)
        connection.request("POST", f"/api/matches?token={token}", "text=order", headers)
        response = connection.getresponse()
        body = response.read()
        connection.close()
        return json.loads(body)["items"][0]["path"] if response.status == 200 else response.status

    assert status(shop.token, {}).startswith("api/")
    assert status("wrong", {}) == 403
    assert status(shop.token, {"Content-Length": "3000000"}) == 413


def test_overlays_mark_what_the_commands_find(shop, page):
    shop.open(page, at=f"file:{STORED}")
    overlay = page.get_by_role("combobox", name="Overlay")
    overlay.select_option("unused")
    expect(page.locator(".card.inside.flagged .name")).to_have_text(["_forgotten"])
    shop.open(page, overlay="violations")
    expect(section(page, "Rule violations")).to_contain_text("no store")
    expect(page.locator(".card.flagged .badge")).to_have_text(["1 violation"])
    overlay.select_option("hotspots")
    said = [each["name"] for each in run_json(shop.root, "hotspots")["results"]]
    assert STORED in said
    expect(listed(page, "Among the hottest files")).to_have_text(said)
    expect(section(page, "Among the hottest files")).to_contain_text("too short")


def test_a_slow_overlay_says_that_it_is_coming(shop, page):
    held = []
    page.route("**/api/scene?*overlay=unused*", lambda route: held.append(route))
    shop.open(page, overlay="unused")
    expect(page.get_by_text("Working…")).to_have_css("opacity", "1")
    held[0].continue_()
    drawn(page)
    expect(page.get_by_text("Working…")).to_have_count(0)


def test_a_bad_rule_is_named_and_the_map_is_still_drawn(shop, page):
    shop.open(page, overlay="violations")
    expect(page.locator(".card.flagged")).to_have_count(1)
    write(shop.root, {"insight.toml": RULES.replace("store.py", "nothing.py")})
    expect(section(page, "Rule violations").locator(".caution")).to_contain_text("no store")
    expect(page.locator(".card.flagged")).to_have_count(0)
    drawn(page)
    write(shop.root, {"insight.toml": RULES})


def test_the_tour_shows_its_code_and_keeps_its_step(shop, page):
    tour = shop.ask("status")["graph"]["tour"]
    number = next(at for at, e in enumerate(tour, 1) if f"function:{MAIN}:place" in e["nodeIds"])
    assert number > 1
    shop.open(page, view="tour", step=number)
    expect(section(page, "place")).to_contain_text("def place(total: int):")
    tabs = page.get_by_role("navigation", name="Views")
    tabs.get_by_role("link", name="Map").click()
    expect(page.locator(".pager")).to_have_count(0)
    tabs.get_by_role("link", name="Tour").click()
    expect(heading(page)).to_have_text(tour[number - 1]["title"])
