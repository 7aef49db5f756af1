"""Reads the model's settings: a flag, then the environment, then the file in `INSIGHT_HOME`."""

import os
import tomllib
from typing import NamedTuple

from pydantic import ValidationError

from ..analysis._text import decode_text
from ..schemas._errors import InsightError
from ..schemas._settings import ModelSettings
from ..storage._home import insight_home

_VARIABLES = {
    name: "ANTHROPIC_BASE_URL" if name == "base_url" else f"INSIGHT_{name.upper()}"
    for name in ModelSettings.model_fields
    if name != "prices"
}


class Credentials(NamedTuple):
    key: str | None
    token: str | None
    workspace: str | None
    """Needed with a key that can act on several workspaces."""


def load_settings(model: str | None = None) -> ModelSettings:
    path = insight_home() / "settings.toml"
    try:
        stored = tomllib.loads(decode_text(path.read_bytes()))
    except FileNotFoundError:
        stored = {}
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise InsightError(f"Cannot read {path}: {error}. Correct or remove it.") from None
    stored.pop("store", None)  # It is no setting of the model.
    exported = {name: value for name, each in _VARIABLES.items() if (value := os.getenv(each))}
    try:
        return ModelSettings.model_validate(stored | exported | ({"model": model} if model else {}))
    except ValidationError as error:
        problem = error.errors()[0]
        name = ".".join(map(str, problem["loc"]))
        where = _VARIABLES[name] if name in exported else f"{name} in {path}"
        raise InsightError(f"{where} is not valid: {problem['msg']}. Correct it.") from None


def credentials(settings: ModelSettings) -> Credentials:
    """What the environment gives. Raises InsightError if no request could be made."""
    names = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_WORKSPACE_ID")
    found = Credentials(*map(_header_value, names))
    if not (found.key or found.token or settings.base_url):
        raise InsightError(
            "There is no API key. Set ANTHROPIC_API_KEY, "
            "or ANTHROPIC_BASE_URL for a server of your own."
        )
    return found


def _header_value(variable: str) -> str | None:
    value = os.getenv(variable, "").strip()
    if not (value.isascii() and value.isprintable()):
        raise InsightError(f"{variable} has stray characters. Set it again.")
    return value or None
