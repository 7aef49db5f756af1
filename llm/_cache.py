"""Replies that have been paid for, by a key that the caller makes from what was asked.

Each `add` writes a file of its own, so a killed run loses only the requests that were in flight.
"""

import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TypeVar

import msgspec

from ..storage._cache import CacheFile, UnusableCacheError
from ..storage._digests import digest_of
from ..storage._output import OutputFolder

T = TypeVar("T")

MAX_REPLIES = 250_000
# Not a digest of the code, as other caches have: an upgrade must not throw replies away.
_FORMAT = "1"


class ReplyCache:
    """Replies by key. Whoever adds to them holds the output folder's lock."""

    def __init__(
        self,
        output: OutputFolder,
        name: str,
        run_id: str,
        *,
        fresh: bool,
        remote: Mapping[str, bytes] | None = None,
        on_add: Callable[[Mapping[str, bytes]], None] = lambda _: None,
    ) -> None:
        """A `fresh` cache has only what this run, or an earlier attempt at it, has added.

        `remote` are replies that other machines paid for, and `on_add` shares this one's.
        """
        self._output, self._name, self._on_add = output, name, on_add
        self._run = digest_of(run_id)[:16]
        self._lock = threading.Lock()
        self._replies = dict(remote or {})
        self._is_compact = len(files := self._files()) <= 1 and not fresh
        for file in files:
            with suppress(UnusableCacheError):
                if not fresh or file.about() == self._run:
                    self._replies |= file.load()

    def get(self, key: str, shape: type[T]) -> T | None:
        with self._lock, suppress(KeyError, msgspec.DecodeError, UnicodeDecodeError):
            data = self._replies[key] = self._replies.pop(key)  # The last used is the last to go.
            return msgspec.msgpack.decode(data, type=shape)
        return None

    def add(self, replies: Mapping[str, object]) -> None:
        encoded = {key: msgspec.msgpack.encode(reply) for key, reply in replies.items()}
        with self._lock:
            self._store(encoded)
            self._replies |= encoded
            self._is_compact = False
        self._on_add(encoded)

    def latest(self) -> dict[str, bytes]:
        """The most recently used replies, still encoded."""
        return dict(list(self._replies.items())[-MAX_REPLIES:])

    def compact(self) -> None:
        """Leave one file, with the most recently used replies."""
        if self._is_compact:
            return
        old = self._files()
        self._store(self.latest())
        for file in old:
            with suppress(OSError):
                file.path.unlink()
        self._is_compact = True

    def _store(self, replies: dict[str, bytes]) -> None:
        if replies:
            self._file(f"{self._name}-{time.time_ns()}").store(replies, about=self._run)

    def _files(self) -> list[CacheFile[dict[str, bytes]]]:
        paths = sorted(self._output.cache.glob(f"{self._name}-*.msgpack"))
        return [self._file(path.stem) for path in paths]

    def _file(self, name: str) -> CacheFile[dict[str, bytes]]:
        return CacheFile(self._output, name, dict[str, bytes], _FORMAT)
