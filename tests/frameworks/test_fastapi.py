"""FastAPI's routes and dependencies."""

from support.building import build_repo


def test_a_route_has_the_prefix_under_which_another_file_mounts_its_router(tmp_path):
    files = {
        "conf.py": "class Settings:\n    BASE: str = '/v2'\nsettings = Settings()\n",
        "boats.py": """
            from fastapi import APIRouter
            router = APIRouter(prefix="/boats")
            @router.get("/{hull}")
            def one_boat(hull): ...
        """,
        "main.py": """
            from fastapi import FastAPI
            import boats
            from conf import settings
            app = FastAPI()
            app.include_router(boats.router, prefix=settings.BASE)
        """,
    }
    assert build_repo(tmp_path, files).routes == {"GET /v2/boats/{hull}": "one_boat"}
