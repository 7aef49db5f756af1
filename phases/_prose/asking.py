"""How every subagent asks: what follows a reply that is partial, cut off or refused.

A request is a list of items, such as nodes, flows or articles. It is sent at once, or with
`--batch` in a Message Batch, and whatever it leaves unanswered goes into further requests.
"""

import threading
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Generic, Protocol, TypeVar

from ...llm._batches import BatchRequest
from ...llm._budget import OVER_BUDGET
from ...llm._errors import (
    CutOffError,
    DryRunError,
    EndpointError,
    MismatchError,
    NoReplyError,
    OverBudgetError,
    RefusedError,
    TooLargeError,
    TransientError,
)
from ...llm._parsing import Shape
from ...llm._prompt import Prompt
from .subagents import Subagents

if TYPE_CHECKING:
    from ...llm._endpoint import Answer

LONGER_REPLY = 3
MAX_REPLY_TOKENS = 64_000
"""The least that any current model can write."""


class Item(Protocol):
    @property
    def key(self) -> str:
        """A digest of all that the reply about it depends on."""
        ...

    @property
    def label(self) -> str:
        """How the report lists it if it gets no reply."""
        ...


ItemT = TypeVar("ItemT", bound=Item)


@dataclass(frozen=True)
class _Request(Generic[ItemT]):
    items: list[ItemT]
    halvings: int = 0
    """How many times what is shown of its one item has been halved."""
    is_lengthened: bool = False
    is_repeat: bool = False

    def halves(self) -> list["_Request[ItemT]"]:
        middle = len(self.items) // 2
        parts = (self.items[:middle], self.items[middle:]) if middle else ()
        return [replace(self, items=part) for part in parts]


class Asker(ABC, Generic[ItemT, Shape]):
    """A subagent. A subclass words the prompts, and stores the replies."""

    most_halvings = 0
    """How often `prompt` can halve what it shows of an item that is too large."""

    def __init__(self, agents: Subagents, subagent: str, shape: type[Shape]) -> None:
        self.agents, self.subagent, self.shape = agents, subagent, shape
        self._lock = threading.Lock()
        self._answered: set[str] = set()
        self._problems: dict[str, str] = {}
        self._expected = 0

    @abstractmethod
    def prompt(self, items: Sequence[ItemT], halvings: int = 0) -> Prompt: ...

    @abstractmethod
    def keep(self, items: Sequence[ItemT], reply: Shape) -> Collection[str]:
        """Store what is usable, and give the keys of the items answered. May raise NoReplyError."""

    def give_up(self, items: Sequence[ItemT], error: Exception) -> None:
        for item in items:
            self.agents.miss(item.label, error)

    def show_progress(self, expected: int) -> None:
        """From now on, report how many of this many items have been answered."""
        self._expected = expected
        self.agents.run.progress("ask the model", len(self._answered), expected)

    def send(self, requests: Mapping[str, list[ItemT]]) -> None:
        """Ask until each item is answered or given up. The keys name the requests for people."""
        agents, options = self.agents, self.agents.run.options
        items = {item.key: item for request in requests.values() for item in request}
        if not options.dry_run and agents.batches.holds(items):
            agents.dispatch(self.subagent, {"earlier batch": partial(self._pick_up, items)})
        due = {
            name: _Request(left)
            for name, request in requests.items()
            if (left := [item for item in request if item.key not in self._answered])
        }
        if options.batch and due and not options.dry_run:
            jobs = {"message batch": partial(self._ask_in_batches, list(due.values()))}
        else:
            jobs = {name: partial(self._ask_at_once, request) for name, request in due.items()}
        agents.dispatch(self.subagent, jobs)

    def _ask_at_once(self, first: _Request[ItemT]) -> str | None:
        pending = [first]
        while pending:
            request, *others = self._fitted(pending.pop(0))
            try:
                reply = self.agents.ask(self.subagent, self._prompt(request), self.shape)
                pending[:0] = self._after_reply(request, reply) + others
            except (NoReplyError, EndpointError) as error:
                pending[:0] = self._after_error(request, error) + others
        return self._problem_with([first])

    def _ask_in_batches(self, first: list[_Request[ItemT]]) -> str | None:
        """Each batch holds what the one before it left to ask, as far as the cap allows."""
        model, batches, pending = self.agents.model, self.agents.batches, first
        while pending:
            waiting = [part for request in pending for part in self._fitted(request)]
            batch, sent, pending, room = [], {}, [], model.budget.left
            for request in waiting:
                prompt = self._prompt(request)
                if prompt.ceiling <= room:
                    room -= prompt.ceiling
                    batch.append(BatchRequest(prompt, [item.key for item in request.items]))
                    sent[request.items[0].key] = request
                elif batch:
                    pending.append(request)
                else:
                    pending += self._after_error(request, OverBudgetError(OVER_BUDGET))
            if not batch:
                continue
            try:
                model.require_able(self.shape)
                batches.submit(batch)
                for keys, ending in batches.results({k for each in batch for k in each.keys}):
                    if request := sent.pop(keys[0], None):
                        pending += self._after_ending(request, ending)
            except (NoReplyError, EndpointError) as error:
                for request in sent.values():
                    self._give_up(request, error)
        return self._problem_with(first)

    def _pick_up(self, items: Mapping[str, ItemT]) -> str | None:
        """Use what an earlier run's batches say about these. What they lack is asked anew."""
        try:
            for keys, ending in self.agents.batches.results(items):
                if not isinstance(ending, Exception):
                    try:
                        reply = self.agents.model.read(ending, self.shape)
                        self._keep([items[key] for key in keys], reply)
                    except NoReplyError:
                        continue
        except (NoReplyError, EndpointError) as error:
            # The batch may yet answer them, so nothing must ask for them again.
            halting = error if isinstance(error, EndpointError) else EndpointError(str(error))
            return str(self.agents.model.halt(halting))
        return None

    def _after_ending(
        self, request: _Request[ItemT], ending: "Answer | Exception"
    ) -> list[_Request[ItemT]]:
        model = self.agents.model
        if isinstance(ending, TransientError):
            if not request.is_repeat:
                return [replace(request, is_repeat=True)]
            message = f"A request failed in two batches ({ending}). {ending.advice}"
            ending = model.fail(EndpointError(message, retryable=True))
        elif isinstance(ending, EndpointError):
            model.halt(ending)
        if isinstance(ending, Exception):
            return self._after_error(request, ending)
        try:
            return self._after_reply(request, model.read(ending, self.shape))
        except NoReplyError as error:
            return self._after_error(request, error)

    def _after_reply(self, request: _Request[ItemT], reply: Shape) -> list[_Request[ItemT]]:
        """Requests for the items that a reply left out."""
        answered = self._keep(request.items, reply)
        if not (left := [item for item in request.items if item.key not in answered]):
            return []
        if not answered:
            if request.is_repeat:
                raise NoReplyError("the replies left it out")
            return [replace(request, is_repeat=True)]
        rest = replace(request, items=left, is_repeat=False)
        # A model that gives a few items at a time must not be sent all the others each time.
        return rest.halves() if len(left) > len(answered) else [rest]

    def _after_error(self, request: _Request[ItemT], error: Exception) -> list[_Request[ItemT]]:
        """Requests that might do better. If there are none, the items are given up."""
        if isinstance(error, CutOffError) and not request.is_lengthened:
            return [replace(request, is_lengthened=True)]
        if isinstance(error, MismatchError) and not request.is_repeat:
            return [replace(request, is_repeat=True)]
        may_split = isinstance(
            error, TooLargeError | RefusedError | MismatchError | OverBudgetError
        )
        if may_split and (halves := request.halves()):
            return halves
        if type(error) is TooLargeError and (shrunk := self._shrunk(request)):
            return shrunk
        self._give_up(request, error)
        return []

    def _fitted(self, request: _Request[ItemT]) -> list[_Request[ItemT]]:
        """The request in parts no larger than the `request_tokens` setting, where it can be cut."""
        if not (most := self.agents.model.settings.request_tokens):
            return [request]
        prompt = self._prompt(request)
        if prompt.likely_input + prompt.expected_tokens <= most:
            return [request]
        smaller = request.halves() or self._shrunk(request)
        return [part for each in smaller for part in self._fitted(each)] or [request]

    def _shrunk(self, request: _Request[ItemT]) -> list[_Request[ItemT]]:
        """The request with less of its item shown, if there is less to show."""
        size = len(self._prompt(request).text)
        for halvings in range(request.halvings + 1, self.most_halvings + 1):
            if len(self.prompt(request.items, halvings).text) < size:
                return [replace(request, halvings=halvings)]
        return []

    def _prompt(self, request: _Request[ItemT]) -> Prompt:
        prompt = self.prompt(request.items, request.halvings)
        room = prompt.max_tokens
        if request.is_lengthened:
            room = max(room, min(LONGER_REPLY * room, MAX_REPLY_TOKENS))
        if most := self.agents.model.settings.request_tokens:
            room = min(room, max(most - prompt.likely_input, prompt.expected_tokens))
        return replace(prompt, max_tokens=room)

    def _keep(self, items: Sequence[ItemT], reply: Shape) -> set[str]:
        answered = set(self.keep(items, reply))
        with self._lock:
            self.agents.described += len(answered - self._answered)
            self._answered |= answered
            if self._expected:
                self.agents.run.progress("ask the model", len(self._answered), self._expected)
        return answered

    def _give_up(self, request: _Request[ItemT], error: Exception) -> None:
        self.give_up(request.items, error)
        if not isinstance(error, DryRunError | OverBudgetError):
            self._problems |= {item.key: str(error) for item in request.items}

    def _problem_with(self, requests: Sequence[_Request[ItemT]]) -> str | None:
        keys = [item.key for request in requests for item in request.items]
        if failed := [self._problems[key] for key in keys if key in self._problems]:
            return f"No reply for {len(failed):,} of {len(keys):,}: {failed[0]}"
        return None
