"""FastAPI's and Starlette's routes and dependencies."""

import pytest

from support.building import build_repo

FILES = {
    "conf.py": "class Settings:\n    BASE: str = '/v2'\nsettings = Settings()\n",
    "deps.py": """
        from typing import Annotated
        from fastapi import APIRouter, Depends, Security
        class User:
            def greet(self): ...
        def database(): ...
        def who(db=Depends(database)): ...
        def audit(): ...
        def limit(): ...
        class Role:
            def __call__(self, user: "Who"): ...
        class Paging:
            def __init__(self, size: int): ...
        Who = Annotated[User, Security(who, scopes=["me"])]
        type Database = Annotated[object, Depends(database)]
        class Versioned(APIRouter):
            def add_api_route(self, path, endpoint): super().add_api_route(path, endpoint)
    """,
    "boats.py": """
        from typing import Annotated
        from fastapi import APIRouter, Depends
        import deps
        from deps import Database, Paging, Role, Who
        router = APIRouter(prefix="/boats")
        docks = deps.Versioned(prefix="/docks", dependencies=[Depends(deps.limit)])
        @router.get("/{hull}")
        def one_boat(hull, user: Who): user.greet()
        @router.api_route("/", methods=["PUT", "POST"], dependencies=[Depends(Role())])
        def save(page: Annotated[Paging, Depends()]): ...
        @docks.websocket("/live")
        def live(db: Database): ...
        def count(user: deps.Who): ...
        docks.add_api_route("/count", count)
    """,
    "plain.py": """
        from starlette.applications import Starlette
        from starlette.endpoints import HTTPEndpoint
        from starlette.routing import Mount, Route
        def home(request): ...
        class Flag(HTTPEndpoint):
            def patch(self, request): ...
        app = Starlette(routes=[Route("/", home), Mount("/flags", routes=[Route("/{n}", Flag)])])
    """,
    "main.py": """
        from fastapi import Depends, FastAPI
        import boats, deps, plain
        from conf import settings
        app = FastAPI()
        for router in (boats.router, boats.docks):
            app.include_router(router, prefix=settings.BASE, dependencies=[Depends(deps.audit)])
        app.mount("/plain", plain.app)
        def not_a_route(cache):
            @cache.get("key")
            def cached(): ...
    """,
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("fastapi"), FILES)


def test_routes_have_their_full_paths(graph):
    assert graph.routes == {
        "GET /v2/boats/{hull}": "one_boat",
        "PUT /v2/boats/": "save",
        "POST /v2/boats/": "save",
        "WEBSOCKET /v2/docks/live": "live",
        "GET /v2/docks/count": "count",
        "GET /plain/": "home",
        "PATCH /plain/flags/{n}": "Flag.patch",
    }


@pytest.mark.parametrize(
    ("route", "guards"),
    [
        ("GET /v2/boats/{hull}", "audit database who"),
        ("PUT /v2/boats/", "audit database who Role Paging"),
        ("WEBSOCKET /v2/docks/live", "audit limit database"),
        ("GET /v2/docks/count", "audit limit database who"),
        ("GET /plain/", ""),
    ],
)
def test_dependencies_at_any_depth_are_guards(graph, route, guards):
    assert {end for start, end in graph.links("middleware") if start == route} == {*guards.split()}


def test_a_function_depends_on_its_own_dependencies(graph):
    links = graph.links("depends_on")
    assert {("one_boat", "who"), ("who", "database"), ("Role.__call__", "who")} <= links
    assert ("one_boat", "database") not in links


def test_an_annotated_alias_has_its_type(graph):
    assert ("one_boat", "User.greet") in graph.links("calls")
