"""Reads one file into everything that depends on that file alone."""

import hashlib
from pathlib import Path

import msgspec
from msgspec import Struct

from .._system.files import read_source
from ..storage._store import sealed
from ._describe.nodes import describe_file
from ._fingerprints import make_fingerprint
from ._frameworks import rule_book
from ._inventory import InventoryFile
from ._languages import language_named, package_for
from ._linker.project import Surface
from ._secrets import redact_file
from ._terms.texts import MAX_TEXT_BYTES, pack_text
from ._text import decode_text

MAX_PARSED_BYTES = 4 * 1024 * 1024
# People do not write lines this long on average. One long string among normal lines is fine.
MINIFIED_LINE_LENGTH = 500
MINIFIED_MIN_BYTES = 5000


class Extract(Struct, array_like=True, gc=False):
    """All that follows from one file's bytes, encoded and sealed for the store.

    `digest` is of the bytes that were read, which differ from the inventory's if the file was
    edited in between. A file that no language reads has no `Surface`, and empty facts.
    """

    digest: str
    surface: bytes | None
    facts: memoryview
    nodes: memoryview
    fingerprint: bytes
    problems: bytes | None
    terms: tuple[int, bytes] | None
    """From `pack_text`, unless the file's text is not worth searching."""


def extract_file(root: Path, file: InventoryFile, failure: str = "") -> Extract:
    """Read, parse, describe and fingerprint one file.

    This never raises: a bad file keeps its node, and says what went wrong. A `failure` is a reason,
    known beforehand, not to parse the file.
    """
    try:
        data = read_source(root, file.path)
    except OSError as error:
        data, failure = b"", f"could not be read ({error.strerror})"
    try:
        return _extract(file, data, failure)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}".encode(errors="replace").decode()
        return _extract(file, data, f"Insight failed on this file ({cause})")


def _extract(file: InventoryFile, data: bytes, failure: str) -> Extract:
    problems: list[str] = []
    package = package_for(file.language)
    text, facts = _decoded(data, None if failure else package, problems), None
    if package and not (failure := failure or _reason_not_to_parse(file, data, text)):
        facts = language_named(package).extract(text, file.path)
        rule_book(package).supply(facts, text, file.path)
    problems += facts.problems if facts else []
    if failure:
        problems.append(f"{failure}; it has a node but no symbols")
    digest = hashlib.sha256(data).hexdigest()
    # Much of a format's meaning is in values that no outline holds, so any edit may matter.
    outline = None if package == "formats" else facts
    return Extract(
        digest,
        _stored(Surface.of(package, facts)) if package and facts else None,
        memoryview(_stored(facts) if facts else sealed(b"")),
        memoryview(_stored(describe_file(file, text, facts))),
        sealed(msgspec.json.encode(make_fingerprint(file.path, digest, text, outline))),
        _stored(problems) if problems else None,
        _terms(file.path, text) if len(data) <= MAX_TEXT_BYTES else None,
    )


def _terms(path: str, text: str) -> tuple[int, bytes] | None:
    return None if path.endswith(".svg") else pack_text(f"{path}\n{redact_file(text, path)[0]}")


def _stored(value: object) -> bytes:
    return sealed(msgspec.msgpack.encode(value))


def _decoded(data: bytes, package: str | None, problems: list[str]) -> str:
    encoding = language_named(package).declared_encoding(data) if package else "utf-8"
    text = decode_text(data, encoding)
    if "\ufffd" in text and "\ufffd".encode() not in data:
        problems.append(f"not valid {encoding.upper()}; undecodable bytes were replaced")
    return text


def _reason_not_to_parse(file: InventoryFile, data: bytes, text: str) -> str:
    if len(data) > MAX_PARSED_BYTES:
        return f"larger than {MAX_PARSED_BYTES >> 20} MiB"
    dense = len(text) > max(MINIFIED_MIN_BYTES, MINIFIED_LINE_LENGTH * (text.count("\n") + 1))
    return "minified" if dense and file.language == "javascript" else ""
