"""Scores files, and the symbols in them, by all their words, with BM25."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from ...analysis._terms.texts import FileText, terms_in, terms_of, tokens_in
from .._index.rows import Node
from .._index.terms import STOP_WORDS
from .context import Context

MAX_TERMS = 400
_TITLE_WEIGHT = 3
# BM25's k1 and b, and about how many terms a function has.
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75
_USUAL_SYMBOL_LENGTH = 120
_PREAMBLE = re.compile(r"\s*(?:/[/*]|[*@]|#[ \[])")
_STOP_TERMS = frozenset(terms_in(" ".join(STOP_WORDS)))


class Words:
    """The terms of a text, each worth more for being rare, repeated or in the title."""

    def __init__(self, texts: Mapping[str, FileText], title: str, text: str) -> None:
        counts = Counter(terms_in(text))
        terms = [term for term in counts if term not in _STOP_TERMS] or list(counts)
        # A long log says most at its start and its end.
        wanted = {*terms[: MAX_TERMS // 2], *terms[-MAX_TERMS // 2 :]}
        self.is_cut = len(wanted) < len(terms)
        in_title = set(terms_in(title))
        usual = sum(each.length for each in texts.values()) / (len(texts) or 1) or 1
        holders: dict[int, dict[str, float]] = defaultdict(dict)
        for path, each in texts.items():
            damping = _damping(each.length / usual)
            for term, times in each.counts(wanted):
                holders[term][path] = times / (times + damping)
        self.worth: dict[int, float] = {}
        self.files: dict[str, float] = defaultdict(float)
        """The score of each file that has any of the terms."""
        self._holders, files = holders, self.files
        for term in sorted(holders):
            rarity = math.log((len(texts) + 1) / (len(holders[term]) + 0.5))
            emphasis = 1 + math.log(counts[term]) + _TITLE_WEIGHT * (term in in_title)
            worth = self.worth[term] = rarity * emphasis
            for path, share in holders[term].items():
                files[path] += worth * share
        self._spelt = {term: token for token in tokens_in(text) for term in terms_of(token)[-1:]}
        # A word that no file has is as rare as can be.
        missing = len((wanted & self._spelt.keys()) - self.worth.keys()) if holders else 0
        self._whole = sum(self.worth.values()) + missing * math.log(2 * len(texts) + 2) * (
            1 + _TITLE_WEIGHT
        )

    def held(self) -> dict[str, float]:
        """The worth of the terms that each file has, however seldom."""
        found: dict[str, float] = defaultdict(float)
        for term, worth in self.worth.items():
            for path in self._holders[term]:
                found[path] += worth
        return found

    def score(self, terms: list[int]) -> float:
        """For the terms of one symbol."""
        damping = _damping(len(terms) / _USUAL_SYMBOL_LENGTH)
        counts = Counter(filter(self.worth.__contains__, terms))
        return sum(self.worth[term] * times / (times + damping) for term, times in counts.items())

    def worth_in(self, name: str) -> float:
        return sum(self.worth.get(term, 0) for term in sorted(set(terms_in(name))))

    def share_in(self, terms: Iterable[int]) -> float:
        """How much of the text's worth these terms have. With no text indexed, all of it."""
        held = math.fsum(self.worth[term] for term in self.worth.keys() & set(terms))
        return held / self._whole if self._whole else 1

    def rarest_in(self, terms: Iterable[int], most: int) -> list[str]:
        """The weightiest of the text's words that are among these terms, as it spells them."""
        shared = self.worth.keys() & self._spelt.keys() & set(terms)
        best = sorted(shared, key=lambda term: (-self.worth[term], term))[:most]
        return [self._spelt[term].decode() for term in best]


def _damping(relative_length: float) -> float:
    return _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * relative_length)


@dataclass(frozen=True)
class Body:
    """A symbol's own text: a class's is without its methods, and a file's is its top level."""

    node: Node
    terms: list[int]


def bodies_in(context: Context, path: str) -> Iterator[Body]:
    """A file that has changed since the build gives only its symbols' names."""
    lines, members = context.text(path).split("\n"), context.index.in_files([path])
    owners = owners_of_lines(members, lines)
    owned: dict[int, list[str]] = defaultdict(list)
    for owner, line in zip(owners, lines, strict=False):
        owned[owner.key].append(line)
    for node in members:
        if node.key in owned or len(lines) == 1:
            yield Body(node, list(terms_in("\n".join([node.qualified, *owned[node.key]]))))


def owners_of_lines(members: list[Node], lines: list[str]) -> list[Node]:
    """For each of a file's lines, the innermost symbol.

    A function includes all that is within it, and any symbol the comments just above it.
    """
    owners = [node for node in members if node.is_file][:1] * len(lines)
    spanning = [node for node in members if node.first and not node.is_file]
    spanning.sort(key=lambda node: (node.first - node.last, node.type != "function", node.id))
    for node in spanning:
        start = node.first - 1
        if node.last > len(owners) or (around := owners[start]).type == "function":
            continue
        while start and owners[start - 1] is around and _PREAMBLE.match(lines[start - 1]):
            start -= 1
        owners[start : node.last] = [node] * (node.last - start)
    return owners
