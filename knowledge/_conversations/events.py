"""Tells listeners what has happened to the profile, to proposals and to steps that failed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal, get_args

from ...schemas._errors import InsightError
from .values import StepError

Event = Literal["change", "updateProposal", "splitProposal", "error"]
Listener = Callable[[Any], object]


class Events:
    def __init__(self) -> None:
        self._listeners: dict[Event, list[Listener]] = {event: [] for event in get_args(Event)}

    def on(self, event: Event, listener: Listener) -> None:
        if listener not in (listeners := self._of(event)):
            listeners.append(listener)

    def off(self, event: Event, listener: Listener) -> None:
        if listener in (listeners := self._of(event)):
            listeners.remove(listener)

    def emit(self, event: Event, value: object) -> None:
        for listener in list(self._of(event)):
            listener(value)

    @contextmanager
    def step(self, source: str) -> Iterator[None]:
        """Emit a failure instead of raising it. An injected model or store may raise anything."""
        try:
            yield
        except Exception as error:
            self.emit("error", StepError(source, error))

    def _of(self, event: Event) -> list[Listener]:
        if event not in self._listeners:
            raise InsightError(f"There is no event {event!r}. Use {', '.join(self._listeners)}.")
        return self._listeners[event]
