"""Gitignore patterns, matched against one file or folder at a time.

Most patterns are a plain name or `*.extension`, which are looked up in a dictionary. Only the rest
become regular expressions.
"""

import re
import unicodedata
import warnings
from collections.abc import Iterable
from typing import NamedTuple

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

# Each `**` multiplies the ways a deep path can fail to match.
MAX_DOUBLE_STARS = 3
MAX_PATTERN_LENGTH = 1024

_WILDCARD = re.compile(r"[*?\[\\]")
_REPEATED_DOUBLE_STAR = re.compile(r"(?<![^/])\*\*/(?=\*\*(?:/|$))")
# In pathspec's output: a star, and the text up to the next star of the same name.
_INNER_STAR = re.compile(r"\[\^/\]\*((?:\[\^/\]|[^/])*?)(?=\[\^/\]\*)")


class Rule(NamedTuple):
    position: int
    line: str
    negated: bool
    folders_only: bool
    # For a pattern with a folder in it, its text before any wildcard; otherwise None.
    anchor: str | None


class Patterns:
    """An ordered list of patterns, of which the last to match decides."""

    def __init__(self, lines: Iterable[str], *, fold_case: bool) -> None:
        self.rules: list[Rule] = []
        self.unusable: list[str] = []
        self._fold_case = fold_case
        self._names: dict[str, list[Rule]] = {}
        self._endings: dict[str, list[Rule]] = {}
        self._paths: dict[str, list[Rule]] = {}
        self._globs: list[tuple[Rule, re.Pattern[str]]] = []
        for line in lines:
            line = line if line.endswith("\\ ") else line.rstrip()
            if line and not line.startswith("#"):
                try:
                    self._add(line)
                except (ValueError, re.error):
                    self.unusable.append(line)

    def normalise(self, text: str) -> str:
        """The form in which patterns and paths are compared."""
        return unicodedata.normalize("NFC", text.lower()) if self._fold_case else text

    def last_match(self, path: str, *, is_folder: bool) -> Rule | None:
        """The deciding rule for this path itself, whatever the rules say of its parents."""
        path = self.normalise(path)
        name = path.rpartition("/")[2]
        found = [*self._names.get(name, ()), *self._paths.get(path, ())]
        dot = name.find(".")
        while dot >= 0:
            found += self._endings.get(name[dot:], ())
            dot = name.find(".", dot + 1)
        for rule, glob in self._globs:
            if glob.fullmatch(name if rule.anchor is None else path):
                found.append(rule)
        if not found:
            return None
        return max((rule for rule in found if is_folder or not rule.folders_only), default=None)

    def _add(self, line: str) -> None:
        body = self.normalise(line.removeprefix("!")).removesuffix("/")
        if not body or len(body) > MAX_PATTERN_LENGTH or body.count("**") > MAX_DOUBLE_STARS:
            raise ValueError(line)
        anchored = "/" in body
        body = _REPEATED_DOUBLE_STAR.sub("", body.removeprefix("/"))
        if body.endswith("/**"):
            body += "/*"
        if body in ("**", "**/*") or (body.startswith("**/") and body.count("/") == 1):
            body, anchored = body[3:].replace("**", "*") or "*", False
        anchor = _WILDCARD.split(body, maxsplit=1)[0] if anchored else None
        rule = Rule(len(self.rules), line, line.startswith("!"), line.endswith("/"), anchor)
        if not _WILDCARD.search(body):
            (self._paths if anchored else self._names).setdefault(body, []).append(rule)
        elif not anchored and body.startswith("*.") and not _WILDCARD.search(body, 1):
            self._endings.setdefault(body[1:], []).append(rule)
        else:
            self._globs.append((rule, _compile(body)))
        self.rules.append(rule)


def escape(path: str) -> str:
    """A pattern, on one line, that matches this path."""
    escaped = re.sub(r"[*?\[\\]| \Z", r"\\\g<0>", path)
    return "".join(character if character.isprintable() else "?" for character in escaped)


def _compile(body: str) -> re.Pattern[str]:
    expression, _ = GitIgnoreSpecPattern.pattern_to_regex(f"/{body}")
    if expression is None:
        raise ValueError(body)
    # The earliest place for the text after a star is always right if another star follows.
    # Committing to it stops `*a*a*a*a*b` from taking exponential time.
    expression = _INNER_STAR.sub(r"(?>[^/]*?\1)", expression)
    with warnings.catch_warnings(action="error", category=FutureWarning):
        try:
            return re.compile(expression, re.DOTALL)
        except FutureWarning as warning:  # Such as `[[:digit:]]`, which Python would misread.
            raise ValueError(body) from warning
