"""What is sent to a model, how untrusted text is quoted in it, and how large it is."""

import json
import string
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from pydantic import BaseModel

from ..analysis._secrets import redact
from ..schemas._json import Json
from ..storage._digests import digest_of

# Current Claude models count about 30% more tokens in a text than earlier ones did.
BYTES_PER_TOKEN = 2.5
# Roles, delimiters and whatever else an endpoint wraps a request in.
_FRAMING_TOKENS = 250
_MERGING_BYTES = (string.ascii_lowercase + " ").encode()


@dataclass(frozen=True)
class Prompt:
    """One request to a model.

    `system` is Insight's own text, and is cached by the endpoint. Messages are redacted.
    """

    system: str
    messages: Sequence[Json]
    max_tokens: int
    expected_tokens: int = 0
    """The likely length of the thinking and the reply, for estimates."""
    shape: type[BaseModel] | None = None
    tools: Sequence[Json] = ()
    may_call_tools: bool = True

    @property
    def text(self) -> str:
        """The messages, as a person would read them."""
        return "\n".join(map(_content_text, self.messages))

    @property
    def likely_input(self) -> int:
        return likely_tokens(len(self._input())) + _FRAMING_TOKENS

    @property
    def ceiling(self) -> int:
        """The most that this request can be expected to cost, reply included."""
        return most_tokens(self._input()) + _FRAMING_TOKENS + self.max_tokens

    def _input(self) -> bytes:
        tools = json.dumps(self.tools) if self.tools else ""
        return "".join((self.system, _schema_text(self.shape), tools, self.text)).encode()


def user_message(parts: Sequence[str]) -> Json:
    return {"role": "user", "content": [{"type": "text", "text": part} for part in parts]}


def quote(text: str) -> str:
    """Untrusted text between tags that it cannot close, since their name depends on all of it."""
    text = redact(text)[0]
    tag = f"data-{digest_of(text)[:12]}"
    return f"<{tag}>\n{text}\n</{tag}>\n"


def redacted(message: Json) -> Json:
    """A message or block without secret values. The model's own blocks may be signed, and stay."""
    if message.get("role") == "assistant":
        return message
    clean = dict(message)
    for key in ("text", "content"):
        if isinstance(value := message.get(key), str):
            clean[key] = redact(value)[0]
        elif isinstance(value, list):
            clean[key] = [redacted(block) for block in value]
    return clean


def likely_tokens(size: int) -> int:
    """The usual number of tokens in this many bytes of source."""
    return round(size / BYTES_PER_TOKEN)


def most_tokens(data: bytes) -> int:
    """A token for every byte, except that lower-case letters and spaces merge at least in pairs."""
    others = len(data.translate(None, _MERGING_BYTES))
    return others + (len(data) - others + 1) // 2


def _content_text(message: Json) -> str:
    content = message["content"]
    if isinstance(content, str):
        return content
    return "\n".join(block.get("text") or json.dumps(block) for block in content)


@cache
def _schema_text(shape: type[BaseModel] | None) -> str:
    return json.dumps(shape.model_json_schema(), separators=(",", ":")) if shape else ""
