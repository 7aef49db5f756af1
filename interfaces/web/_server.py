"""Runs the dashboard's server on loopback until it is interrupted."""

import errno
import secrets
import socket
import threading
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from ..._system.interpreter import DASHBOARD, tune_collector
from ...knowledge._project import Project
from ...knowledge._views.viewer import Viewer
from ...schemas._errors import InsightError

if TYPE_CHECKING:
    import uvicorn
    from starlette.types import ASGIApp

HOST = "127.0.0.1"
USUAL_PORT = 5173
BUNDLE = Path(__file__).with_name("_static")
_TOKEN_BYTES = 16
# Windows denies access to the ports that it has set aside for virtual machines.
_TAKEN = (errno.EADDRINUSE, errno.EACCES, getattr(errno, "WSAEACCES", errno.EACCES))


def serve(project: Project, port: int | None, on_ready: Callable[[str], None]) -> None:
    """Serve on `port` or a free one, and give `on_ready` the address with its token."""
    require_bundle()
    tune_collector(DASHBOARD)
    token = secrets.token_hex(_TOKEN_BYTES)
    with listen(port, USUAL_PORT, "--port") as listener, closing(Viewer(project)) as viewer:
        # The graph is read while the server loads and the browser starts.
        threading.Thread(target=viewer.status, daemon=True).start()
        from ._app import make_app

        server = server_for(make_app(viewer, token, BUNDLE))
        on_ready(f"http://{HOST}:{listener.getsockname()[1]}/?token={token}")
        server.run([listener])


def server_for(app: "ASGIApp") -> "uvicorn.Server":
    import uvicorn

    quiet = uvicorn.Config(
        app, log_level="warning", access_log=False, lifespan="off", ws="none", proxy_headers=False
    )
    return uvicorn.Server(quiet)


def require_bundle() -> None:
    if (BUNDLE / "index.html").is_file():
        return
    failure = BUNDLE / "failure.txt"
    reason = f"{failure.read_text(encoding='utf-8')}\n" if failure.is_file() else ""
    raise InsightError(
        f"The dashboard's bundle is missing from {BUNDLE}: it was not built when Insight was "
        f"installed.\n{reason}Install Insight again, without pip's cache, where npm can fetch "
        "packages; in a checkout, run `make dashboard`. The other commands do not need it."
    )


def listen(port: int | None, usual: int, flag: str) -> socket.socket:
    """With no `port`, the `usual` one or else any. `flag` is how a user chooses another."""
    try:
        listener = socket.create_server((HOST, usual if port is None else port))
    except OSError as error:
        if port is None and error.errno in _TAKEN:
            return listen(0, usual, flag)
        reason = str(error.strerror).partition(" (while")[0].rstrip(".")
        raise InsightError(
            f"Cannot listen on port {port or usual}: {reason}. "
            f"Choose another with {flag}, or 0 for any that is free."
        ) from error
    # Otherwise each answer on a kept connection waits 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
