from fastapi import APIRouter


class Tides:
    def __init__(self):
        self.router = APIRouter()
        self.router.add_api_route("/today", self.today)
        self.router.post("/forecast")(self.forecast)

    def today(self): ...

    def forecast(self): ...


def crud_router(name: str) -> APIRouter:
    router = APIRouter(prefix=f"/{name}")

    @router.get("/{id}")
    def read(id: int): ...

    return router
