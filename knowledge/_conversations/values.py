"""The values that conversations store and hand out. In JSON their keys are in camel case."""

import unicodedata
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from ...analysis._secrets import redact
from ...schemas._json import Json

Policy = Literal["minimal", "summary", "full", "scoped"]
Count = Annotated[int, Meta(ge=0)]


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def folded(text: str) -> str:
    """Normalise case and accents, to compare what users type."""
    return unicodedata.normalize("NFC", text.casefold())


def redacted(value: object) -> Any:
    """Convert to plain JSON with secret values replaced, text by text, before any quoting."""
    if isinstance(value, Struct):
        value = msgspec.to_builtins(value)
    if isinstance(value, str):
        return redact(value.encode(errors="replace").decode())[0]
    if isinstance(value, dict):
        return {key: redacted(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [redacted(each) for each in value]
    return value


class _Value(Struct, frozen=True, rename="camel"):
    pass


class Conversation(_Value, frozen=True, kw_only=True):
    """What `meta.json` holds."""

    id: str
    parent_id: str | None
    children: list[str] = []
    refs: list[str] = []
    label: str
    index: Count
    """Its place among its siblings."""
    scope: str | None = None
    status: Literal["active", "archived"] = "active"
    depth: Count
    turn_count: Count = 0
    metadata: Json = {}
    tags: list[str] = []
    created_at: str
    updated_at: str
    last_active_at: str


class Record(_Value, frozen=True, omit_defaults=True):
    role: Literal["user", "assistant", "system"]
    content: str
    timestamp: str
    metadata: Json | None = None


class Context(_Value, frozen=True):
    core: Json
    memories: list[str]
    """The inherited summaries."""
    current_memory: str
    scope: str


class Bootstrap(_Value, frozen=True):
    context: Context
    conversation: Conversation


class TurnResult(_Value, frozen=True):
    record_appended: bool
    memory_updated: bool
    core_updated: bool
    """Whether the model's updates were passed to `bubbles`, which may drop or hold them."""


class Field(_Value, frozen=True):
    """One top-level field of the profile. A `default` of None means that it starts absent."""

    type: Literal["string", "number", "boolean", "array", "object"]
    default: Any = None
    bubbleable: bool = False
    require_confirm: bool = False
    description: str = ""
    """What the model is told belongs in it."""


class Change(_Value, frozen=True):
    path: str
    old_value: Any
    new_value: Any


class UpdateProposal(_Value, frozen=True):
    id: str
    path: str
    old_value: Any
    new_value: Any
    reason: str


class SplitProposal(_Value, frozen=True):
    id: str
    parent_id: str
    suggested_label: str
    reason: str
    suggested_scope: str | None = None


class SplitCheck(_Value, frozen=True):
    can_split: bool
    reason: str | None = None


class StepError(_Value, frozen=True):
    source: str
    error: Exception


class Skill(_Value, frozen=True):
    name: str
    description: str
    keywords: tuple[str, ...]
    guidance_prompt: str
    handler: Callable[[str], str]
    """From the user's message to material for the model."""
