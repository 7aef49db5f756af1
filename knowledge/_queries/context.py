"""What one question has to hand: the index, and the files as they are now."""

import hashlib
from collections.abc import Callable, Iterator
from typing import TypeVar

import msgspec

from ..._system.files import read_source
from ...schemas._errors import InsightError
from .._answers.answers import Answer
from .._answers.parts import Symbol
from .._index.reader import Reader
from .._index.rows import Node
from .._project import Project

A = TypeVar("A", bound=Answer)
S = TypeVar("S", bound=Symbol)

DEFAULT_LIMIT = 25
CHARACTERS_PER_TOKEN = 3.5
MAX_DEFAULT_TOKENS = 4000
MAX_SUMMARY_CHARACTERS = 200
MAX_NAME_CHARACTERS = 200

_GRAPH_ALONE = (
    "This answer comes from the graph file alone. "
    "Lines, callbacks, overrides and possible callers need `insight build`."
)


class Context:
    def __init__(self, project: Project, index: Reader) -> None:
        self.project = project
        self.index = index
        self.notices: list[str] = []
        self._unchanged: dict[str, bytes | None] = {}
        self._lines: dict[str, list[str]] = {}

    def has_changed(self, path: str) -> bool:
        return bool(self.index.digest(path)) and self._bytes(path) is None

    def lines(self, path: str) -> list[str]:
        """A file's lines without their secrets, or none unless it is what was analysed."""
        from ...analysis._secrets import redact_file

        if path not in self._lines:
            text = self.text(path)
            self._lines[path] = redact_file(text, path)[0].split("\n") if text else []
        return self._lines[path]

    def text(self, path: str) -> str:
        """Like `lines`, but with its secrets, so it is for looking into and never for showing."""
        from ...analysis._secrets import is_secret_file
        from ...analysis._text import decode_text

        return "" if is_secret_file(path) else decode_text(self._bytes(path) or b"")

    def bounded(self, make: Callable[[int], A], limit: int | None, usual: int = DEFAULT_LIMIT) -> A:
        """The answer with `limit` entries to a list, or else with as many as fit the usual size."""
        if limit is not None:
            return self.finished(make(require_positive("limit", limit)))
        while True:
            answer = self.finished(make(usual))
            if usual == 1 or tokens_in(answer) <= MAX_DEFAULT_TOKENS:
                return answer
            usual = usual * 4 // 5

    def finished(self, answer: A) -> A:
        """Add to an answer the files in it that have changed, and its notices."""
        paths = set(_paths_in(answer))
        answer.stale_files = sorted(path for path in paths if self.has_changed(path))
        origin = self.index.origin
        answer.notices += self.notices
        if not (origin.analysis or self.index.is_wiki):
            answer.notices.append(_GRAPH_ALONE)
        if origin.dropped:
            answer.notices.append(
                f"Invalid entries of the graph were left out ({origin.dropped}). "
                "`insight validate` lists them."
            )
        if origin.branch and origin.branch != self.project.checkout.branch:
            answer.notices.append(f"The graph was built on the branch {origin.branch}.")
        return answer

    def _bytes(self, path: str) -> bytes | None:
        if path not in self._unchanged:
            self._unchanged[path] = None
            # A graph from elsewhere could name anything. Git's own files are never source.
            if (digest := self.index.digest(path)) and ".git" not in path.lower().split("/"):
                try:
                    data = read_source(self.project.root, path)
                except OSError:
                    return None
                if hashlib.sha256(data).hexdigest() == digest:
                    self._unchanged[path] = data
        return self._unchanged[path]


def symbol(node: Node, shape: type[S] = Symbol, *, brief: bool = False, **more: object) -> S:
    """A node as it is shown. A `brief` one has no summary."""
    return shape(
        id=node.id,
        type=node.type,
        name=clipped(node.qualified, MAX_NAME_CHARACTERS),
        file_path=node.path or None,
        line_range=(node.first, node.last) if node.first else None,
        summary="" if brief else clipped(node.summary, MAX_SUMMARY_CHARACTERS),
        **more,
    )


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1].rstrip()}…"


def writable(text: str) -> str:
    """Replace an argument's bytes that are not UTF-8, which SQLite and JSON refuse."""
    return text.encode(errors="replace").decode()


def tokens_in(answer: Answer) -> float:
    """An estimate for indented JSON, the longer of an answer's two forms."""
    return len(msgspec.json.format(msgspec.json.encode(answer))) / CHARACTERS_PER_TOKEN


def require_positive(name: str, number: int) -> int:
    if number < 1:
        raise InsightError(f"The {name} must be at least 1, not {number}.")
    return number


def _paths_in(value: object) -> Iterator[str]:
    if isinstance(value, msgspec.Struct):
        if path := getattr(value, "file_path", None):
            yield path
        value = msgspec.structs.astuple(value)
    if isinstance(value, list | tuple):
        for each in value:
            yield from _paths_in(each)
