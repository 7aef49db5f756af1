"""The cap of five and the rate limit, shared by every process that has the same `INSIGHT_HOME`.

Both rest on file locks, which the system frees when their holder dies.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from ..schemas._settings import ModelSettings
from ..storage._atomic import write_atomic, write_failure
from ..storage._digests import digest_of
from ..storage._home import insight_home

MAX_IN_FLIGHT = 5
MINUTE = 60.0
MAX_SLOWDOWN = 32.0
_POLL_SECONDS = 0.02

Sleep = Callable[[float], None]
SharedSlot = Callable[[], AbstractContextManager[object]]
"""Holds one of the slots that several machines share, for the length of a request."""


class _Pace(msgspec.Struct):
    updated: float = 0
    burst: float = MAX_IN_FLIGHT
    """How many requests may start now. It refills at the allowed rate."""
    paused_until: float = 0
    slowdown: float = 1
    """What the rate is divided by. A 429 doubles it, and a minute halves it."""
    sent: list[tuple[float, int]] = []
    """The time and the tokens of each request of the last minute."""


class Limits:
    def __init__(self, settings: ModelSettings, sleep: Sleep, shared_slot: SharedSlot) -> None:
        self._settings = settings
        self._shared_slot = shared_slot
        self._sleep = sleep
        self._folder = insight_home() / "limits"
        self._pace_file = self._folder / f"pace-{digest_of(settings.base_url)[:16]}.json"

    @contextmanager
    def turn(self, tokens: int) -> Iterator[None]:
        """Wait for one of the slots and for the rate limit, and hold the slot."""
        slot = self._take_slot()
        try:
            while (wait := self._admit(tokens)) > 0:
                self._sleep(wait)
            with self._shared_slot():
                yield
        finally:
            slot.release()

    def slow_down(self, pause: float) -> None:
        """The endpoint has answered 429: stop everyone for `pause` seconds, and halve the rate."""
        with self._pace() as pace:
            # Requests that were in flight together are one warning, not five.
            if pace.updated >= pace.paused_until:
                pace.slowdown = min(MAX_SLOWDOWN, 2 * pace.slowdown)
            pace.paused_until = max(pace.paused_until, pace.updated + pause)
            pace.burst = min(pace.burst, 1)

    def _take_slot(self) -> FileLock:
        while True:
            for number in range(MAX_IN_FLIGHT):
                with suppress(Timeout):
                    return _acquire(self._folder / f"slot-{number}.lock", blocking=False)
            self._sleep(_POLL_SECONDS)

    def _admit(self, tokens: int) -> float:
        """Count a request as started and give 0, or give how long to wait before asking again."""
        limits = self._settings
        with self._pace() as pace:
            waits = [pace.paused_until - pace.updated, (1 - pace.burst) / self._rate(pace)]
            total = tokens + sum(each for _, each in pace.sent)
            # A request larger than the whole limit goes alone, or it would never go.
            if pace.sent and (
                len(pace.sent) >= limits.requests_per_minute or total > limits.tokens_per_minute
            ):
                waits.append(max(_POLL_SECONDS, pace.sent[0][0] + MINUTE - pace.updated))
            if max(waits) <= 0:
                pace.burst -= 1
                pace.sent.append((pace.updated, tokens))
            return max(waits)

    def _rate(self, pace: _Pace) -> float:
        return self._settings.requests_per_minute / MINUTE / pace.slowdown

    @contextmanager
    def _pace(self) -> Iterator[_Pace]:
        """The shared state, brought up to the present, and stored afterwards."""
        lock = _acquire(self._folder / "pace.lock", blocking=True)
        try:
            pace, now = _Pace(), time.time()
            with suppress(OSError, msgspec.DecodeError):
                pace = msgspec.json.decode(self._pace_file.read_bytes(), type=_Pace)
            if now < pace.updated:  # The clock was set back.
                pace = _Pace()
            running = max(0, now - max(pace.updated, pace.paused_until))
            pace.burst = min(MAX_IN_FLIGHT, pace.burst + running * self._rate(pace))
            pace.slowdown = max(1, pace.slowdown * 0.5 ** (running / MINUTE))
            pace.sent = [each for each in pace.sent if each[0] > now - MINUTE]
            pace.updated = now
            yield pace
            write_atomic(self._pace_file, msgspec.json.encode(pace), durable=False)
        finally:
            lock.release()


def _acquire(path: Path, *, blocking: bool) -> FileLock:
    lock = FileLock(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=blocking, poll_interval=_POLL_SECONDS / 4)
    except Timeout:
        raise
    except OSError as error:
        raise write_failure(path, error) from error
    return lock
