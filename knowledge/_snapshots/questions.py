"""Makes a lens, which is a question and the files that it is about, from what a user gives."""

import posixpath
import re
from collections.abc import Collection, Iterable

from .claims import Lens
from .errors import SnapshotError
from .identity import sha256

MAX_QUESTION = 4000
_SLUG_LENGTH = 40


def make_lens(lens_id: str, version: str, question: str, depends_on: Iterable[str]) -> Lens:
    question = " ".join(question.split())
    for name, text in (("question", question), ("lens id", lens_id), ("lens version", version)):
        if not (text.strip() and len(text) <= MAX_QUESTION and _is_text(text)):
            raise SnapshotError(
                "invalid-lens",
                f"The {name} is empty, too long or not text.",
                f"Give one of at most {MAX_QUESTION:,} characters.",
            )
    return Lens(
        lens_id=lens_id,
        version=version,
        question=question,
        question_fingerprint=_fingerprint(question),
        depends_on=sorted({posixpath.normpath(each) for each in depends_on if each.strip()}),
    )


def lens_for(reader: str, question: str, version: str, depends_on: Iterable[str]) -> Lens:
    """Make a lens whose id comes from its question, so that asking again finds it."""
    slug = "-".join(re.findall("[a-z0-9]+", question.lower()))[:_SLUG_LENGTH].strip("-")
    lens = make_lens(reader, version, question, depends_on)
    lens.lens_id = "-".join(filter(None, (reader, slug, lens.question_fingerprint[:6])))
    return lens


def files_in_scope(lens: Lens, paths: Collection[str]) -> set[str]:
    """The files that a lens is about."""
    return {path for name in lens.depends_on or ["."] for path in _inside(name, paths)}


def check_scope(lens: Lens, paths: Collection[str]) -> None:
    for name in lens.depends_on:
        if not _inside(name, paths):
            raise SnapshotError(
                "invalid-path",
                f"{name!r} is no file or folder that is analysed.",
                "Give a path from the project's root that is not ignored.",
            )


def _inside(name: str, paths: Collection[str]) -> list[str]:
    return [path for path in paths if name in (".", path) or path.startswith(f"{name}/")]


def _fingerprint(question: str) -> str:
    return sha256(question.casefold().encode())


def _is_text(text: str) -> bool:
    return text.encode(errors="replace").decode() == text
