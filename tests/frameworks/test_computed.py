"""What is worked out as the program runs is followed or reported, and never guessed."""

import pytest

from support.building import build_repo

TOKEN = "ghp_" + "abcdefghi9" * 4
ROUTERS = """
    const express = require("express"), app = express();
    const a = express.Router(), b = express.Router();
    function one() {} function two() {}
"""
FILES = {
    "entries.js": ROUTERS
    + """
    a.get("/ea", one); b.get("/eb", two);
    for (const [path, router] of Object.entries({ "/x": a })) app.use(path, router);
    Object.entries({ y: b }).forEach(([name, router]) => app.use(`/api/${name}`, router));
    """,
    "pairs.js": ROUTERS
    + """
    a.get("/pa", one); b.get("/pb", two);
    for (const [path, router] of [["/x", a], ["/y", b]]) app.use(path, router);
    for (const [path, view] of [["/p1", one], ["/p2", two]]) app.get(path, view);
    """,
    "lost.js": ROUTERS
    + """
    a.get("/lost", one);
    app.use("/" + pick(), require(pick()));
    app[pick()]("/verb", two);
    app.get("/after", two);
    """,
    "either.js": ROUTERS
    + """
    a.get("/a", one); b.get("/b", two);
    app.use("/either", pick() ? a : b);
    """,
    "plugins.js": """
        const app = require("fastify")();
        function one() {}
        function a(app) { app.get("/a", one); }
        function b(app) { app.get("/b", one); }
        for (const [prefix, plugin] of [["/pa", a], ["/pb", b]]) app.register(plugin, { prefix });
        app.register(require(pick()), { prefix: "/lost" });
    """,
    "urls.py": """
        from django.urls import path
        def da(request): ...
        def db(request): ...
        urlpatterns = [path(route, view) for route, view in [("da/", da), ("db/", db)]]
        urlpatterns += [path(pick(), da)]
    """,
    "base.js": """
        import axios from "axios";
        function load() { axios.get(`${window.api}/either/a`); }
        function stray() { fetch("/stray"); }
    """,
    "client.js": """
        function send(id) { fetch("/x/".concat("pa")); fetch(["", "y", "pb"].join("/")); }
    """,
    "events.js": """
        const bus = new (require("events").EventEmitter)();
        function log() {} function mail() {}
        function listen() { bus.on("paid", () => { log(); mail(); }); }
        function pay() { bus.emit("paid"); }
    """,
    "query.js": """
        const pool = new (require("pg").Pool)();
        function run() { pool.query(build()); }
    """,
    "site.py": """
        from flask import Blueprint, Flask
        app, a, b = Flask("app"), Blueprint("a", "a"), Blueprint("b", "b")
        @a.route("/fa")
        def fa(): ...
        @b.route("/fb", methods=pick())
        def fb(): ...
        @app.route(pick())
        def computed(): ...
        for name, each in {"x": a, "y": b}.items():
            app.register_blueprint(each, url_prefix=f"/{name}")
        for path, view in [("/f1", fa), ("/f2", fb)]:
            app.add_url_rule(path, view_func=view)
    """,
    "api.py": """
        from importlib import import_module
        from fastapi import APIRouter, FastAPI
        app, lost = FastAPI(), APIRouter()
        @lost.get("/ga")
        def ga(): ...
        def gb(): ...
        BASE = "/pens"
        @app.get(f"{BASE}/{{id}}")
        @app.put("{}/{{id}}".format(BASE))
        @app.post("%s/{id}" % BASE)
        def pen(id): ...
        app.include_router(import_module(pick()).router, prefix="/v1")
        for path, view in {"/g1": ga, "/g2": gb}.items():
            app.add_api_route(path, view)
    """,
    "models.py": f"""
        import os, sqlite3
        from sqlalchemy.orm import DeclarativeBase
        class Quoted(DeclarativeBase): __tablename__ = '"Orders"'
        class Odd(DeclarativeBase): __tablename__ = "a:b"
        class Secret(DeclarativeBase): __tablename__ = "{TOKEN}"
        def run(): sqlite3.connect(os.getenv("{TOKEN}")).execute(build())
    """,
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("computed"), FILES)


def test_each_round_of_a_loop_keeps_its_path_with_its_router_or_its_view(graph):
    assert graph.routes == {
        "GET /x/ea": "one",
        "GET /api/y/eb": "two",
        "GET /x/pa": "one",
        "GET /y/pb": "two",
        "GET /p1": "one",
        "GET /p2": "two",
        "GET /{…}/lost": "one",
        "GET /after": "two",
        "GET /either/a": "one",
        "GET /either/b": "two",
        "GET /pa/a": "one",
        "GET /pb/b": "one",
        "ANY /da/": "da",
        "ANY /db/": "db",
        "ANY /{…}": "da",
        "GET /x/fa": "fa",
        "ANY /y/fb": "fb",
        "GET /f1": "fa",
        "GET /f2": "fb",
        "GET /{…}/ga": "ga",
        "GET /pens/{id}": "pen",
        "PUT /pens/{id}": "pen",
        "POST /pens/{id}": "pen",
        "GET /g1": "ga",
        "GET /g2": "gb",
    }


def test_a_router_that_is_not_followed_is_no_guard(graph):
    assert graph.guards == {}


def test_what_cannot_be_followed_is_reported(graph):
    notes = graph.report.application.unread
    assert {(each.path, each.reason.partition(": ")[2]) for each in notes} == {
        ("api.py", "a router that is chosen at run time"),
        ("lost.js", "a router that is chosen at run time"),
        ("lost.js", "a route's method is worked out at run time"),
        ("models.py", "a text that is no table's name stands for one"),
        ("models.py", "the text of an SQL statement is not known"),
        ("plugins.js", "a plugin that is chosen at run time"),
        ("urls.py", "part of a route's path is not known"),
        ("query.js", "the text of an SQL statement is not known"),
        ("site.py", "a route whose methods are computed"),
        ("site.py", "a route whose path is computed"),
    }


def test_a_url_is_followed_through_join_and_concat(graph):
    assert graph.targets("client.js:send") == {"pairs.js:GET /x/pa", "pairs.js:GET /y/pb"}


def test_a_url_that_starts_with_its_own_unknown_base_needs_no_other(graph):
    assert graph.targets("base.js:load") == {"either.js:GET /either/a"}


def test_a_route_whose_whole_path_is_unknown_takes_no_request(graph):
    assert graph.targets("base.js:stray") == set()


def test_an_event_leads_to_where_its_listener_is_written(graph):
    assert graph.links("publishes") == {("pay", "listen")}


def test_only_a_plain_name_becomes_a_node(graph):
    made = [each["name"] for each in graph.json["nodes"] if each["type"] in ("table", "config")]
    assert made == ["Orders"]
