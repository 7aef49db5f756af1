"""Questions that cross the links of frameworks: routes, guards, jobs, tables and variables."""

import pytest

from insight.knowledge.queries import Codebase, UnknownNodeError
from support.building import build_repo, rebuild
from support.commands import command
from support.repos import git, write

FILES = {
    "api/requirements.txt": "fastapi\ncelery\nsanic\n",
    "api/main.py": """
        import os
        import sqlite3
        from celery import shared_task
        from fastapi import APIRouter, Depends, FastAPI

        SALT = os.environ["PEN_SALT"]
        app = FastAPI()
        pens = APIRouter(prefix="/api/pens")

        def signed_in():
            return SALT

        @shared_task
        def engrave(): ...

        def store():
            sqlite3.connect("db").execute("INSERT INTO pens SELECT max(id) + 1 FROM pens")

        @pens.post("/", dependencies=[Depends(signed_in)])
        def add_pen():
            store()
            engrave.delay()

        @pens.get("/{pen_id}")
        def update(pen_id): ...

        @app.get("/v1/inks")
        def old_inks(): ...

        @app.get("/v2/inks")
        def new_inks(): ...

        app.include_router(pens)
    """,
    "api/case.py": """
        class Case:
            def close(self): ...

        class Lid: ...
    """,
    "api/site.py": """
        from django.urls import path
        from .views import about, home
        urlpatterns = [path("about/", about), path("home/", home)]
    """,
    "api/views.py": "def about(request): ...\ndef home(request): ...\n",
    "api/tests/test_pens.py": """
        import sqlite3
        from fastapi.testclient import TestClient
        from api.case import Lid
        from api.main import app

        client = TestClient(app)

        def test_add():
            client.post("/api/pens/")

        def test_about():
            client.get("/about/")

        def test_home():
            client.get("/home/")

        def test_unknown(thing):
            thing.close()

        def test_outside(connection: sqlite3.Connection):
            connection.close()

        def test_other():
            Lid().close()
    """,
    "api/tests/test_other.py": "def test_any(thing):\n    thing.update()\n",
    "web/package.json": "{}",
    "web/pens.ts": """
        export function savePen() { return fetch("/api/pens/", { method: "POST" }); }
        export function PenForm() { savePen(); }
        export function inks(base: string) { return fetch(`${base}/inks`); }
        export function lost() { return fetch("/api/nibs"); }
    """,
    "web/form.test.ts": "it('saves', (form) => form.savePen());\n",
    "compose.yaml": """
        services:
          api:
            environment:
              PEN_SALT: x
          proxy:
            depends_on: [api]
    """,
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("pens"), FILES).root


@pytest.fixture
def code(root):
    with Codebase.open(root) as opened:
        yield opened


def names(entries):
    return [each.name for each in entries]


def test_a_route_has_its_handler_guards_and_callers(code):
    [route] = code.routes("POST pens").results
    assert (route.method, route.path, route.handlers) == ("POST", "/api/pens/", ["add_pen"])
    assert (route.guards, route.callers) == (["signed_in"], ["savePen", "test_add"])
    assert names(code.routes("signed_in").results) == [route.name]
    assert (code.routes().total, code.routes().unmatched_total) == (6, 2)
    assert "No route matches" in code.routes("nothing").to_text()


def test_unmatched_requests_are_listed_and_are_possible_callers(code, root):
    found = {each.caller: len(each.candidates) for each in code.unmatched_requests().results}
    assert found == {"inks": 2, "lost": 0}
    assert "GET /api/nibs  web/pens.ts:4" in command("routes", "--unmatched", "--root", root)
    for node in ("GET /v1/inks", "old_inks"):
        found = code.callers(node)
        assert (names(found.possible), "inks" in names(found.results)) == (["inks"], False)
    assert names(code.references("GET /v2/inks").possible) == ["inks"]
    assert names(code.callees("inks").possible) == ["GET /v1/inks", "GET /v2/inks"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("POST /api/pens", "POST /api/pens/"),
        ("post /pens", "POST /api/pens/"),
        ("GET /pens/:id", "GET /api/pens/{pen_id}"),
        ("/api/pens/7", "GET /api/pens/{pen_id}"),
        ("table:PENS", "pens"),
        ("env:PEN_SALT", "PEN_SALT"),
    ],
)
def test_a_route_a_table_and_a_variable_are_nodes(code, typed, meant):
    assert code.resolve(typed).name == meant


@pytest.mark.parametrize(("typed", "said"), [("GET /inks", "ambiguous"), ("PUT /pens", "Nothing")])
def test_a_route_is_never_guessed(code, typed, said):
    with pytest.raises(UnknownNodeError, match=said):
        code.resolve(typed)


def test_a_path_leads_from_a_screen_to_a_table_and_to_a_job(code):
    found = code.path("PenForm", "table:pens")
    assert found.direction == "forward"
    assert names(found.nodes)[1:] == ["savePen", "POST /api/pens/", "add_pen", "store", "pens"]
    assert found.steps[-1].relation == "writes_to"
    assert code.path("savePen", "engrave").steps[-1].relation == "publishes"


def test_callers_and_references_cross_the_links(code):
    assert names(code.callers("engrave").results) == ["add_pen"]
    assert "store  api/main.py:17  [writes_to]" in code.callers("table:pens").to_text()
    assert [(e.name, e.through) for e in code.callers("add_pen").indirect] == [
        ("savePen", "POST /api/pens/"),
        ("test_add", "POST /api/pens/"),
    ]
    assert names(code.callees("POST /pens").results) == ["add_pen", "signed_in"]
    roles = {each.file_path: each.role for each in code.references("PEN_SALT").results}
    assert roles == {"api/main.py": "read", "compose.yaml": "write"}


def test_impact_follows_each_link_in_its_own_direction(code):
    def reached(node):
        return set(names(code.impact(node, limit=99).results))

    assert reached("table:pens") >= {"store", "POST /api/pens/", "PenForm", "test_add"}
    assert reached("POST /pens") >= {"add_pen", "savePen"}
    assert reached("signed_in") >= {"POST /api/pens/", "PenForm"}
    assert "GET /api/pens/{pen_id}" not in reached("signed_in")
    assert reached("PEN_SALT") >= {"SALT", "signed_in", "POST /api/pens/", "api"}
    assert "proxy" not in reached("PEN_SALT")
    assert reached("compose.yaml:api") >= {"PEN_SALT", "signed_in"}


@pytest.mark.parametrize(
    ("node", "selected"),
    [
        ("signed_in", ["test_add"]),
        ("about", ["test_about"]),
        ("update", []),
        ("Case.close", ["test_unknown"]),
    ],
)
def test_tests_are_selected_by_route_and_by_a_name_only_if_it_may_fit(code, node, selected):
    assert names(code.tests(node).results) == selected


def test_a_build_reports_the_application_and_a_diff_reaches_changed_routes(tmp_path):
    root = build_repo(tmp_path, FILES).root
    printed = command("build", root, "--engine", "inline")
    assert "6 routes, 1 table, 2 unmatched requests" in printed
    assert "No rules for Sanic," in printed
    git(root, "add", "-A")
    git(root, "commit", "--allow-empty", "-qm", "Start")
    site = root / "api/site.py"
    rebuild(write(root, {"api/site.py": site.read_text().replace('"about/"', '"about"')}))
    with Codebase.open(root) as code:
        assert "test_about" in names(code.diff().tests.results)
