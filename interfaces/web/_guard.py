"""What every request must pass: it names this machine, and for project data it has the token."""

import re
import secrets
from collections.abc import Container

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Another site can point its own name at 127.0.0.1. Any port will do, as a tunnel may change it.
_LOOPBACK = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::[0-9]{1,5})?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, token: str, public: Container[str]) -> None:
        """`public` paths are the app's own files, which say nothing about the project."""
        self._app, self._token, self._public = app, token.encode(), public

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(HTTPConnection(scope))
        respond = JSONResponse({"error": refusal}, 403) if refusal else self._app
        await respond(scope, receive, send_with_headers)

    def _refusal(self, request: HTTPConnection) -> str | None:
        if not _LOOPBACK.fullmatch(request.headers.get("host", "")):
            return "The dashboard answers only as 127.0.0.1 or localhost."
        given = request.query_params.get("token", "").encode()
        if request.scope["path"] in self._public or secrets.compare_digest(given, self._token):
            return None
        return "The token is missing or wrong. Use the one that Insight printed when it started."
