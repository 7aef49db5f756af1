"""One attempt at one request through the Anthropic SDK, and what each failure means.

Importing the SDK takes seconds, so this module is imported only when a request is due.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import anthropic

from ..analysis._secrets import redact
from ..schemas._json import Json
from ..schemas._settings import ModelSettings
from ..schemas.build import Usage
from ._errors import CutOffError, EndpointError, NoReplyError, TooLargeError
from ._prompt import Prompt, likely_tokens, redacted

HOSTED_URL = "https://api.anthropic.com"
_CONNECT_SECONDS = 10
_QUOTED_CHARACTERS = 300
# Neither of these has a status or a code of its own.
_TOO_LONG = re.compile(
    r"(?:is|are) too (?:long|large)|prompt too long|context[ _](?:size|length|window|limit)",
    re.IGNORECASE,
)
_NO_CREDIT = re.compile(r"credit balance|usage limits", re.IGNORECASE)


class TransientError(Exception):
    """Another attempt may succeed."""

    def __init__(self, reason: str, retry_after: float = 0, *, rate_limited: bool = False) -> None:
        super().__init__(reason)
        self.retry_after = retry_after
        self.rate_limited = rate_limited


class RejectedError(NoReplyError):
    """The endpoint will not take this request, and may not take any."""


@dataclass(frozen=True)
class Answer:
    """The model's turn. `content` can be sent back as it is, tool calls included."""

    content: list[Json]
    stop_reason: str

    @property
    def text(self) -> str:
        return "".join(block["text"] for block in self.content if block["type"] == "text")

    def require_whole(self) -> None:
        """Raise NoReplyError unless the model said all that it meant to."""
        if self.stop_reason == "refusal":
            raise NoReplyError("the model refused")
        if self.stop_reason == "max_tokens":
            raise CutOffError("the reply was cut off")
        if self.stop_reason == "model_context_window_exceeded":
            raise TooLargeError("the prompt left the model no room to reply")


class Endpoint:
    def __init__(self, settings: ModelSettings, key: str | None, token: str | None) -> None:
        self._model = settings.model
        self._credential = key or token
        timeout = settings.timeout_seconds
        # With a credential given, the SDK does not look for one on disk. Local servers need none.
        self._client = anthropic.Anthropic(
            api_key=key or (None if token else "none"),
            auth_token=None if key else token,
            base_url=settings.base_url or HOSTED_URL,
            timeout=anthropic.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
            max_retries=0,
            open_telemetry=False,
        )
        url = self._client.base_url
        self.name = f"{url.scheme}://{url.netloc.decode()}"

    def attempt(self, prompt: Prompt, spent: Usage, on_text: Callable[[str], None]) -> Answer:
        """Stream one reply, writing its cost in `spent` even if it breaks off."""
        message: Any = None
        spent.requests = 1
        try:
            with self._client.messages.stream(**self._arguments(prompt)) as stream:
                for event in stream:
                    message = stream.current_message_snapshot
                    if event.type == "text":
                        on_text(event.text)
        except anthropic.APIStatusError as error:
            raise self._meaning(error) from None
        except anthropic.APITimeoutError:
            spent.input_tokens = prompt.likely_input  # It may be billed all the same.
            raise TransientError("it timed out") from None
        except anthropic.APIConnectionError as error:
            raise TransientError(f"the connection failed: {self._safe(error.__cause__)}") from None
        except (anthropic.APIError, ValueError, LookupError, RuntimeError, AttributeError):
            raise TransientError("its reply does not follow the Messages protocol") from None
        finally:
            if message is not None:
                _count(message, prompt, spent)
        if message is None or message.stop_reason is None:
            raise TransientError("the reply broke off")
        content = [block.to_dict(exclude_none=True) for block in message.content]
        return Answer(content, message.stop_reason)

    def close(self) -> None:
        self._client.close()

    def _arguments(self, prompt: Prompt) -> Json:
        cached = {"type": "text", "text": prompt.system, "cache_control": {"type": "ephemeral"}}
        arguments: Json = {
            "model": self._model,
            "max_tokens": prompt.max_tokens,
            "system": [cached],
            "messages": [redacted(message) for message in prompt.messages],
        }
        if prompt.shape:
            schema = anthropic.transform_schema(prompt.shape)
            arguments["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
        if prompt.tools:
            arguments["tools"] = prompt.tools
            if not prompt.may_call_tools:
                arguments["tool_choice"] = {"type": "none"}
        return arguments

    def _meaning(self, error: anthropic.APIStatusError) -> Exception:
        status, said = error.status_code, self._safe(error.api_message or error.message)
        # An error in mid-stream comes with the 200 that opened the stream.
        reason = f"{error.type if status == 200 else status}: {said}"
        at_limit = error.error_code == "enforced_spend_limit_reached"
        if status == 402 or at_limit or (status == 400 and _NO_CREDIT.search(said)):
            return EndpointError(
                f"The account has no credit left at {self.name} ({reason}). "
                "Add credit or raise its spending limit."
            )
        if status in (401, 403):
            return EndpointError(
                f"{self.name} refused the API key ({reason}). Check ANTHROPIC_API_KEY."
            )
        if status == 404:
            return EndpointError(
                f"{self.name} does not serve the model {self._model} ({reason}). "
                "Check --model and ANTHROPIC_BASE_URL."
            )
        if status == 413 or (status != 429 and _TOO_LONG.search(said)):
            return TooLargeError("the prompt is too long for the model")
        if status in (200, 408, 409, 429) or status >= 500:
            limited = status == 429 or error.type == "rate_limit_error"
            return TransientError(reason, _retry_after(error), rate_limited=limited)
        return RejectedError(f"the endpoint rejected the request ({reason})")

    def _safe(self, said: object) -> str:
        """An endpoint's words, which may repeat the key, made fit for a message."""
        text = str(said).replace(self._credential, "[key]") if self._credential else str(said)
        return redact(" ".join(text.split()))[0][:_QUOTED_CHARACTERS]


def _retry_after(error: anthropic.APIStatusError) -> float:
    with suppress(ValueError):
        return max(0.0, float(error.response.headers.get("retry-after", "")))
    return 0.0


def _count(message: Any, prompt: Prompt, spent: Usage) -> None:
    """Take the endpoint's figures, and estimate those that it did not get to send."""

    def reported(name: str) -> int:
        return getattr(message.usage, name, None) or 0

    spent.input_tokens = reported("input_tokens")
    spent.cache_read_tokens = reported("cache_read_input_tokens")
    spent.cache_write_tokens = reported("cache_creation_input_tokens")
    if not spent.tokens:
        spent.input_tokens = prompt.likely_input
    spent.output_tokens = reported("output_tokens")
    if message.stop_reason is None or not spent.output_tokens:
        written = sum(len(getattr(block, "text", "")) for block in message.content or ())
        spent.output_tokens = min(prompt.max_tokens, likely_tokens(written))
