from starlette.routing import Mount, Route

from fastapi import APIRouter, FastAPI

from . import boats, docks
from .settings import get_settings
from .tides import Tides, crud_router


def robots(request): ...


def create_app() -> FastAPI:
    settings = get_settings()
    app = FastAPI(routes=[Mount("/plain", routes=[Route("/robots.txt", robots)])])
    api = APIRouter(prefix=settings.api)
    for router in (boats.router, docks.router):
        api.include_router(router)
    api.include_router(Tides().router, prefix="/tides")
    api.include_router(crud_router("buoys"))
    api.include_router(crud_router("ropes"))
    app.include_router(api)
    app.include_router(router=boats.router, prefix="/old")
    internal = FastAPI()
    docks.add_probes(internal)
    app.mount("/internal", internal)
    return app
