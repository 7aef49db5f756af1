"""Narrows a search to a path, a kind of node or a language."""

import posixpath
from collections.abc import Iterable
from fnmatch import fnmatchcase

from ...analysis._inventory import classify
from ...schemas._errors import InsightError
from .._index.rows import Node
from .context import MAX_NAME_CHARACTERS, Context, clipped, writable


class Filter:
    """Raises InsightError for a value that nothing in the project has, as it may be a typo."""

    def __init__(
        self,
        context: Context,
        path: str | None = None,
        kind: str | None = None,
        language: str | None = None,
    ) -> None:
        self._index = index = context.index
        self._paths: set[str] | None = None
        self.kind = kind and _known("kind", kind, index.types)
        if path:
            self._paths = {each for each in index.purposes if _is_under(each, path)}
            if not self._paths:
                raise InsightError(f'No file of the graph fits "{_shown(path)}".')
        if language:
            languages = {each: classify(each).language for each in index.purposes}
            language = _known("language", language, languages.values())
            self._paths = {p for p in languages if languages[p] == language and self.admits_file(p)}

    def admits_file(self, path: str) -> bool:
        return self._paths is None or path in self._paths

    def admits(self, node: Node) -> bool:
        return self.admits_file(node.path) and (not self.kind or node.type == self.kind)

    def keys(self) -> set[int] | None:
        """Those of the nodes that it admits, or None for all."""
        if self.kind:
            return {node.key for node in self._index.of_type(self.kind) if self.admits(node)}
        if self._paths is None:
            return None
        return {key for key, path in self._index.node_paths.items() if path in self._paths}


def _is_under(path: str, pattern: str) -> bool:
    """Whether the pattern fits the file or a folder above it, starting from any folder."""
    pattern = posixpath.normpath(pattern.replace("\\", "/")).strip("/").replace("**/", "*")
    whole = f"/{path}/".lower()
    pattern = pattern.lower()
    return pattern == "." or f"/{pattern}/" in whole or fnmatchcase(whole, f"*/{pattern}/*")


def _known(what: str, given: str, present: Iterable[str]) -> str:
    if given.lower() not in (choices := sorted(set(present))):
        raise InsightError(
            f'Nothing in the graph has the {what} "{_shown(given)}". '
            f"Give one of: {', '.join(choices)}."
        )
    return given.lower()


def _shown(text: str) -> str:
    return clipped(writable(text), MAX_NAME_CHARACTERS)
