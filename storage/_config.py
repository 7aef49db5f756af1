"""A project's `config.json`: the few options that a build remembers."""

import json
import re
from dataclasses import dataclass

from ..schemas._errors import InsightError
from ..schemas._json import Json
from ._atomic import write_atomic
from ._output import OutputFolder

DEFAULT_LANGUAGE = "en"

# The language reaches prompts and the file is untrusted, so only these shapes pass.
_CODE = re.compile(r"([a-z]{2,3})(?:-([a-z]{4}))?(?:-([a-z]{2}|[0-9]{3}))?")
_NAME = re.compile(r"[^\W\d_]{2,20}")
_CODES_BY_NAME = {
    "arabic": "ar", "bengali": "bn", "brazilian portuguese": "pt-BR", "bulgarian": "bg",
    "catalan": "ca", "chinese": "zh", "croatian": "hr", "czech": "cs", "danish": "da",
    "dutch": "nl", "english": "en", "farsi": "fa", "finnish": "fi", "french": "fr",
    "german": "de", "greek": "el", "hebrew": "he", "hindi": "hi", "hungarian": "hu",
    "indonesian": "id", "italian": "it", "japanese": "ja", "korean": "ko", "malay": "ms",
    "mandarin": "zh", "norwegian": "no", "persian": "fa", "polish": "pl", "portuguese": "pt",
    "romanian": "ro", "russian": "ru", "serbian": "sr", "simplified chinese": "zh",
    "slovak": "sk", "spanish": "es", "swahili": "sw", "swedish": "sv", "tamil": "ta",
    "thai": "th", "traditional chinese": "zh-TW", "turkish": "tr", "ukrainian": "uk",
    "urdu": "ur", "vietnamese": "vi",
}  # fmt: skip


@dataclass(frozen=True)
class ProjectConfig:
    auto_update: bool = False
    output_language: str = DEFAULT_LANGUAGE


def read_config(output: OutputFolder) -> ProjectConfig:
    """The stored options, with the default for any that is absent or unusable."""
    return _interpret(_load(output) or {})


def config_is_damaged(output: OutputFolder) -> bool:
    return _load(output) is None


def update_config(
    output: OutputFolder, *, auto_update: bool | None = None, output_language: str | None = None
) -> ProjectConfig:
    """Store the options that are given, keep every other key, and return the result."""
    changes: Json = {}
    if auto_update is not None:
        changes["autoUpdate"] = auto_update
    if output_language is not None:
        changes["outputLanguage"] = language_code(output_language)
        if changes["outputLanguage"] is None:
            raise InsightError(
                f"{output_language!r} is not a language. "
                "Give a code such as en or zh-TW, or a name such as Japanese."
            )
    stored = _load(output) or {}
    if any(stored.get(key) != value for key, value in changes.items()):
        stored = {"autoUpdate": False} | stored | changes
        output.prepare()
        write_atomic(output.config, f"{json.dumps(stored, indent=2)}\n".encode())
    return _interpret(stored)


def _load(output: OutputFolder) -> Json | None:
    try:
        stored = json.loads(output.read(output.config) or b"{}")
    except (ValueError, RecursionError):
        return None
    return stored if isinstance(stored, dict) else None


def _interpret(stored: Json) -> ProjectConfig:
    language = stored.get("outputLanguage")
    code = language_code(language) if isinstance(language, str) else None
    return ProjectConfig(stored.get("autoUpdate") is True, code or DEFAULT_LANGUAGE)


def language_code(language: str) -> str | None:
    """The usual spelling of a code, the code of a known name, or an unknown one-word name."""
    text = language.strip().lower().replace("_", "-")
    if text in _CODES_BY_NAME:
        return _CODES_BY_NAME[text]
    if match := _CODE.fullmatch(text):
        base, script, region = match.groups("")
        return "-".join(filter(None, (base, script.title(), region.upper())))
    return text if _NAME.fullmatch(text) else None
