"""Where the remote store is: from a flag, the environment or the user's settings, and no other."""

import os
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from ...analysis._text import decode_text
from ...schemas._errors import InsightError
from ...storage._home import insight_home

VARIABLE = "INSIGHT_STORE"

_SCHEME = re.compile(r"([a-zA-Z][a-zA-Z0-9+.-]*)://")
_FOLDER_SCHEMES = re.compile(r"(?i)\A(?:file|local)://")
_USER = re.compile(r"(?s)(?<=://)(.*)@")
_QUERY = re.compile(r"(?s)\?(.*)")


def chosen_store(given: str | None) -> str | None:
    """The checked URL of the store to use. Giving an empty one turns the store off."""
    if given is not None:
        return check_store(given) if given else None
    url, source = os.environ.get(VARIABLE, "").strip(), VARIABLE
    if not url:
        url, source = _in_settings()
    if url and is_folder(url) and not _folder(url).is_absolute():
        raise InsightError(f"{source} is a relative path. Give the folder's whole path, or a URL.")
    return check_store(url) if url else None


def check_store(url: str) -> str:
    """The URL, or a folder's whole path. Raises InsightError if it is neither. Nothing connects."""
    url = url.strip()
    if not (url and url.isprintable()):
        raise InsightError("The store's URL is empty or has stray characters. Correct it.")
    if re.match(r"[\w+.-]+::|[^/]+://.*::[\w+.-]+(::|://)", url):
        raise InsightError("The store's URL cannot be a chain with `::`. Give a single URL.")
    if is_folder(url):
        if re.match(r"[^/]*:.*@", url):
            raise InsightError("The store's URL lacks its `scheme://`. Correct it.")
        folder = _folder(url).absolute()
        if os.path.lexists(folder) and not os.path.isdir(folder):  # noqa: PTH112 - never raises
            raise InsightError(f"The store {folder} is not a folder. Give a folder or a URL.")
        return str(folder)
    try:
        _ = urlsplit(url).port
    except ValueError:
        raise InsightError(
            f"The store {shown(url)} has no valid host and port. "
            "If its password holds /, ?, # or [, write them as %2F, %3F, %23 and %5B."
        ) from None
    scheme, _, rest = url.partition("://")
    _check_scheme(scheme.lower())
    return f"{scheme.lower()}://{rest}"


def is_folder(url: str) -> bool:
    return not _SCHEME.match(url) or bool(_FOLDER_SCHEMES.match(url))


def shown(url: str) -> str:
    """The URL without its user, password and query, any of which may be a secret."""
    return url if is_folder(url) else _QUERY.sub("", _USER.sub("", url)).rstrip("/")


def without_secrets(text: str, url: str) -> str:
    """A library's message, without the parts of the URL that `shown` leaves out."""
    found = [] if is_folder(url) else [*_USER.findall(url), *_QUERY.findall(url)]
    parts = {part for each in found for part in re.split(r"[:&@/]", each)}
    parts |= {part.partition("=")[2] for part in parts}
    secrets = {form for each in (*found, *parts) for form in (each, unquote(each)) if form}
    for secret in sorted(secrets, key=len, reverse=True):
        text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", "***", text)
    return text


def _folder(url: str) -> Path:
    return Path(os.path.expanduser(_FOLDER_SCHEMES.sub("", url)))  # noqa: PTH111 - never raises


def _check_scheme(scheme: str) -> None:
    import fsspec

    try:
        fsspec.get_filesystem_class(scheme)
    except ValueError:
        raise InsightError(
            f"{scheme}:// is no kind of store that fsspec knows. "
            "Give a folder, or a URL such as s3://bucket/insight."
        ) from None
    except ImportError as error:
        raise InsightError(
            f"A store at {scheme}:// needs a package that is not installed: {error}"
        ) from None


def _in_settings() -> tuple[str, str]:
    path = insight_home() / "settings.toml"
    try:
        text = decode_text(path.read_bytes())
    except OSError:
        text = ""
    # The other settings are a model's, and a mistake in them must not stop a build with none.
    if "store" not in text:
        return "", ""
    import tomllib

    try:
        url = tomllib.loads(text).get("store", "")
    except tomllib.TOMLDecodeError as error:
        raise InsightError(f"Cannot read {path}: {error}. Correct or remove it.") from None
    if not isinstance(url, str):
        raise InsightError(f"store in {path} is not valid: it must be a string. Correct it.")
    return url.strip(), f"store in {path}"
