"""Python's HTTP clients and test clients."""

import pytest

from support.building import build_repo

FILES = {
    "server.py": """
        from fastapi import FastAPI
        app = FastAPI()
        @app.get("/v1/boats/{hull}")
        def one(hull): ...
        @app.post("/v1/boats")
        def add(): ...
        @app.post("/v2/boats")
        def add_again(): ...
    """,
    "clients.py": """
        import aiohttp, httpx, requests
        from urllib.request import Request, urlopen
        class Harbour:
            def __init__(self): self.http = httpx.Client(base_url="http://localhost/v2")
            def send(self, method, path): self.http.request(method, path)
            def wrapped(self): self.send("POST", "/boats")
        def formatted(base, n): requests.get("%s/v1/boats/%d" % (base, n))
        async def entered():
            async with aiohttp.ClientSession("http://localhost") as session:
                await session.post("/v1/boats")
        def standard(): urlopen(Request("http://localhost/v1/boats", data=b""))
        def foreign(): requests.post("https://example.com/v1/boats")
        def local(cache): cache.get("/v1/boats/1")
    """,
    "tests/conftest.py": """
        import pytest
        from fastapi.testclient import TestClient
        from server import app
        @pytest.fixture
        def api():
            with TestClient(app) as made:
                yield made
        @pytest.fixture
        def signed_in(api): return api
        @pytest.fixture
        def browser(application): return application.test_client()
        @pytest.fixture
        def store(): return {}
    """,
    "tests/deep/test_boats.py": """
        from django.test import TestCase
        def test_fixture(signed_in): signed_in.post("/v1/boats")
        def test_flask(browser): browser.post("/v2/boats")
        def test_plugin(client): client.get("/v1/boats/7")
        def test_other(store, unknown): store.get("/v1/boats/7"), unknown.get("/v1/boats/7")
        class Boats(TestCase):
            def setUp(self): self.url = "/v1/boats/" + self.hull
            def test_django(self): self.client.get(self.url)
    """,
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("clients"), FILES)


def test_requests_reach_their_routes(graph):
    assert {(start, end) for start, end in graph.links("calls") if end in graph.routes} == {
        ("Harbour.wrapped", "POST /v2/boats"),
        ("formatted", "GET /v1/boats/{hull}"),
        ("entered", "POST /v1/boats"),
        ("standard", "POST /v1/boats"),
        ("test_fixture", "POST /v1/boats"),
        ("test_flask", "POST /v2/boats"),
        ("test_plugin", "GET /v1/boats/{hull}"),
        ("Boats.test_django", "GET /v1/boats/{hull}"),
    }
