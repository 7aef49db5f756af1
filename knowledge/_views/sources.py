"""A file's text for the browser, or the reason that it may not have it."""

import errno
import posixpath
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path, PureWindowsPath

from ..._system.files import read_source
from ...analysis._inventory.categories import classify
from ...analysis._languages import language_named, package_for
from ...analysis._secrets import is_secret_file, redact_file
from ...analysis._text import decode_text
from ...schemas._errors import InsightError
from ...schemas._json import Json

MAX_SOURCE_BYTES = 1024 * 1024


class RefusedSourceError(InsightError):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


def source_of(root: Path, path: str, is_in_graph: Callable[[str], bool]) -> Json:
    """Read a file for the browser. Secret values are replaced, and lines keep their numbers."""
    anywhere = PureWindowsPath(path)
    if not path or "\0" in path or anywhere.root or ".." in anywhere.parts:
        raise RefusedSourceError(HTTPStatus.BAD_REQUEST, "Give a path inside the project.")
    path = posixpath.normpath(path)
    if not is_in_graph(path):
        raise RefusedSourceError(HTTPStatus.NOT_FOUND, f"{path} is not in the graph.")
    # A graph from elsewhere could name anything.
    if is_secret_file(path) or ".git" in path.lower().split("/"):
        raise RefusedSourceError(HTTPStatus.NOT_FOUND, f"{path} may hold secrets, so is not shown.")
    too_large = RefusedSourceError(HTTPStatus(413), f"{path} is over 1 MiB, so is not shown.")
    try:
        data = read_source(root, path)
    except OSError as error:
        if error.errno == errno.EFBIG:
            raise too_large from None
        message = f"{path} is not a readable file in the project."
        raise RefusedSourceError(HTTPStatus.NOT_FOUND, message) from None
    if len(data) > MAX_SOURCE_BYTES:
        raise too_large
    language = classify(path).language
    package = package_for(language)
    encoding = language_named(package).declared_encoding(data) if package else "utf-8"
    text = decode_text(data, encoding)
    if "\0" in text:
        raise RefusedSourceError(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, f"{path} is not text.")
    return {
        "path": path,
        "language": language,
        "content": redact_file(text, path)[0],
        "sizeBytes": len(data),
        "lineCount": text.count("\n") + 1 if text else 0,
    }
