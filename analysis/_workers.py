"""Extraction in worker processes, when there is enough of it to pay for them.

These are plain child processes rather than a `multiprocessing` pool. Forking is unsafe beside
Prefect's threads, and spawning would import the caller's script again and put the working
directory, which may be the analysed repository, on the module path. A worker ends when its input
does, so none outlives a killed build.
"""

import gc
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import IO

import msgspec

from ..schemas._errors import InsightError
from ._extraction import Extract, extract_file
from ._inventory import InventoryFile
from ._languages import package_for
from ._limits import allow_deep_recursion

# Starting a worker costs about as much as parsing this much source.
BYTES_PER_WORKER = 400_000
MAX_WORKERS = 8
_CHUNK_BYTES = 250_000
_CHUNK_FILES = 200


def extract_all(
    root: Path, files: Sequence[InventoryFile], advance: Callable[[int], None]
) -> dict[str, Extract]:
    """Each file's extract. `advance` is told how many are done."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    count = min(cores or 1, MAX_WORKERS, sum(map(_effort, files)) // BYTES_PER_WORKER)
    extracts: dict[str, Extract] = {}
    if count < 2:
        for file in files:
            extracts[file.path] = extract_file(root, file)
            advance(len(extracts))
        return extracts
    workers = [_Worker(root) for _ in range(count)]
    idle: SimpleQueue[_Worker] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def run(chunk: list[InventoryFile]) -> list[Extract]:
        worker = idle.get()
        try:
            return worker.extract(chunk)
        finally:
            idle.put(worker)

    threads, chunks = ThreadPoolExecutor(count), list(_chunks(files))
    try:
        for chunk, done in zip(chunks, threads.map(run, chunks), strict=True):
            extracts |= {file.path: each for file, each in zip(chunk, done, strict=True)}
            advance(len(extracts))
    finally:
        threads.shutdown(cancel_futures=True)
        for worker in workers:
            worker.stop()
    return extracts


def _effort(file: InventoryFile) -> int:
    return file.size if package_for(file.language) else 0


def _chunks(files: Sequence[InventoryFile]) -> Iterator[list[InventoryFile]]:
    """Largest first, so that no worker is left alone with a big file at the end."""
    chunk: list[InventoryFile] = []
    effort = 0
    for file in sorted(files, key=_effort, reverse=True):
        chunk.append(file)
        effort += _effort(file)
        if effort >= _CHUNK_BYTES or len(chunk) >= _CHUNK_FILES:
            yield chunk
            chunk, effort = [], 0
    if chunk:
        yield chunk


class _Worker:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._process: subprocess.Popen[bytes] | None = None

    def extract(self, files: list[InventoryFile]) -> list[Extract]:
        if (reply := self._ask(files)) is not None:
            return reply
        self.stop()
        if self._ask([]) is None:
            raise InsightError("A worker process cannot start. Reinstall Insight and run again.")
        if len(files) == 1:
            return [extract_file(self._root, files[0], failure="the parser crashed")]
        return [each for file in files for each in self.extract([file])]

    def _ask(self, files: list[InventoryFile]) -> list[Extract] | None:
        if self._process is None:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()", self._root],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                cwd="/",
                process_group=0,  # Ctrl-C is for the parent, which then closes the pipe.
            )
        assert self._process.stdin and self._process.stdout
        with suppress(BrokenPipeError):
            _send(self._process.stdin, files)
            if reply := _receive(self._process.stdout):
                return msgspec.msgpack.decode(reply, type=list[Extract])
        return None

    def stop(self) -> None:
        if self._process is not None:
            with suppress(BrokenPipeError), self._process:
                self._process.kill()
            self._process = None


def serve() -> None:
    """A worker's whole life."""
    allow_deep_recursion()
    gc.set_threshold(100_000)
    root = Path(sys.argv[1])
    try:
        while request := _receive(sys.stdin.buffer):
            files = msgspec.msgpack.decode(request, type=list[InventoryFile])
            _send(sys.stdout.buffer, [extract_file(root, file) for file in files])
    except BrokenPipeError:
        os._exit(0)


def _send(stream: IO[bytes], value: object) -> None:
    data = memoryview(msgspec.msgpack.encode(value))
    stream.write(len(data).to_bytes(8))
    while data:  # Unbuffered streams may take only part.
        data = data[stream.write(data) :]
    stream.flush()


def _receive(stream: IO[bytes]) -> bytes | None:
    size = int.from_bytes(stream.read(8))
    data = stream.read(size)
    return data if data and len(data) == size else None
