"""Serves the repositories in a folder over loopback HTTP, with git's own CGI program."""

import os
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.server.is_down:
            return self.send_error(503)
        path, _, query = self.path.partition("?")
        variables = {
            "GIT_PROJECT_ROOT": str(self.server.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
        }
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        command, environment = ["git", "http-backend"], os.environ | variables
        answer = subprocess.run(command, input=sent, env=environment, capture_output=True).stdout
        status = answer[8:11] if answer.startswith(b"Status: ") else b"200"
        return self.wfile.write(b"HTTP/1.0 %s \r\n%s" % (status, answer))

    do_POST = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def serving_git(folder):
    """The server has a `url`, and answers 503 while `is_down` is set."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.folder, server.is_down = folder, False
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
