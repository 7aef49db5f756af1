"""Runs jobs in worker processes, when there is enough work to pay for them, and otherwise here.

These are plain child processes rather than a `multiprocessing` pool. Forking is unsafe beside
Prefect's threads, and spawning would import the caller's script again and put the working
directory, which may be the analysed repository, on the module path. A worker ends when its input
does, so none outlives a killed build.

A job is a module-level function of a `Host` and one request, with types that msgspec can encode.
A worker is sent nothing in advance. It fetches what it needs from its parent, which has the store.
"""

import gc
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any, TypeVar, get_type_hints

import msgspec

from .._system.interpreter import WORKER, allow_deep_recursion, tune_collector
from .._system.processes import start_python, usable_cores
from .._system.streams import writing_to_pipe
from ..schemas._errors import InsightError

T = TypeVar("T")
R = TypeVar("R")

MAX_WORKERS = 8
_LEAST_CHUNK_BYTES, _MOST_CHUNK_BYTES = 30_000, 250_000
# With fewer chunks than this, workers would wait long for the last.
_CHUNKS_WANTED = 32
_CHUNK_FILES = 200
# Results wait here until the caller takes them, so this bounds the memory that they use.
_CHUNKS_AHEAD_PER_WORKER = 4
_JOB, _REQUEST, _REPLY, _FETCH = range(4)

Fetch = Callable[[str], bytes]


class WorkerDiedError(InsightError):
    def __init__(self) -> None:
        super().__init__("A worker process died, perhaps for lack of memory. Run again.")


class Host:
    """The process that a job runs in, until `Workers.map` is given another job or host."""

    def __init__(self, root: Path, fetch: Fetch) -> None:
        self.root, self.fetch = root, fetch
        self._kept: dict[object, Any] = {}

    def once(self, make: Callable[["Host"], T]) -> T:
        """What `make` gives, which all the jobs in this process share."""
        if make not in self._kept:
            self._kept[make] = make(self)
        return self._kept[make]


Job = Callable[[Host, T], R]


class Workers:
    """Processes that serve one kind of job after another. They start when first wanted."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._workers: list[_Worker] = []

    def close(self) -> None:
        while self._workers:
            self._workers.pop().stop()

    def map(
        self,
        job: Job[T, R],
        requests: Iterable[T],
        here: Host,
        worth: int,
        on_death: Callable[[Callable[[T], R], T], R] | None = None,
    ) -> Iterator[R]:
        """The job's results, in order. `worth` is how many processes the work would pay for.

        Those that an earlier job has started cost nothing, and are always used.
        If a request kills its worker, `on_death` gets it, and a way to send others to a new one.
        """
        count = min(usable_cores(), MAX_WORKERS, worth)
        if count < 2 and not self._workers:
            yield from (job(here, request) for request in requests)
            return
        from concurrent.futures import Future, ThreadPoolExecutor

        self._workers += [_Worker(self.root) for _ in range(count - len(self._workers))]
        idle: SimpleQueue[_Worker] = SimpleQueue()
        for worker in self._workers:
            worker.assign(job, here.fetch)
            idle.put(worker)

        def run(request: T) -> R:
            worker = idle.get()
            try:
                return worker.ask(request)
            except WorkerDiedError:
                if on_death is None:
                    raise
                return on_death(worker.ask, request)
            finally:
                idle.put(worker)

        threads, ahead = ThreadPoolExecutor(len(self._workers)), deque[Future[R]]()
        try:
            for request in requests:
                ahead.append(threads.submit(run, request))
                if len(ahead) > _CHUNKS_AHEAD_PER_WORKER * len(self._workers):
                    yield ahead.popleft().result()
            while ahead:
                yield ahead.popleft().result()
        finally:
            threads.shutdown(cancel_futures=True)


def chunks(efforts: Mapping[T, int]) -> Iterator[list[T]]:
    """The items in runs that each take a moment. An effort is a number of bytes."""
    chunk: list[T] = []
    total, share = 0, sum(efforts.values()) // _CHUNKS_WANTED
    enough = min(max(share, _LEAST_CHUNK_BYTES), _MOST_CHUNK_BYTES)
    for item, effort in efforts.items():
        chunk.append(item)
        total += effort
        if total >= enough or len(chunk) >= _CHUNK_FILES:
            yield chunk
            chunk, total = [], 0
    if chunk:
        yield chunk


class _Worker:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._process: subprocess.Popen[bytes] | None = None
        self._knows_job = False

    def assign(self, job: Job[Any, Any], fetch: Fetch) -> None:
        self._knows_job = self._knows_job and (job, fetch) == (self._job, self._fetch)
        self._job, self._fetch = job, fetch

    def ask(self, request: object) -> Any:
        if self._process is None:
            program = f"from {__name__} import serve; serve()"
            self._process = start_python("-c", program, self._root, stdout=subprocess.PIPE)
        to_it, from_it = self._process.stdin, self._process.stdout
        assert to_it and from_it
        with suppress(BrokenPipeError, EOFError):
            if not self._knows_job:
                _send(to_it, _JOB, f"{self._job.__module__}:{self._job.__name__}".encode())
                self._knows_job = True
            _send(to_it, _REQUEST, msgspec.msgpack.encode(request))
            while (message := _receive(from_it))[0] == _FETCH:
                _send(to_it, _REPLY, self._fetch(message[1].decode()))
            return msgspec.msgpack.decode(message[1], type=_types_of(self._job)[1])
        self.stop()
        raise WorkerDiedError

    def stop(self) -> None:
        if self._process is not None:
            with suppress(BrokenPipeError), writing_to_pipe(), self._process:
                self._process.kill()
            self._process, self._knows_job = None, False


def serve() -> None:
    """The main function of a worker: answer each request on standard input until it closes."""
    allow_deep_recursion()
    tune_collector(WORKER)
    requests = sys.stdin.buffer
    with (
        suppress(BrokenPipeError, EOFError),
        open(sys.stdout.fileno(), "wb", closefd=False) as replies,
    ):

        def fetch(key: str) -> bytes:
            _send(replies, _FETCH, key.encode())
            return _receive(requests)[1]

        message = _receive(requests)
        while True:
            module, _, name = message[1].decode().partition(":")
            job, host = getattr(import_module(module), name), Host(Path(sys.argv[1]), fetch)
            while (message := _receive(requests))[0] == _REQUEST:
                request = msgspec.msgpack.decode(message[1], type=_types_of(job)[0])
                _send(replies, _REPLY, msgspec.msgpack.encode(job(host, request)))
            # A linker is large and has cycles. The next job may need as much room.
            del host
            gc.collect()


@cache
def _types_of(job: Job[Any, Any]) -> tuple[Any, Any]:
    """The types of a job's request and of its result."""
    _, request, result = get_type_hints(job).values()
    return request, result


def _send(stream: IO[bytes], kind: int, data: bytes) -> None:
    with writing_to_pipe():
        stream.write(kind.to_bytes() + len(data).to_bytes(7))
        stream.write(data)
        stream.flush()


def _receive(stream: IO[bytes]) -> tuple[int, bytes]:
    head = stream.read(8)
    data = stream.read(size := int.from_bytes(head[1:]))
    if len(head) < 8 or len(data) < size:
        raise EOFError
    return head[0], data
