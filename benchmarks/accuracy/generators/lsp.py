"""A minimal blocking client for a language server on standard input and output."""

import json
import subprocess
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse


class Server:
    def __init__(
        self, command: list[str], root: Path, settings: dict[str, Any], **init: Any
    ) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, cwd=root, stdin=pipe, stdout=pipe)
        self.root, self.settings, self.count = root, settings, 0
        folders = [{"uri": root.as_uri(), "name": root.name}]
        params = {"processId": None, "rootUri": root.as_uri(), "workspaceFolders": folders}
        self.info = self.request("initialize", params | init).get("serverInfo")
        self.send(method="initialized", params={})
        self.send(method="workspace/didChangeConfiguration", params={"settings": settings})

    def send(self, **message: Any) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> dict[str, Any]:
        assert self.process.stdout
        length = 0
        while header := self.process.stdout.readline().strip():
            if header.lower().startswith(b"content-length"):
                length = int(header.split(b":")[1])
        message = dict(json.loads(self.process.stdout.read(length)))
        if "method" in message and "id" in message:
            items = (message.get("params") or {}).get("items", [])
            self.send(id=message["id"], result=[self.settings.get(i["section"]) for i in items])
        return message

    def request(self, method: str, params: Any) -> Any:
        self.count += 1
        self.send(id=self.count, method=method, params=params)
        while "method" in (message := self.receive()) or message["id"] != self.count:
            pass
        if "error" in message:
            raise RuntimeError(message["error"])
        return message["result"]

    def locate(self, what: str, file: str, line: int, column: int) -> list[tuple[str, int, int]]:
        """Places (path, 1-based line, column); a path is relative when inside the root."""
        position = {"line": line - 1, "character": column}
        params = {"textDocument": {"uri": (self.root / file).as_uri()}, "position": position}
        found = self.request(f"textDocument/{what}", params) or []
        return [
            (
                unquote(urlparse(place["uri"]).path).removeprefix(f"{self.root}/"),
                place["range"]["start"]["line"] + 1,
                place["range"]["start"]["character"],
            )
            for place in ([found] if isinstance(found, dict) else found)
        ]

    def close(self) -> None:
        self.process.terminate()
        self.process.wait()
