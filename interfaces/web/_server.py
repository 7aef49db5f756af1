"""Runs the dashboard's server on loopback until it is interrupted."""

import errno
import os
import secrets
import socket
import threading
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from ..._system.interpreter import DASHBOARD, tune_collector
from ...knowledge._project import Project
from ...knowledge._views.viewer import Viewer
from ...schemas._errors import InsightError

HOST = "127.0.0.1"
USUAL_PORT = 5173
BUNDLE = Path(__file__).with_name("_static")
_TOKEN_BYTES = 16


def serve(project: Project, port: int | None, on_ready: Callable[[str], None]) -> None:
    """`on_ready` is given the address, with its token. With no `port`, any free one will do."""
    _require_bundle()
    tune_collector(DASHBOARD)
    token = secrets.token_hex(_TOKEN_BYTES)
    with _listen(port) as listener, closing(Viewer(project)) as viewer:
        # The graph is read while the server loads and the browser starts.
        threading.Thread(target=viewer.status, daemon=True).start()
        import uvicorn

        from ._app import make_app

        config = uvicorn.Config(
            make_app(viewer, token, BUNDLE),
            log_level="warning",
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
        )
        on_ready(f"http://{HOST}:{listener.getsockname()[1]}/?token={token}")
        uvicorn.Server(config).run([listener])


def _require_bundle() -> None:
    if (BUNDLE / "index.html").is_file():
        return
    failure = BUNDLE / "failure.txt"
    reason = f"{failure.read_text(encoding='utf-8')}\n" if failure.is_file() else ""
    raise InsightError(
        f"The dashboard's bundle is missing from {BUNDLE}: it was not built when Insight was "
        f"installed.\n{reason}Install Insight again, without pip's cache, where npm can fetch "
        "packages; in a checkout, run `make dashboard`. The other commands do not need it."
    )


def _listen(port: int | None) -> socket.socket:
    try:
        listener = socket.create_server((HOST, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return _listen(0)
        raise InsightError(
            f"Cannot listen on port {port or USUAL_PORT}: {os.strerror(error.errno or 0)}. "
            "Choose another with --port, or 0 for any that is free."
        ) from error
    # Otherwise each answer on a kept connection waits 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
