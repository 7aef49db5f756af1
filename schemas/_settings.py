"""The user's own settings for a model. A repository has no say in them."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveInt

_Seconds = Annotated[float, Field(gt=0, le=86_400)]
_Price = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class _Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Prices(_Settings):
    """The price of a million tokens, in any one currency. Cached input defaults to plain input."""

    input: _Price
    output: _Price
    cache_read: _Price | None = None
    cache_write: _Price | None = None


class ModelSettings(_Settings):
    model: Annotated[str, Field(min_length=1)] = "claude-sonnet-5-6"
    base_url: Annotated[str, Field(pattern=r"^(?i:https?)://[^\s/]\S*$")] | None = None
    effort: Literal["low", "medium", "high", "xhigh", "max"] | None = None
    """How much the model thinks. None leaves it to the model, since some take no effort."""
    request_tokens: Annotated[int, Field(ge=2000)] | None = None
    """The most that one request and its reply may hold, for a model with a small context."""
    requests_per_minute: PositiveInt = 240
    tokens_per_minute: PositiveInt = 2_000_000
    timeout_seconds: _Seconds = 300
    """How long the endpoint may stay silent."""
    attempts: PositiveInt = 6
    retry_seconds: _Seconds = 0.5
    """The wait before a second attempt. It doubles with each further one."""
    prices: dict[str, Prices] = {}
    """By model."""
