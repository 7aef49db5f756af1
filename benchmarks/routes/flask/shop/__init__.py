from flask import Flask

from . import admin, catalogue, config, legacy, rest
from .accounts import accounts as users


class Shop(Flask):
    pass


def create_app():
    app = Shop(__name__, static_folder=None)
    _register(app)
    legacy.init_app(app)

    @app.get("/health")
    @app.get("/healthz")
    def health(): ...

    return app


def _register(app):
    for blueprint in (users, admin.make_blueprint()):
        app.register_blueprint(blueprint)
    app.register_blueprint(catalogue.catalogue, url_prefix=f"{config.API}/v1")
    app.register_blueprint(catalogue.catalogue, url_prefix=config.Latest.PREFIX, name="latest")
    for blueprint, prefix in [(rest.blueprint, "/rest"), (legacy.feeds, "/feeds")]:
        app.register_blueprint(blueprint, url_prefix=prefix)
