"""Imports of every file that fits a pattern, as Vite and webpack allow."""

import re
from collections.abc import Callable, Collection
from typing import NamedTuple

from msgspec import json

GLOB = "\0glob"

_PART = re.compile(r"\*\*/?|\{[^{}]*\}|\[\w[\w-]*\]|.", re.DOTALL)
_MEANINGS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_FIXED = re.compile(r"[^*?{\[]*/")
# More repetition than this could take very long to fail.
_MAX_REPEATS = 4
_NESTED_REPEAT = re.compile(r"\)[*+{]")


class Glob(NamedTuple):
    """A pattern that starts with `!` leaves files out. `test` is an expression for `./rest`."""

    patterns: list[str]
    test: str = ""

    @property
    def specifier(self) -> str:
        return GLOB + json.encode(self).decode()

    @staticmethod
    def of(specifier: str) -> "Glob":
        return json.decode(specifier.removeprefix(GLOB), type=Glob)

    def files(self, paths: Collection[str], folder_named: Callable[[str], str | None]) -> list[str]:
        found: set[str] = set()
        left_out: set[str] = set()
        for pattern in self.patterns:
            written = pattern.removeprefix("!")
            start = fixed[0] if (fixed := _FIXED.match(written)) else ""
            folder = folder_named(start) if start else ""
            rest, test = _compiled(_as_expression(written[len(start) :])), _compiled(self.test)
            if folder is None or rest is None or test is None:
                continue
            prefix = folder and f"{folder}/"
            (found if written == pattern else left_out).update(
                path
                for path in paths
                if path.startswith(prefix)
                and rest.fullmatch(path, len(prefix))
                and test.search(f"./{path[len(prefix) :]}")
            )
        return sorted(found - left_out)


def _as_expression(pattern: str) -> str:
    def part(found: re.Match[str]) -> str:
        if found[0].startswith("{") and len(found[0]) > 1:
            return f"(?:{'|'.join(map(re.escape, found[0][1:-1].split(',')))})"
        return _MEANINGS.get(found[0]) or (found[0] if len(found[0]) > 1 else re.escape(found[0]))

    return _PART.sub(part, pattern)


def _compiled(expression: str) -> re.Pattern[str] | None:
    if sum(map(expression.count, "*+{")) > _MAX_REPEATS or _NESTED_REPEAT.search(expression):
        return None
    try:
        return re.compile(expression)
    except re.error:
        return None
