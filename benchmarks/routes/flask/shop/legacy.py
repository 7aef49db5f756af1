from flask import Blueprint

feeds = Blueprint("feeds", __name__)


def page(): ...


@feeds.route("/atom.xml")
def atom(): ...


def init_app(app):
    @app.route("/old/cart")
    def cart(): ...

    for name in ("about", "terms"):
        app.add_url_rule(f"/{name}", name, page)
    app.route("/old/help", endpoint="help")(page)
