"""Finds where a phrase or an error message is written, even as a format string."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, compress, count, pairwise
from typing import NamedTuple

from ...analysis._terms.texts import tokens_by_line, tokens_in
from ...analysis._terms.words import spaced_pairs
from .._index.terms import STOP_WORDS

_MIN_WORDS, _LONG_QUOTATION = 3, 12
_MOST = 0.7
# One identifier or dotted name, which is worth less where it is used than where it is declared.
_CODE = re.compile(r"(?=.*?(?:\w[_.:/-]+\w|[a-z][A-Z]|[A-Z]\d))\S+")
_AS_CODE = 0.2
_HOLE = b"_hole_"
# What a program fills in: `%s`, `%(name)d`, `{0}`, `${name}`, `{{ name }}`, `\(name)`, `$name`,
# and `" + name + "`. Each choice starts with a literal, which lets `re` skip to the next one.
_BRACES = r"\{(?! )[^{}\n]{0,80}\}"
_JOINED = r" ?[+.] ?[\w$.>()\[\]-]{1,80} ?[+.] ?[\"']"
_PLACEHOLDER = re.compile(
    r"%(?:\(\w+\))?[-+#\d.$]*+l*[a-zA-Z]\b|\{\{[^{}\n]{0,80}\}\}"
    rf"|%{_BRACES}|\${_BRACES}|#{_BRACES}|{_BRACES}"
    r"|\\\([^()\n]{0,80}\)|\$[\w>-]+"
    rf"|\"{_JOINED}|'{_JOINED}"
)
# An escape, or the prefix of a string that goes on from the line above.
_NO_WORD = re.compile(r"\\[nt]|\n[ \t]*+[fr](?=[\"'])")
_MAX_FILLED_WORDS = 8
_MAX_STARTS = 4
_STOP_TOKENS = frozenset(word.encode() for word in STOP_WORDS)


class Run(NamedTuple):
    """Words that follow each other both in a file and in the text."""

    first: int
    """Its position among the file's words."""
    words: list[bytes]
    span: int
    """How many of the text's words it accounts for, with those that placeholders stand for."""

    @property
    def length(self) -> int:
        return len(self.words)

    @property
    def telling(self) -> int:
        return len(set(self.words) - _STOP_TOKENS)


class Phrases:
    """A text, ready to be looked for in files.

    Nearly all of a question must be found, but of a report any long enough part will do.
    """

    def __init__(self, text: str, *, is_report: bool) -> None:
        self._text, self._is_report = text, is_report
        self._words = tokens_in(_plain(text))
        self._starts: dict[tuple[bytes, bytes], list[int]] = defaultdict(list)
        for at, pair in enumerate(pairwise(self._words)):
            if len(self._starts[pair]) < _MAX_STARTS:
                self._starts[pair].append(at)
        self._is_code = _CODE.fullmatch(text) is not None
        self.is_worth_seeking = self._is_code or len(self._words) > 1

    def found_in(self, source: str) -> list[tuple[int, float]]:
        """The lines on which it starts, each with how well it fits, up to 1."""
        if self._is_code:
            return self._verbatim(source, rf"{re.escape(self._text)}(?!\w)", _AS_CODE)
        if len(self._words) < _MIN_WORDS:
            # So few words are a message only if they are the whole of a string or an element.
            quoted = rf"(?:[\"'`>]|: ){re.escape(self._text)}[.!]?(?:[\"'`<]|$)"
            return self._verbatim(source, quoted, 1)
        plain = _plain(source)
        fits = [(e.first, fit) for e in self._runs_in(tokens_in(plain)) if (fit := self._fit(e))]
        ends = list(accumulate(map(len, tokens_by_line(plain)))) if fits else []
        return [(bisect_right(ends, first) + 1, fit) for first, fit in fits]

    def _verbatim(self, source: str, pattern: str, fit: float) -> list[tuple[int, float]]:
        lines = enumerate(source.split("\n") if self._text in source else (), 1)
        return [(n, fit) for n, line in lines if self._text in line and re.search(pattern, line)]

    def _fit(self, run: Run) -> float:
        total = len(self._words)
        if not self._is_report and run.length == total:
            return 1
        if self._is_report:
            is_quoted = run.length > _MIN_WORDS and run.telling >= _MIN_WORDS
            return min(1, run.length / _LONG_QUOTATION) if is_quoted else 0
        # A message is often pasted with a word or two before it, such as the exception's name.
        has_enough = run.length >= _MIN_WORDS or run.span == total
        is_most = run.span >= _MOST * total and 3 * run.length >= total and run.telling > 1
        return (run.span + run.length) / (2 * total) if has_enough and is_most else 0

    def _runs_in(self, words: list[bytes]) -> Iterator[Run]:
        """Those of two words or more, in the file's order."""
        reached = 0
        for at in compress(count(), map(self._starts.__contains__, pairwise(words))):
            if at >= reached:
                grown = (self._grown(words, at, s) for s in self._starts[words[at], words[at + 1]])
                span, first, reached = max(grown)
                yield Run(first, [word for word in words[first:reached] if word != _HOLE], span)

    def _grown(self, source: list[bytes], at: int, start: int) -> tuple[int, int, int]:
        """Grow a shared pair both ways. Give its span in the text, and its range in the source."""
        first, begin = self._extended(source, at, start, -1)
        last, end = self._extended(source, at, start, 1)
        return end - begin + 1, first, last + 1

    def _extended(self, source: list[bytes], at: int, own: int, step: int) -> tuple[int, int]:
        words = self._words
        while 0 <= at + step < len(source) and 0 <= own + step < len(words):
            if source[at + step] == words[own + step]:
                at, own = at + step, own + step
                continue
            if source[at + step] != _HOLE:
                break
            while 0 <= at + step < len(source) and source[at + step] == _HOLE:
                at += step
            after = source[at + step] if 0 <= at + step < len(source) else None
            reach = range(own + step, own + step * (_MAX_FILLED_WORDS + 2), step)
            ahead = [each for each in reach if 0 <= each < len(words)]
            resumed = next((each for each in ahead if words[each] == after), None)
            if resumed is None:
                return at, ahead[-1]
            at, own = at + step, resumed
        return at, own


def _plain(text: str) -> str:
    """The text in lower case, on the same lines, with one word for each placeholder."""
    text = _PLACEHOLDER.sub(f" {_HOLE.decode()} ", text)
    text = _NO_WORD.sub(lambda each: "\n" if each[0][0] == "\n" else " ", text)
    return spaced_pairs(text).lower()
