"""The model client. Every request passes the consent, the budget, the cap and the retries here."""

import threading
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING

import tenacity

from ..schemas._errors import InsightError
from ._budget import Budget
from ._errors import EndpointError, NoReplyError, RehearsedError
from ._limits import Limits, SharedSlot
from ._parsing import Shape, parse_reply
from ._prompt import Prompt
from ._settings import credentials, load_settings

if TYPE_CHECKING:
    from ._endpoint import Answer, Endpoint

MAX_BACKOFF_SECONDS = 30
MAX_RETRY_AFTER_SECONDS = 300
# A model that cannot do the job should not be paid to fail at all of it.
MAX_UNUSABLE_IN_A_ROW = 50


class Model:
    """One command's use of a model, from any number of threads.

    `consent` is the user's `--llm`; a key in the environment is not. A dry run needs none: it
    charges the budget with estimates, and sends nothing.
    """

    def __init__(
        self,
        *,
        consent: bool,
        name: str | None = None,
        max_tokens: int | None = None,
        dry_run: bool = False,
        shared_slot: SharedSlot = nullcontext,
    ) -> None:
        if not (consent or dry_run):
            raise InsightError("This would send source to a model. Add --llm to allow that.")
        if max_tokens is not None and max_tokens < 0:
            raise InsightError("--max-tokens cannot be negative. Give the most tokens to spend.")
        self.settings = load_settings(name)
        self.name = self.settings.model
        self.budget = Budget(max_tokens, self.settings.prices.get(self.name))
        self.failure: str | None = None
        """Why the endpoint failed, with the next step, if it ever did."""
        self._dry_run = dry_run
        self._limits = Limits(self.settings, self._sleep, shared_slot)
        self._halted = threading.Event()
        self._lock = threading.Lock()
        self._endpoint: Endpoint | None = None
        self._answers = 0
        self._unusable = 0

    @property
    def is_halted(self) -> bool:
        """Whether the endpoint has been given up, so that every request fails at once."""
        return self._halted.is_set()

    def ask(self, prompt: Prompt, shape: type[Shape]) -> Shape:
        """A reply of this shape. Raises NoReplyError or EndpointError."""
        if self._unusable >= MAX_UNUSABLE_IN_A_ROW:
            raise NoReplyError(f"not asked, after {MAX_UNUSABLE_IN_A_ROW} unusable replies")
        answer = self.send(replace(prompt, shape=shape))
        self._unusable += 1
        answer.require_whole()
        reply = parse_reply(answer.text, shape)
        self._unusable = 0
        return reply

    def send(
        self,
        prompt: Prompt,
        on_text: Callable[[str], None] = lambda _: None,
        on_retry: Callable[[], None] = lambda: None,
    ) -> "Answer":
        """The model's next turn. `on_text` is given text as it arrives, anew after `on_retry`."""
        if self._dry_run:
            with self.budget.spending(prompt.ceiling) as spent:
                spent.requests = 1
                spent.input_tokens = prompt.likely_input
                spent.output_tokens = prompt.expected_tokens
            raise RehearsedError("this is a dry run")
        self._sleep(0)
        try:
            return self._with_retries(self._connect(), prompt, on_text, on_retry)
        except EndpointError as error:
            self.failure = self.failure or str(error)
            raise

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
                    key, token = credentials(self.settings)
                except InsightError as error:
                    raise self._halt(str(error)) from None
                from ._endpoint import Endpoint

                self._endpoint = Endpoint(self.settings, key, token)
            return self._endpoint

    def _with_retries(
        self,
        endpoint: "Endpoint",
        prompt: Prompt,
        on_text: Callable[[str], None],
        on_retry: Callable[[], None],
    ) -> "Answer":
        from ._endpoint import RejectedError, TransientError

        def attempt() -> "Answer":
            tokens = prompt.likely_input + prompt.expected_tokens
            with self.budget.spending(prompt.ceiling) as spent, self._limits.turn(tokens):
                self._sleep(0)
                try:
                    return endpoint.attempt(prompt, spent, on_text)
                except EndpointError as error:
                    raise self._halt(str(error)) from None
                except TransientError as error:
                    if error.retry_after > MAX_RETRY_AFTER_SECONDS:
                        wait = f"asks for a wait of {error.retry_after:.0f} s ({error})"
                        raise self._halt(f"{endpoint.name} {wait}. Try again later.") from None
                    if error.rate_limited:
                        self._limits.slow_down(error.retry_after or first_wait)
                    raise

        def wait(state: tenacity.RetryCallState) -> float:
            error = state.outcome and state.outcome.exception()
            return max(backoff(state), getattr(error, "retry_after", 0))

        first_wait, answered = self.settings.retry_seconds, self._answers
        backoff = tenacity.wait_exponential(first_wait, MAX_BACKOFF_SECONDS)
        backoff += tenacity.wait_random(0, first_wait)
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(TransientError),
            stop=tenacity.stop_after_attempt(self.settings.attempts),
            wait=wait,
            sleep=self._sleep,
            before_sleep=lambda _: on_retry(),
            reraise=True,
        )
        try:
            answer = retrying(attempt)
        except RejectedError as error:
            if self._answers:
                raise
            message = f"At {endpoint.name}, {error}. Check --model and ANTHROPIC_BASE_URL."
            raise EndpointError(message) from None
        except TransientError as error:
            message = (
                f"{endpoint.name} failed {self.settings.attempts} times in a row ({error}). "
                "Check ANTHROPIC_BASE_URL, or try again later."
            )
            # If it has answered others meanwhile, the rest are still worth asking.
            is_down = self._answers == answered
            raise (self._halt(message) if is_down else EndpointError(message)) from None
        self._answers += 1
        return answer

    def _halt(self, message: str) -> EndpointError:
        """Stop every request that is waiting or yet to come."""
        if not self._halted.is_set():
            self.failure = message
            self._halted.set()
        return EndpointError(message)

    def _sleep(self, seconds: float) -> None:
        if self._halted.wait(seconds):
            raise EndpointError(self.failure)
