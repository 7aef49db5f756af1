"""Single calls of the Anthropic SDK, whose failures become Insight's own errors.

Importing the SDK takes seconds, so this module is imported only when a request is due.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import anthropic
from anthropic.types.messages import MessageBatchResult

from ..analysis._secrets import redact
from ..schemas._json import Json
from ..schemas._settings import ModelSettings
from ..schemas.build import Usage
from ._errors import (
    CutOffError,
    EndpointError,
    MismatchError,
    RefusedError,
    TooLargeError,
    TransientError,
)
from ._failures import Failure
from ._prompt import Prompt, likely_tokens, redacted
from ._settings import Credentials

HOSTED_URL = "https://api.anthropic.com"
_CONNECT_SECONDS = 10
_QUOTED_CHARACTERS = 300
_CHECK_URL = "Check ANTHROPIC_BASE_URL, or try again later."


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
            raise RefusedError("the model refused")
        if self.stop_reason == "schema_enforcement_failed":
            raise MismatchError("the model could not keep to the reply's schema")
        if self.stop_reason == "max_tokens":
            raise CutOffError("the reply was cut off")
        if self.stop_reason == "model_context_window_exceeded":
            raise TooLargeError("the prompt left the model no room to reply")


BatchResults = dict[str, tuple[Answer | Exception, Usage]]
"""How each request of a batch ended and what it cost, by its custom id."""


class Endpoint:
    def __init__(self, settings: ModelSettings, credentials: Credentials) -> None:
        key, token, workspace = credentials
        self._settings = settings
        self._credential = key or token
        self._key_variable = "ANTHROPIC_AUTH_TOKEN" if token and not key else "ANTHROPIC_API_KEY"
        timeout = settings.timeout_seconds
        # With a credential given, the SDK does not look for one on disk. Local servers need none.
        self._client = anthropic.Anthropic(
            api_key=key or (None if token else "none"),
            auth_token=None if key else token,
            base_url=settings.base_url or HOSTED_URL,
            default_headers={"anthropic-workspace-id": workspace} if workspace else None,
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
        with self._translated():
            try:
                with self._client.messages.stream(**self._arguments(prompt)) as stream:
                    for event in stream:
                        message = stream.current_message_snapshot
                        if event.type == "text":
                            on_text(event.text)
            except anthropic.APITimeoutError:
                spent.input_tokens = prompt.likely_input  # It may be billed all the same.
                raise
            finally:
                if message is not None:
                    _count(message, spent)
                    _estimate_the_rest(message, prompt, spent)
        if message is None or message.stop_reason is None:
            raise TransientError("the reply broke off")
        return _answer(message)

    def create_batch(self, prompts: Mapping[str, Prompt]) -> str:
        """Submit prompts by their custom ids, and give the batch's id."""
        requests: Any = [{"custom_id": i, "params": self._arguments(p)} for i, p in prompts.items()]
        with self._translated():
            try:
                return self._client.messages.batches.create(requests=requests).id
            except anthropic.APIStatusError as error:
                if error.status_code in (404, 405, 501) and "workspace" not in str(error).lower():
                    message = f"{self.name} does not take Message Batches. Leave out --batch."
                    raise EndpointError(message) from None
                raise

    def batches_since(self, earliest: float, size: int) -> list[str]:
        """The ids of the batches of `size` requests that were created after a time."""
        with self._translated(), suppress(anthropic.NotFoundError):
            newest_first = self._client.messages.batches.list(limit=100)
            return [
                batch.id
                for batch in takewhile(lambda b: b.created_at.timestamp() >= earliest, newest_first)
                if sum(count for _, count in batch.request_counts) == size
            ]
        return []

    def batch_results(self, id: str) -> BatchResults | None:
        """A batch's results: None until it has ended, and empty if it is no longer kept."""
        batches = self._client.messages.batches
        with self._translated(), suppress(anthropic.NotFoundError):
            batch = batches.retrieve(id)
            if batch.processing_status != "ended":
                return None
            if not batch.archived_at:
                return {each.custom_id: self._ending(each.result) for each in batches.results(id)}
        return {}

    def close(self) -> None:
        self._client.close()

    def _arguments(self, prompt: Prompt) -> Json:
        cached = {"type": "text", "text": prompt.system, "cache_control": {"type": "ephemeral"}}
        arguments: Json = {
            "model": self._settings.model,
            "max_tokens": prompt.max_tokens,
            "system": [cached],
            "messages": [redacted(message) for message in prompt.messages],
        }
        output: Json = {"effort": self._settings.effort} if self._settings.effort else {}
        if prompt.shape:
            schema = anthropic.transform_schema(prompt.shape)
            output["format"] = {"type": "json_schema", "schema": schema}
        if output:
            arguments["output_config"] = output
        if prompt.tools:
            arguments["tools"] = prompt.tools
            if not prompt.may_call_tools:
                arguments["tool_choice"] = {"type": "none"}
        return arguments

    def _ending(self, result: MessageBatchResult) -> tuple[Answer | Exception, Usage]:
        spent = Usage(requests=1)
        if result.type == "succeeded":
            _count(result.message, spent)
            return _answer(result.message), spent
        if result.type == "errored":
            error: Json = result.error.error.to_dict()
            code = (error.get("details") or {}).get("error_code")
            failure = Failure(None, error["type"], code, self._safe(error["message"]))
            return self._meaning(failure), spent
        if result.type == "canceled":
            message = "The batch was cancelled. Run again to submit what it left."
            return EndpointError(message, retryable=True), spent
        return TransientError("the batch expired"), spent

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except anthropic.APIStatusError as error:
            # An error in mid-stream comes with the 200 that opened the stream.
            status = None if error.status_code == 200 else error.status_code
            said = self._safe(error.api_message or error.message)
            failure = Failure(status, error.type, error.error_code, said, _retry_after(error))
            raise self._meaning(failure) from None
        except anthropic.APITimeoutError:
            advice = "Try again later, or raise timeout_seconds for a slow model."
            raise TransientError("it timed out", advice) from None
        except anthropic.APIConnectionError as error:
            reason = f"the connection failed: {self._safe(error.__cause__)}"
            raise TransientError(reason, _CHECK_URL) from None
        except (anthropic.AnthropicError, ValueError, LookupError, RuntimeError, AttributeError):
            reason = "its reply does not follow the Messages protocol"
            raise TransientError(reason, _CHECK_URL) from None

    def _meaning(self, failure: Failure) -> Exception:
        return failure.meaning(self.name, self._settings.model, self._key_variable)

    def _safe(self, said: object) -> str:
        """An endpoint's words, which may repeat the key, made fit for a message."""
        text = str(said).replace(self._credential, "[key]") if self._credential else str(said)
        return redact(" ".join(text.split()))[0][:_QUOTED_CHARACTERS]


def _answer(message: Any) -> Answer:
    content = [block.to_dict(exclude_none=True) for block in message.content]
    return Answer(content, message.stop_reason)


def _retry_after(error: anthropic.APIStatusError) -> float:
    with suppress(ValueError):
        return max(0.0, float(error.response.headers.get("retry-after", "")))
    return 0.0


def _count(message: Any, spent: Usage) -> None:
    def reported(name: str) -> int:
        return getattr(message.usage, name, None) or 0

    spent.input_tokens = reported("input_tokens")
    spent.cache_read_tokens = reported("cache_read_input_tokens")
    spent.cache_write_tokens = reported("cache_creation_input_tokens")
    spent.output_tokens = reported("output_tokens")


def _estimate_the_rest(message: Any, prompt: Prompt, spent: Usage) -> None:
    """Fill in the figures that the endpoint did not get to send."""
    if spent.tokens == spent.output_tokens:
        spent.input_tokens = prompt.likely_input
    if message.stop_reason is None or not spent.output_tokens:
        written = sum(len(getattr(block, "text", "")) for block in message.content or ())
        spent.output_tokens = min(prompt.max_tokens, likely_tokens(written))
