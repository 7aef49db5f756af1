"""The model client. Every request passes the consent, the budget, the cap and the retries here."""

import threading
from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

import tenacity

from ..schemas._errors import InsightError
from ..schemas.build import Usage
from ._budget import Budget
from ._errors import (
    DryRunError,
    EndpointError,
    NoReplyError,
    OverloadedError,
    RateLimitedError,
    RejectedError,
    TransientError,
)
from ._limits import Limits, SharedSlot
from ._parsing import Shape, parse_reply
from ._prompt import Prompt
from ._settings import credentials, load_settings

if TYPE_CHECKING:
    from ._endpoint import Answer, Endpoint

T = TypeVar("T")

MAX_BACKOFF_SECONDS = 30
MAX_RETRY_AFTER_SECONDS = 300
_MAX_BACKOFF_GROWTH = 60
# Three times the default attempts last six minutes.
OVERLOAD_PATIENCE = 3
# A model that cannot do the job should not be paid to fail at all of it.
MAX_UNUSABLE_IN_A_ROW = 50
# Thinking counts towards a reply's limit. A model that is given no effort mostly takes `high`.
_ROOM_TO_THINK = {"low": 2000, "medium": 4000, "high": 8000, "xhigh": 16_000, "max": 32_000}
# All of that room is set aside for each request, so it may be only a part of a cap or a context.
_THINKING_PARTS = 4


class Model:
    """One command's use of a model, from any number of threads.

    `consent` is the user's `--llm`; a key in the environment is not. A dry run needs none: it
    charges the budget with estimates, and sends nothing. An `unattended` model waits out an
    overloaded endpoint for longer than a person would.
    """

    def __init__(
        self,
        *,
        consent: bool,
        name: str | None = None,
        max_tokens: int | None = None,
        dry_run: bool = False,
        batch: bool = False,
        unattended: bool = False,
        shared_slot: SharedSlot = nullcontext,
    ) -> None:
        if not (consent or dry_run):
            raise InsightError("This would send source to a model. Add --llm to allow that.")
        if max_tokens is not None and max_tokens < 0:
            raise InsightError("--max-tokens cannot be negative. Give the most tokens to spend.")
        settings = self.settings = load_settings(name)
        self.name = settings.model
        self.budget = Budget(max_tokens, settings.prices.get(self.name))
        bounds = [each // _THINKING_PARTS for each in (max_tokens, settings.request_tokens) if each]
        self.room_to_think = min([_ROOM_TO_THINK[settings.effort or "high"], *bounds])
        """The tokens that each reply's limit allows for thinking."""
        self.failure: EndpointError | None = None
        """Why the model could not do its work, with the next step, if that ever happened."""
        self._dry_run, self._batch, self._unattended = dry_run, batch, unattended
        self._limits = Limits(settings, self.sleep, shared_slot)
        self._halted = threading.Event()
        self._lock = threading.Lock()
        self._endpoint: Endpoint | None = None
        self._answers = 0
        self._unusable: Counter[type] = Counter()

    @property
    def is_halted(self) -> bool:
        """Whether the endpoint has been given up, so that every request fails at once."""
        return self._halted.is_set()

    def ask(self, prompt: Prompt, shape: type[Shape]) -> Shape:
        """A reply of this shape. Raises NoReplyError or EndpointError."""
        self.require_able(shape)
        try:
            return self.read(self.send(replace(prompt, shape=shape)), shape)
        except RejectedError:
            self._unusable[shape] += 1
            raise

    def require_able(self, shape: type[Shape]) -> None:
        """Raise NoReplyError if the model has kept failing to give replies of this shape."""
        if self._unusable[shape] >= MAX_UNUSABLE_IN_A_ROW:
            streak = f"{MAX_UNUSABLE_IN_A_ROW} unusable replies"
            self.fail(EndpointError(f"{self.name} gave {streak} in a row. Try another --model."))
            raise NoReplyError(f"not asked, after {streak}")

    def read(self, answer: "Answer", shape: type[Shape]) -> Shape:
        """The reply in an answer. Raises NoReplyError."""
        self._unusable[shape] += 1
        answer.require_whole()
        reply = parse_reply(answer.text, shape)
        self._unusable[shape] = 0
        return reply

    def send(
        self,
        prompt: Prompt,
        on_text: Callable[[str], None] = lambda _: None,
        on_retry: Callable[[], None] = lambda: None,
    ) -> "Answer":
        """The model's next turn. `on_text` is given text as it arrives, anew after `on_retry`."""
        if self._dry_run:
            with self.budget.spending(prompt.ceiling):
                likely = Usage(
                    requests=1,
                    input_tokens=prompt.likely_input,
                    output_tokens=prompt.expected_tokens,
                )
                self.budget.charge(likely, batched=self._batch)
            raise DryRunError("this is a dry run")

        def attempt(endpoint: "Endpoint") -> "Answer":
            tokens = prompt.likely_input + prompt.expected_tokens
            with self.budget.spending(prompt.ceiling) as spent, self._limits.turn(tokens):
                self.sleep(0)
                return endpoint.attempt(prompt, spent, on_text)

        return self.call(attempt, on_retry)

    def call(
        self, attempt: Callable[["Endpoint"], T], on_retry: Callable[[], None] = lambda: None
    ) -> T:
        """Make attempts at the endpoint until one succeeds, or no more are worth making."""
        self.sleep(0)
        endpoint, answered = self._connect(), self._answers
        retrying = self._retrying(on_retry)
        try:
            result = retrying(self._once, attempt, endpoint)
        except RejectedError as error:
            if self._answers:
                raise
            message = f"At {endpoint.name}, {error}. Check --model and ANTHROPIC_BASE_URL."
            raise self.fail(EndpointError(message)) from None
        except TransientError as error:
            times = retrying.statistics["attempt_number"]
            message = f"{endpoint.name} failed {times} times in a row ({error}). {error.advice}"
            # If it has answered others meanwhile, the rest are still worth asking.
            give_up = self.halt if self._answers == answered else self.fail
            raise give_up(EndpointError(message, retryable=True)) from None
        self._answers += 1
        return result

    def fail(self, error: EndpointError) -> EndpointError:
        """Note a failure that the command must end with."""
        self.failure = self.failure or error
        return error

    def halt(self, error: EndpointError) -> EndpointError:
        """Fail, and stop every request that is waiting or yet to come."""
        if not self._halted.is_set():
            self.failure = error
            self._halted.set()
        return error

    def sleep(self, seconds: float) -> None:
        """Wait, but raise EndpointError as soon as the model is halted."""
        if self._halted.wait(seconds) and (failure := self.failure):
            raise EndpointError(str(failure), retryable=failure.retryable)

    def resume(self) -> None:
        """Give a halted endpoint another chance, because the user has asked for something new."""
        self.failure = None
        self._halted.clear()

    def close(self) -> None:
        if self._endpoint:
            self._endpoint.close()

    def _connect(self) -> "Endpoint":
        with self._lock:
            if self._endpoint is None:
                try:
                    found = credentials(self.settings)
                except InsightError as error:
                    raise self.halt(EndpointError(str(error))) from None
                from ._endpoint import Endpoint

                self._endpoint = Endpoint(self.settings, found)
            return self._endpoint

    def _once(self, attempt: Callable[["Endpoint"], T], endpoint: "Endpoint") -> T:
        try:
            return attempt(endpoint)
        except EndpointError as error:
            raise self.halt(error) from None
        except TransientError as error:
            if error.retry_after > MAX_RETRY_AFTER_SECONDS:
                wait = f"asks for a wait of {error.retry_after:.0f} s ({error})"
                later = EndpointError(f"{endpoint.name} {wait}. Try again later.", retryable=True)
                raise self.halt(later) from None
            if isinstance(error, RateLimitedError):
                self._limits.slow_down(error.retry_after or self.settings.retry_seconds)
            raise

    def _retrying(self, on_retry: Callable[[], None]) -> tenacity.Retrying:
        first_wait, attempts = self.settings.retry_seconds, self.settings.attempts
        longest = min(MAX_BACKOFF_SECONDS, _MAX_BACKOFF_GROWTH * first_wait)
        backoff = tenacity.wait_exponential(first_wait, longest)
        backoff += tenacity.wait_random(0, first_wait)
        spent = 0

        def wait(state: tenacity.RetryCallState) -> float:
            error = state.outcome and state.outcome.exception()
            return max(backoff(state), getattr(error, "retry_after", 0))

        def stop(state: tenacity.RetryCallState) -> bool:
            """An attempt that met an overload uses up only a part of one."""
            nonlocal spent
            error = state.outcome and state.outcome.exception()
            is_waited_out = self._unattended and isinstance(error, OverloadedError)
            spent += 1 if is_waited_out else OVERLOAD_PATIENCE
            return spent >= attempts * OVERLOAD_PATIENCE

        return tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(TransientError),
            stop=stop,
            wait=wait,
            sleep=self.sleep,
            before_sleep=lambda _: on_retry(),
            reraise=True,
        )
