"""Flask's routes, blueprints and guards."""

import pytest

from support.building import build_repo

FILES = {
    "shop/__init__.py": """
        from flask import Flask
        from . import api, auth, extras
        def create_app():
            app = Flask(__name__)
            app.register_blueprint(auth.bp)
            app.register_blueprint(api.bp, url_prefix="/v2")
            for each in (extras.one, extras.two):
                app.register_blueprint(each)
            extras.add_to(app)
            @app.get("/health")
            def health(): ...
            return app
    """,
    "shop/auth.py": """
        from unittest import mock
        from flask import Blueprint, redirect, url_for
        from flask_login import login_required
        bp = Blueprint("auth", __name__, url_prefix="/auth")
        def audited(view): return view
        def too_late(view): return view
        @bp.route("/login", methods=["GET", "POST"])
        def login(): ...
        @too_late
        @bp.post("/out")
        @login_required
        @audited
        def logout(): return redirect(url_for(".login"))
        @mock.patch("/shop.auth.login")
        def no_route(cache): cache.get("/x")
    """,
    "shop/api.py": """
        from flask import Blueprint, url_for
        from flask.views import MethodView
        from flask_restful import Api, Resource
        from .auth import audited
        bp = Blueprint("api", __name__, url_prefix="/replaced")
        carts = Blueprint("carts", __name__, url_prefix="/carts")
        bp.register_blueprint(carts)
        @bp.before_request
        def check_token(): ...
        class Cart(MethodView):
            decorators = [audited]
            def get(self, id): ...
            def delete(self, id): ...
        carts.add_url_rule("/<int:id>", view_func=Cart.as_view("cart"))
        class Till(Resource):
            def put(self): url_for("api.carts.cart")
        Api(bp, prefix="/rest").add_resource(Till, "/till", "/register")
    """,
    "shop/extras.py": """
        from flask import Blueprint
        one, two = Blueprint("one", __name__, url_prefix="/1"), Blueprint("two", __name__)
        @one.route("/")
        def first(): ...
        def about(): ...
        def add_page(app, name): app.add_url_rule(f"/{name}", name, about)
        def add_to(app):
            add_page(app, "terms")
            for name in ("help", "jobs"):
                app.route(f"/{name}")(about)
            app.add_url_rule("/about", "about", about, methods=["POST"])
    """,
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("flask"), FILES)


def test_routes_have_their_full_paths(graph):
    assert graph.routes == {
        "GET /health": "create_app.health",
        "GET /auth/login": "login",
        "POST /auth/login": "login",
        "POST /auth/out": "logout",
        "GET /v2/carts/<int:id>": "Cart.get",
        "DELETE /v2/carts/<int:id>": "Cart.delete",
        "PUT /v2/rest/till": "Till.put",
        "PUT /v2/rest/register": "Till.put",
        "GET /1/": "first",
        "POST /about": "about",
        "GET /terms": "about",
        "GET /help": "about",
        "GET /jobs": "about",
    }


def test_guards_are_hooks_and_the_decorators_below_the_route(graph):
    guards = graph.links("middleware")
    assert {guard for route, guard in guards if route == "POST /auth/out"} == {"audited"}
    assert {guard for route, guard in guards if "DELETE" in route} == {"check_token", "audited"}
    assert not [route for route, _ in guards if route == "GET /health"]


def test_url_for_links_to_the_route_of_that_name(graph):
    expected = {("logout", "GET /auth/login"), ("Till.put", "GET /v2/carts/<int:id>")}
    assert expected <= graph.links("calls")
