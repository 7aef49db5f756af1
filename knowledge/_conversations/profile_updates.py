"""Writes a model's updates to the profile after a delay, which a newer value restarts.

The public API calls this bubbling.
"""

import threading

from .events import Events
from .profile import Profile


class DelayedUpdates:
    def __init__(self, profile: Profile, events: Events, seconds: float) -> None:
        self._profile, self._events, self._seconds = profile, events, seconds
        self._pending: dict[str, tuple[object, threading.Timer]] = {}
        # Held while writing too, so that a flush cannot return before a timer's write is done.
        self._lock = threading.RLock()

    def offer(self, path: str, value: object) -> bool:
        """Start this path's wait again with a new value. False if its field does not bubble."""
        field = self._profile.schema.get(path.partition(".")[0])
        if not (field and field.bubbleable):
            return False
        with self._lock:
            if older := self._pending.pop(path, None):
                older[1].cancel()
            timer = threading.Timer(self._seconds, lambda: self._write(path, timer))
            timer.daemon = True
            self._pending[path] = value, timer
            timer.start()
        return True

    def flush(self) -> None:
        """Write everything that is waiting."""
        with self._lock:
            for path, (_, timer) in list(self._pending.items()):
                self._write(path, timer)

    def dispose(self) -> None:
        """Drop everything that is waiting."""
        with self._lock:
            for _, timer in self._pending.values():
                timer.cancel()
            self._pending.clear()

    def _write(self, path: str, timer: threading.Timer) -> None:
        with self._lock, self._events.step("bubble"):
            timer.cancel()
            # A timer may have fired just as it was being replaced.
            if path in self._pending and self._pending[path][1] is timer:
                value, _ = self._pending.pop(path)
                # A model repeats what it knows, and the user should not be asked to confirm that.
                if repr(value) != repr(self._profile.read_core(path)):
                    self._profile.write_core(path, value)
