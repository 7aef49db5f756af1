"""Extraction and linking in worker processes, when there is enough to pay for them.

These are plain child processes rather than a `multiprocessing` pool. Forking is unsafe beside
Prefect's threads, and spawning would import the caller's script again and put the working
directory, which may be the analysed repository, on the module path. A worker ends when its input
does, so none outlives a killed build.
"""

import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import IO, TypeVar

import msgspec

from .._system.interpreter import WORKER, allow_deep_recursion, tune_collector
from .._system.processes import start_python, usable_cores
from ..schemas._errors import InsightError
from ._extraction import Extract, extract_file
from ._inventory import InventoryFile
from ._languages import package_for
from ._linker.chunks import ChunkLinker, LinkedChunk, LinkInputs

T = TypeVar("T")
R = TypeVar("R")

# Starting a worker costs about as much as parsing, or linking, this many bytes.
SOURCE_PER_WORKER = 600_000
FACTS_PER_WORKER = 2_000_000
MAX_WORKERS = 8
_CHUNK_BYTES = 250_000
_CHUNK_FILES = 200


class _ExtractJob(msgspec.Struct, tag=True):
    files: list[InventoryFile]


class _LinkJob(msgspec.Struct, tag=True):
    paths: list[str]


class Workers:
    """Runs jobs here, or in as many processes as they are worth. Use it as a context manager."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._workers: list[_Worker] = []

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._workers:
            worker.stop()

    def extract(self, files: Sequence[InventoryFile]) -> Iterator[dict[str, Extract]]:
        efforts = {file: file.size if package_for(file.language) else 0 for file in files}
        if not self._start_workers(sum(efforts.values()) // SOURCE_PER_WORKER):
            return ({file.path: extract_file(self._root, file)} for file in files)
        # Largest first, so that no worker is left alone with a big file at the end.
        largest_first = dict(sorted(efforts.items(), key=lambda pair: -pair[1]))
        return self._map(_Worker.extract, _chunks(largest_first))

    def link(
        self, paths: list[str], inputs: LinkInputs, here: ChunkLinker
    ) -> Iterator[LinkedChunk]:
        efforts = {path: len(inputs.facts[path]) for path in paths}
        if not self._start_workers(sum(efforts.values()) // FACTS_PER_WORKER):
            return map(here.link, _chunks(efforts))
        encoded = msgspec.msgpack.encode(inputs)
        return self._map(lambda worker, chunk: worker.link(chunk, encoded), _chunks(efforts))

    def _start_workers(self, worth: int) -> bool:
        """Have up to `worth` workers ready, and say whether there are enough to be of use."""
        count = min(usable_cores(), MAX_WORKERS, worth)
        if count < 2:
            return False
        self._workers += [_Worker(self._root) for _ in range(count - len(self._workers))]
        return True

    def _map(self, job: Callable[["_Worker", T], R], chunks: Iterator[T]) -> Iterator[R]:
        from concurrent.futures import ThreadPoolExecutor

        idle: SimpleQueue[_Worker] = SimpleQueue()
        for worker in self._workers:
            idle.put(worker)

        def run(chunk: T) -> R:
            worker = idle.get()
            try:
                return job(worker, chunk)
            finally:
                idle.put(worker)

        threads = ThreadPoolExecutor(len(self._workers))
        try:
            yield from threads.map(run, chunks)
        finally:
            threads.shutdown(cancel_futures=True)


def _chunks(efforts: Mapping[T, int]) -> Iterator[list[T]]:
    chunk: list[T] = []
    total = 0
    for item, effort in efforts.items():
        chunk.append(item)
        total += effort
        if total >= _CHUNK_BYTES or len(chunk) >= _CHUNK_FILES:
            yield chunk
            chunk, total = [], 0
    if chunk:
        yield chunk


class _Worker:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._process: subprocess.Popen[bytes] | None = None
        self._has_inputs = False

    def extract(self, files: list[InventoryFile]) -> dict[str, Extract]:
        """Extract these files. If one of them kills the process, keep all the others."""
        if reply := self._ask(msgspec.msgpack.encode(_ExtractJob(files))):
            return msgspec.msgpack.decode(reply, type=dict[str, Extract])
        self.stop()
        self._ask_or_fail(msgspec.msgpack.encode(_ExtractJob([])))
        if len(files) == 1:
            return {files[0].path: extract_file(self._root, files[0], "the parser crashed")}
        return {file.path: self.extract([file])[file.path] for file in files}

    def link(self, paths: list[str], inputs: bytes) -> LinkedChunk:
        if not self._has_inputs:
            self._ask_or_fail(inputs)
            self._has_inputs = True
        reply = self._ask_or_fail(msgspec.msgpack.encode(_LinkJob(paths)))
        return msgspec.msgpack.decode(reply, type=LinkedChunk)

    def _ask_or_fail(self, request: bytes) -> bytes:
        if reply := self._ask(request):
            return reply
        raise InsightError("A worker process died, perhaps for lack of memory. Run again.")

    def _ask(self, request: bytes) -> bytes | None:
        if self._process is None:
            program = f"from {__name__} import serve; serve()"
            self._process = start_python("-c", program, self._root, stdout=subprocess.PIPE)
        assert self._process.stdin and self._process.stdout
        with suppress(BrokenPipeError):
            _send(self._process.stdin, request)
            return _receive(self._process.stdout)
        return None

    def stop(self) -> None:
        if self._process is not None:
            with suppress(BrokenPipeError), self._process:
                self._process.kill()
            self._process = None


def serve() -> None:
    """The main function of a worker: answer each request on standard input until it closes."""
    allow_deep_recursion()
    tune_collector(WORKER)
    root, linker = Path(sys.argv[1]), None
    with suppress(BrokenPipeError), open(sys.stdout.fileno(), "wb", closefd=False) as replies:
        while request := _receive(sys.stdin.buffer):
            job = msgspec.msgpack.decode(request, type=_ExtractJob | LinkInputs | _LinkJob)
            if isinstance(job, _ExtractJob):
                reply = {file.path: extract_file(root, file) for file in job.files}
            elif isinstance(job, LinkInputs):
                reply, linker = None, ChunkLinker(root, job)
            else:
                reply = linker and linker.link(job.paths)
            _send(replies, msgspec.msgpack.encode(reply))


def _send(stream: IO[bytes], data: bytes) -> None:
    stream.write(len(data).to_bytes(8))
    stream.write(data)
    stream.flush()


def _receive(stream: IO[bytes]) -> bytes | None:
    size = int.from_bytes(stream.read(8))
    data = stream.read(size)
    return data if data and len(data) == size else None
