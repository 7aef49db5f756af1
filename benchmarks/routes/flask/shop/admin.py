from flask.views import MethodView, View

from flask import Blueprint


class Readable(MethodView):
    def get(self): ...


class Flag(Readable):
    def patch(self): ...


class Export(View):
    methods = ["POST"]

    def dispatch_request(self): ...


def make_blueprint():
    made = Blueprint("admin", __name__, url_prefix="/admin")
    made.add_url_rule("/flags/<name>", view_func=Flag.as_view("flag"))
    export = Export.as_view("export")
    made.add_url_rule("/export", view_func=export)
    made.add_url_rule("/ping", "ping", lambda: "pong")
    add_pages(made, "users")
    add_pages(made, "orders")
    return made


def add_pages(blueprint, name):
    blueprint.add_url_rule(f"/{name}/", view_func=Readable.as_view(f"{name}_list"))
    blueprint.add_url_rule(f"/{name}/<int:id>", view_func=Flag.as_view(f"{name}_one"))
