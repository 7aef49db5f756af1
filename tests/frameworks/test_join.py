"""The join: which route a request reaches, and services, variables and schemas across formats."""

import pytest

from support.building import build_repo

APP = "from fastapi import FastAPI\napp = FastAPI()\n"
PATHS = [
    "/api/notes",
    "/api/notes/{id}",
    "/api/notes/new",
    "/api/tags/{id}/notes",
    "/files/{rest:path}",
    "/api/v1/pens",
    "/api/v2/pens",
]
REQUESTS = {
    "whole": ("'/api/notes'", "/api/notes"),
    "slash_and_query": ("f'/api/notes/?page={x}'", "/api/notes"),
    "hole": ("f'/api/notes/{x}'", "/api/notes/{id}"),
    "value": ("'/api/notes/7'", "/api/notes/{id}"),
    "literal_first": ("'/api/notes/new'", "/api/notes/new"),
    "local_host": ("'http://localhost:8000/api/notes'", "/api/notes"),
    "unknown_base": ("x.base + '/tags/3/notes'", "/api/tags/{id}/notes"),
    "formatted": ("'{}/notes/{}'.format(x.base, x.id)", "/api/notes/{id}"),
    "catch_all": ("'/files/a/b.txt'", "/files/{rest:path}"),
    "joined": ("'/'.join(['/api', 'notes', x])", "/api/notes/{id}"),
    "joined_ids": ("'/api/notes/' + ','.join(x)", "/api/notes/{id}"),
    "joined_path": ("os.path.join('/api/tags', x, 'notes')", "/api/tags/{id}/notes"),
    "replaced": (
        "'/api/tags/ID/WHAT'.replace('ID', x).replace('WHAT', 'notes')",
        "/api/tags/{id}/notes",
    ),
    "resolved_from_root": ("urljoin('http://shop/old/page', '/api/notes')", "/api/notes"),
    "resolved_beside": ("urljoin('http://shop/api/tags', 'notes')", "/api/notes"),
    "relative": ("'./notes/new'", "/api/notes/new"),
    "private_address": ("'http://192.168.1.4/api/notes'", "/api/notes"),
    "other_subdomain": ("f'https://{x}.example.com/api/notes'", None),
    "other_host_then_hole": ("f'https://example.com{x}/api/notes'", None),
    "other_host": ("'https://example.com/api/notes'", None),
    "ambiguous": ("x.base + '/pens'", None),
    "missing_prefix": ("'/notes/new'", None),
    "all_holes": ("f'{x.base}/{x.id}'", None),
}


@pytest.fixture(scope="module")
def requests(tmp_path_factory):
    routes = "".join(f"@app.get('{path}')\ndef route{n}(): ...\n" for n, path in enumerate(PATHS))
    calls = "".join(f"def {name}(x): requests.get({url})\n" for name, (url, _) in REQUESTS.items())
    files = {
        "api.py": APP + routes,
        "client.py": f"import os, requests\nfrom urllib.parse import urljoin\n{calls}"
        "def wrong_method(): requests.put('/api/notes')\n",
        "send.py": "import requests\ndef send(path): requests.get('/api' + path)\ndef relay(p): send(p)\n",
        "page.py": "from send import relay\ndef show(n): relay(f'/notes/{n}')\n",
    }
    return build_repo(tmp_path_factory.mktemp("requests"), files)


@pytest.mark.parametrize("name", REQUESTS)
def test_a_request_reaches_the_route_that_fits_best(requests, name):
    path = REQUESTS[name][1]
    assert requests.targets(f"client.py:{name}") == ({f"api.py:GET {path}"} if path else set())


def test_a_request_needs_the_right_method(requests):
    assert requests.targets("client.py:wrong_method") == set()


def test_a_request_through_wrappers_belongs_to_who_names_the_path(requests):
    assert requests.targets("page.py:show") == {"send.py:relay", "api.py:GET /api/notes/{id}"}
    assert requests.targets("send.py:send") == set()


def test_services_are_joined_to_their_code_and_to_those_that_they_call(tmp_path):
    health = "@app.get('/health')\ndef health(): ...\n"
    files = {
        "stock/Dockerfile": "FROM python\n",
        "stock/requirements.txt": "fastapi\n",
        "stock/main.py": f"{APP}{health}@app.post('/reserve')\ndef reserve(): ...\n",
        "mail/Dockerfile": "FROM python\n",
        "mail/main.py": APP + health,
        "shop/pyproject.toml": "[project]\nname = 'shop'\n",
        "shop/buy.py": """
            import requests
            def buy(base): requests.post(f"{base}/reserve")
            def probe(): requests.get("http://mail:8000/health")
            def guess(base): requests.get(f"{base}/health")
        """,
    }
    graph = build_repo(tmp_path, files)
    shop, stock = "shop/pyproject.toml:shop", "stock/requirements.txt:stock"
    assert graph.edges("depends_on") == {(shop, stock), (shop, "mail/Dockerfile")}
    assert graph.targets("shop/buy.py:guess") == set()
    assert graph.targets(stock, "deploys") == {"stock/main.py"}
    assert graph.targets("stock/Dockerfile", "deploys") == {stock}
    assert (stock, "stock/main.py:POST /reserve") in graph.edges("serves")


def test_a_variable_is_one_node_wherever_it_is_set_and_has_no_value(tmp_path):
    pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: api}\nspec:\n  containers:\n  - env: [{name: MODE, value: plum-7}]\n"
    files = {
        "compose.yaml": "services:\n  api:\n    image: a\n    environment: [MODE=plum-7, OTHER]\n",
        "Dockerfile": "FROM a\nENV MODE=plum-7 SIZE=2\n",
        "pod.yaml": pod,
        ".github/workflows/ci.yml": "jobs:\n  test:\n    steps:\n    - env: {MODE: plum-7}\n",
    }
    graph = build_repo(tmp_path, files)
    setters = {source for source, name in graph.links("configures") if name == "MODE"}
    assert setters == {"api", "Dockerfile", "Pod/api", "test"}
    assert [node["name"] for node in graph.nodes.values()].count("MODE") == 1
    assert {name for _, name in graph.links("configures")} == {"MODE", "OTHER", "SIZE"}
    assert "plum-7" not in str(graph.json)


def test_an_operation_is_joined_to_its_handler(tmp_path):
    files = {
        "api.py": f"{APP}@app.get('/v1/notes/{{id}}')\ndef one(id): ...\n",
        "openapi.yaml": "openapi: 3.1.0\npaths:\n  /notes/{noteId}:\n    get: {summary: One}\n    put: {summary: No}\n",
    }
    assert build_repo(tmp_path, files).routes == {
        "GET /v1/notes/{id}": "one",
        "GET /notes/{noteId}": "one",
        "PUT /notes/{noteId}": "",
    }


def test_a_table_reads_from_those_that_it_is_filled_from(tmp_path):
    files = {
        "ddl.sql": "create table raw (mm int);\ncreate table daily (mm int);\n",
        "etl.sql": "insert into daily select sum(mm) from raw;\n",
    }
    assert build_repo(tmp_path, files).links("reads_from") == {("etl.sql", "raw"), ("daily", "raw")}


def test_a_librarys_requests_are_those_of_the_service_that_imports_it(tmp_path):
    files = {
        "api/requirements.txt": "fastapi\n",
        "api/main.py": f"{APP}@app.get('/notes')\ndef notes(): ...\n",
        "kit/package.json": '{"name": "kit"}',
        "kit/index.js": "export const load = () => fetch('/notes');\n",
        "web/package.json": '{"name": "web"}',
        "web/page.js": "import { load } from '../kit/index.js';\nload();\n",
    }
    assert build_repo(tmp_path, files).links("depends_on") == {("web", "api")}


def test_an_address_in_a_containers_environment_is_an_arrow(tmp_path):
    compose = """
        services:
          shop: {build: shop, environment: {STOCK: "stock:8080", DB: "postgres://a:plum7@db/x", PASSWORD: cache}}
          stock: {build: stock}
          db: {image: postgres}
          cache: {image: redis}
    """
    files = {"compose.yaml": compose, "shop/Dockerfile": "FROM a\n", "stock/Dockerfile": "FROM a\n"}
    graph = build_repo(tmp_path, files)
    arrows = {("shop", "stock"), ("shop", "db"), ("shop/Dockerfile", "stock/Dockerfile")}
    assert graph.links("depends_on") == arrows
    assert "plum7" not in str(graph.json)


def test_a_dockerfile_kept_apart_packages_the_code_above_it(tmp_path):
    files = {
        "requirements.txt": "fastapi\n",
        "main.py": f"{APP}@app.get('/status')\ndef status(): ...\n",
        "docker/Dockerfile": "FROM python\n",
        "docker/probe.py": "import requests\nrequests.get('http://localhost/status')\n",
    }
    graph = build_repo(tmp_path, files)
    assert graph.links("depends_on") == set()
    assert ("docker/Dockerfile", "application") in graph.links("deploys")
