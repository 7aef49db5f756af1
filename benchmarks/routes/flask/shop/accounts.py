from unittest import mock

import flask

from .config import WRITING

accounts = flask.Blueprint("accounts", __name__, url_prefix="/accounts/")


@accounts.route("")
def index(): ...


@accounts.route("/login", methods=("get", "post"))
def login(): ...


@accounts.route(rule="<int:id>/password", methods=WRITING)
def password(id): ...


@accounts.route("/avatar/", defaults={"size": 64})
@accounts.route("/avatar/<int:size>", methods=["GET", *WRITING])
def avatar(size): ...


@mock.patch("shop.accounts.index")
def no_route(cache):
    return cache.get("/accounts/cached")
