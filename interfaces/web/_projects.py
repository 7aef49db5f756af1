"""The dashboards of `insight serve`: one server, with each project under a path of its own."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from ...flows._dashboards import USUAL_PORT, last_port, publish, published_root, remember_port
from ...knowledge._project import find_project
from ...schemas._errors import InsightError
from ._server import BUNDLE, listen, require_bundle, server_for


@contextmanager
def serving_projects(
    folders: Mapping[str, Path], port: int | None, token: str
) -> Iterator[dict[str, str]]:
    """Serve in another thread, and give each folder's address under the key that it came with."""
    require_bundle()
    usual = last_port() or USUAL_PORT
    with listen(port, usual, "--dashboard-port") as listener, ExitStack() as viewers:
        port = int(listener.getsockname()[1])
        remember_port(port)
        server = server_for(_Projects(token, viewers))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield {name: publish(folder, port) for name, folder in folders.items()}
        finally:
            server.should_exit = server.force_exit = True
            thread.join()


class _Projects:
    """Hands `/SLUG/PATH` to that project's app as `/PATH`. An app is made when first wanted."""

    def __init__(self, token: str, viewers: ExitStack) -> None:
        self._token, self._viewers = token, viewers
        self._apps: dict[str, ASGIApp] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        slug, slash, path = scope["path"].removeprefix("/").partition("/")
        app = self._apps.get(slug) or self._open(slug)
        if slug in self._apps and not slash:
            app = RedirectResponse(f"/{slug}/")
        await app({**scope, "path": f"/{path}"}, receive, send)

    def _open(self, slug: str) -> ASGIApp:
        from ...knowledge._views.viewer import Viewer
        from ._app import make_app

        root = published_root(slug)
        if root is None:
            return PlainTextResponse("Open an address that `insight serve` printed.", 404)
        try:
            project = find_project(root)
        except InsightError:
            return PlainTextResponse("This machine has no build of that project.", 404)
        viewer = self._viewers.enter_context(closing(Viewer(project)))
        self._apps[slug] = make_app(viewer, self._token, BUNDLE)
        return self._apps[slug]
