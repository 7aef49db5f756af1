"""A loopback server that speaks the Messages protocol, for tests that use the real SDK.

    with ModelServer() as server:
        server.use(monkeypatch, tmp_path)  # or give a child process `server.environment(home)`
        server.script(Failure(529), Reply("Half a repl", broken="reset"))
        insight.build(root, insight.BuildOptions(llm=True, engine="inline"))
        assert server.peak <= 5 and len(server.requests) == 7

Each request is answered by the next scripted entry, else by `server.respond(request)`, which you
may replace. An answer is a `Reply`, a `Failure`, a string, a dict (sent as JSON), a function of the
request that gives one of those, or None for `good_reply`, which does what a build's subagents ask.

    server.delay = 0.2  # seconds that every answer takes
    server.respond = lambda request: Failure(529) if request.subagent == "tour" else None
    server.script(Reply(tools=[("search", {"text": "login"})]), "It is in auth.py:3.")

`server.requests` holds every `Request`, with its times and billed tokens, and `server.peak` is the
most that were in flight at once. `respond` runs in the request's own thread, so it may block.

`server.thinking` is how many tokens the model thinks before each reply. `server.batches` holds
every Message Batch. Its requests are answered in the same way when it is created, and it ends once
`server.batches_end` is set. `server.on_batch(batch)` runs before the client hears that the batch
was accepted, and may give a `Failure` to send instead.
"""

import json
import re
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

BYTES_PER_TOKEN = 4
_BATCHES = "/v1/messages/batches"
_ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}
_SUBAGENTS = {
    "ProjectReply": "scanner",
    "FilesReply": "files",
    "AssembleReply": "assemble",
    "LayersReply": "layers",
    "TourReply": "tour",
    "ReviewReply": "review",
}


@dataclass
class Reply:
    """`broken` ends a stream halfway: "reset", "early" (a clean close) or "overloaded".

    In a batch it is how the request ended instead: "expired" or "canceled".
    """

    text: str = ""
    stop_reason: str | None = None
    tools: list = field(default_factory=list)
    broken: str | None = None
    delay: float = 0


@dataclass
class Failure:
    status: int
    message: str = "Scripted failure"
    retry_after: float | None = None
    error_code: str | None = None


@dataclass
class Request:
    body: dict
    headers: dict
    started: float
    ended: float | None = None
    tokens: int = 0
    batched: bool = False

    @property
    def system(self):
        return _text_of(self.body.get("system", ""))

    @property
    def text(self):
        """The text of every message."""
        return _text_of(self.body["messages"])

    @property
    def subagent(self):
        """scanner, files, assemble, layers, tour or review; else the reply schema's title."""
        title = self.body.get("output_config", {}).get("format", {}).get("schema", {}).get("title")
        return _SUBAGENTS.get(title, title)

    @property
    def ids(self):
        """The nodes that the file analyser is asked to describe."""
        lists = re.findall(r"^Describe: (\[.*\])$", self.text, re.MULTILINE)
        return [id for each in lists for id in json.loads(each)]

    @property
    def subjects(self):
        """The flows or articles that it asks about."""
        return [json.loads(each) for each in re.findall(r'^Id: (".*")$', self.text, re.MULTILINE)]

    @property
    def paths(self):
        """The files, or for layers the files and folders, that the prompt presents."""
        return [json.loads(each) for each in re.findall(r'^Path: (".*?")(?: |$)', self.text, re.M)]


@dataclass
class Batch:
    id: str
    results: list
    created: datetime = field(default_factory=lambda: datetime.now(UTC))
    polls: int = 0


def good_reply(request):
    """A valid reply, which depends on the request alone."""
    match request.subagent:
        case "scanner":
            return {"description": "Model: the project."}
        case "files":
            nodes = [
                {"id": id, "summary": f"Model: {id}.", "tags": ["model-tag", "second", "third"]}
                for id in request.ids
            ]
            return {"nodes": nodes, "concepts": [], "edges": []}
        case "layers":
            paths = sorted(request.paths)
            parts = {"Front": paths[: len(paths) // 2], "Back": paths[len(paths) // 2 :]}
            return {
                "layers": [
                    {"id": name, "name": f"Model {name}", "description": "A part.", "paths": part}
                    for name, part in parts.items()
                ]
            }
        case "tour":
            step = {"description": "Read this.", "languageLesson": "Model: a lesson."}
            return {
                "steps": [
                    step | {"title": f"Model: {path}", "nodeIds": [path]}
                    for path in request.paths[:6]
                ]
            }
        case "ArticlesReply":
            entity = {"name": "Model entity", "summary": "Model: an entity."}
            return {"entries": [{"id": id, "entities": [entity]} for id in request.subjects]}
        case "assemble":
            return {"remarks": ["Model: a remark."]}
        case "review":
            return {"findings": ["Model: a finding."]}
    return "Hello."


class ModelServer:
    def __init__(self):
        self.requests = []
        self.peak = 0
        self.delay = 0
        self.thinking = 0
        self.batches = []
        self.batches_end = threading.Event()
        self.batches_end.set()
        self.on_batch = lambda batch: None
        self.respond = lambda request: None
        self._script = deque()
        self._lock = threading.Lock()
        self._in_flight = 0
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def script(self, *answers):
        self._script.extend(answers)

    def environment(self, home):
        """Variables that point Insight here, with quick retries and a rate limit out of reach."""
        return {
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": "dummy",
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
            "INSIGHT_HOME": str(home),
            "INSIGHT_RETRY_SECONDS": "0.01",
            "INSIGHT_REQUESTS_PER_MINUTE": "100000",
        }

    def use(self, monkeypatch, folder):
        for name, value in self.environment(folder / "insight-home").items():
            monkeypatch.setenv(name, value)

    def take(self):
        """The requests so far, which are then forgotten."""
        with self._lock:
            taken, self.requests = self.requests, []
        return taken

    def _add_batch(self, entries, headers):
        results = []
        for entry in entries:
            request = Request(entry["params"], headers, time.monotonic(), batched=True)
            answer = self._answer(request)
            if isinstance(answer, Failure):
                result = {"type": "errored", "error": _error(answer)}
            elif answer.broken:
                result = {"type": answer.broken}
            else:
                result = {"type": "succeeded", "message": _message(request, answer, self.thinking)}
            results.insert(0, {"custom_id": entry["custom_id"], "result": result})
        self.batches.append(batch := Batch(f"msgbatch_{len(self.batches)}", results))
        return batch

    def _described(self, batch):
        has_ended = self.batches_end.is_set()
        counts = dict.fromkeys(("processing", "succeeded", "errored", "canceled", "expired"), 0)
        for each in batch.results:
            counts[each["result"]["type"] if has_ended else "processing"] += 1
        return {
            "id": batch.id,
            "type": "message_batch",
            "created_at": batch.created.isoformat(),
            "processing_status": "ended" if has_ended else "in_progress",
            "request_counts": counts,
            "results_url": f"{self.url}{_BATCHES}/{batch.id}/results" if has_ended else None,
        }

    def _answer(self, request):
        with self._lock:
            self.requests.append(request)
            self._in_flight += 1
            self.peak = max(self.peak, self._in_flight)
            answer = self._script.popleft() if self._script else self.respond
        try:
            answer = answer(request) if callable(answer) else answer
            answer = good_reply(request) if answer is None else answer
            answer = json.dumps(answer) if isinstance(answer, dict | list) else answer
            answer = Reply(answer) if isinstance(answer, str) else answer
            time.sleep(self.delay + getattr(answer, "delay", 0))
            return answer
        finally:
            # Counted out before the client can see the end, or its next request might overlap.
            with self._lock:
                self._in_flight -= 1
                request.ended = time.monotonic()


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        owner = self.server.owner
        if self.path == _BATCHES:
            batch = owner._add_batch(body["requests"], headers)
            if failure := owner.on_batch(batch):
                return self._send_json(failure.status, _error(failure), {})
            return self._send_json(200, owner._described(batch), {})
        request = Request(body, headers, time.monotonic())
        answer = owner._answer(request)
        if isinstance(answer, Failure):
            wait = {} if answer.retry_after is None else {"retry-after": str(answer.retry_after)}
            self._send_json(answer.status, _error(answer), wait)
        elif body.get("stream"):
            self._stream(_message(request, answer, owner.thinking), answer.broken)
        else:
            self._send_json(200, _message(request, answer, owner.thinking), {})
        return None

    def do_GET(self):
        owner = self.server.owner
        id, _, part = self.path.partition("?")[0].removeprefix(_BATCHES)[1:].partition("/")
        batch = next((each for each in owner.batches if each.id == id), None)
        if not id:
            listed = [owner._described(each) for each in reversed(owner.batches)]
            self._send_json(200, {"data": listed, "has_more": False}, {})
        elif batch is None:
            self._send_json(404, _error(Failure(404)), {})
        elif part == "results":
            data = "\n".join(map(json.dumps, batch.results)).encode()
            self._start(200, {"content-type": "application/binary", "content-length": len(data)})
            self.wfile.write(data)
        else:
            batch.polls += 1
            self._send_json(200, owner._described(batch), {})

    def _start(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def _send_json(self, status, value, headers):
        data = json.dumps(value).encode()
        self._start(
            status, {"content-type": "application/json", "content-length": len(data)} | headers
        )
        self.wfile.write(data)

    def _stream(self, message, broken):
        self._start(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked"})
        events = list(_events(message))
        if broken:
            events = events[:3] + [_error(Failure(529))] * (broken == "overloaded")
        for event in events:
            data = f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode()
            self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))
        if broken == "reset":
            self.close_connection = True
        else:
            self.wfile.write(b"0\r\n\r\n")


def _text_of(content):
    if isinstance(content, list):
        return "\n".join(map(_text_of, content))
    if isinstance(content, dict):
        return _text_of(content.get("text") or content.get("content") or "")
    return content


def _tokens(text):
    return -(-len(text.encode()) // BYTES_PER_TOKEN)


def _error(failure):
    error = {"type": _ERROR_TYPES.get(failure.status, "api_error"), "message": failure.message}
    if failure.error_code:
        error["details"] = {"error_code": failure.error_code}
    return {"type": "error", "error": error}


def _message(request, reply, thinking):
    text, stop_reason = reply.text, reply.stop_reason or ("tool_use" if reply.tools else "end_turn")
    thinking = min(thinking, request.body["max_tokens"])
    if _tokens(text) > (most := request.body["max_tokens"] - thinking):
        text = text.encode()[: most * BYTES_PER_TOKEN].decode(errors="ignore")
        stop_reason = "max_tokens"
    usage = {"input_tokens": _tokens(request.system + request.text), "output_tokens": _tokens(text)}
    usage["output_tokens"] += thinking
    request.tokens = sum(usage.values())
    calls = [
        {"type": "tool_use", "id": f"toolu_{at}", "name": name, "input": arguments}
        for at, (name, arguments) in enumerate(reply.tools)
    ]
    return {
        "id": "msg_loopback",
        "type": "message",
        "role": "assistant",
        "model": request.body["model"],
        "content": [{"type": "text", "text": text}] * bool(text) + calls,
        "stop_reason": stop_reason,
        "stop_sequence": None,
        "usage": usage,
    }


def _events(message):
    usage = message["usage"]
    opening = {"content": [], "stop_reason": None, "usage": usage | {"output_tokens": 0}}
    yield {"type": "message_start", "message": message | opening}
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            empty, kind, key, whole = {"text": ""}, "text_delta", "text", block["text"]
        else:
            empty, kind, key = {"input": {}}, "input_json_delta", "partial_json"
            whole = json.dumps(block["input"])
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        for piece in (whole[: len(whole) // 2], whole[len(whole) // 2 :]):
            delta = {"type": kind, key: piece}
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": message["stop_reason"], "stop_sequence": None},
        "usage": {"output_tokens": usage["output_tokens"]},
    }
    yield {"type": "message_stop"}
