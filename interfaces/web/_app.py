"""The routes: the app's files, its API, and the saved files that other front ends read."""

import json
from collections import defaultdict
from functools import partial
from pathlib import Path

from anyio import Lock, to_thread
from starlette.applications import Starlette
from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from ...knowledge._views.graph import NotInGraphError
from ...knowledge._views.sources import RefusedSourceError
from ...knowledge._views.viewer import CONFIG, DOMAIN_GRAPH, GRAPH, META, OVERLAY, Viewer
from ...schemas._errors import InsightError
from ._api import ENDPOINTS, Endpoint, Query
from ._guard import Guard

_JSON = "application/json"
# Python would ask Windows's registry, which often calls a script plain text. No browser runs that.
_MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
# A bug report is too long for an address. This holds the longest that search takes, escaped.
_MAX_BODY_BYTES = 2 << 20


def make_app(viewer: Viewer, token: str, bundle: Path) -> ASGIApp:
    files = {f"/{file.name}": file for file in bundle.iterdir()} | {"/": bundle / "index.html"}
    answers: dict[str, Endpoint] = {
        f"/{CONFIG}": _config,
        "/file-content.json": lambda viewer, query: viewer.source(query["path"]),
        **{f"/api/{name}": answer for name, answer in ENDPOINTS.items()},
    }
    routes = [
        *(
            Route(
                path,
                partial(_answer, viewer, answer, defaultdict(Lock)),
                methods=["GET", "POST"] if path.startswith("/api/") else None,
                max_body_size=_MAX_BODY_BYTES,
            )
            for path, answer in answers.items()
        ),
        *(
            Route(f"/{name}", partial(_saved, viewer, name))
            for name in (GRAPH, DOMAIN_GRAPH, OVERLAY, META)
        ),
        *(Route(path, partial(_file, file)) for path, file in files.items()),
    ]
    handlers = dict.fromkeys((InsightError, HTTPException, Exception), _failure)
    return Guard(Starlette(routes=routes, exception_handlers=handlers), token, files)


async def _answer(
    viewer: Viewer, answer: Endpoint, turns: dict[bool, Lock], request: Request
) -> Response:
    """Questions of one kind take turns, so that those a reader has clicked past can be dropped."""
    is_posted = request.method == "POST"
    query = Query(QueryParams(await request.body()) if is_posted else request.query_params)
    # An overlay may read every file, and the plain map must not wait for that.
    async with turns[bool(query["overlay"])]:
        if await request.is_disconnected():
            return Response()
        found = await to_thread.run_sync(answer, viewer, query)
    return Response(json.dumps(found), media_type=_JSON)


def _saved(viewer: Viewer, name: str, _: Request) -> Response:
    if (content := viewer.saved(name)) is None:
        raise NotInGraphError(f"This project has no {name}.")
    return Response(content, media_type=_JSON)


async def _file(file: Path, _: Request) -> Response:
    return FileResponse(file, media_type=_MEDIA_TYPES.get(file.suffix))


def _config(viewer: Viewer, _: Query) -> object:
    config = viewer.config()
    return {"autoUpdate": config.auto_update, "outputLanguage": config.output_language}


async def _failure(_: Request, error: Exception) -> Response:
    match error:
        case RefusedSourceError():
            status, message = error.status, str(error)
        case InsightError():
            status, message = 404 if isinstance(error, NotInGraphError) else 400, str(error)
        case HTTPException():
            status, message = error.status_code, error.detail
        case _:
            status, message = 500, "Insight failed. Its terminal has the details."
    return Response(json.dumps({"error": message}), status, media_type=_JSON)
