from fastapi import APIRouter, WebSocket


class DockRouter(APIRouter):
    def __init__(self):
        super().__init__(prefix="/docks")


class Cache:
    def get(self, key):
        return lambda function: function


router = DockRouter()
cache = Cache()


@router.post("/")
@cache.get("/docks/cached")
def build(): ...


@router.websocket("/live")
async def live(socket: WebSocket): ...


def add_probes(app):
    @app.get("/ready")
    def ready(): ...

    app.add_api_route("/alive", lambda: True, methods=["GET", "POST"])
