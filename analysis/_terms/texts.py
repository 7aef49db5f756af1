"""All the words of a file as the store keeps them: one packed row.

A row holds a checksum of each of the file's terms, and how often it occurs. It has no positions,
so a query finds the best files here and then reads them.
"""

import re
import zlib
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, compress

from ...storage._store import sealed, unsealed
from .words import words_of

MAX_TEXT_BYTES = 1 << 20
"""A larger file is data, and only its name and symbols are searched."""

_MAX_COUNT = 255
_SHORTEST_STEM = 3
_ENDING = re.compile(r"(?:ies|ied|ing|ion|ed|(?<![su])s|y)$")
_LAST_OF_ENDINGS = ("s", "d", "g", "n", "y")
_SPACES_BETWEEN_TOKENS = bytes(
    byte if byte > 127 or chr(byte).isalnum() or chr(byte) in "_\n" else ord(" ")
    for byte in range(256)
)
# A binary search for one term costs about as much as passing over this many.
_SEARCH_COST = 8


def tokens_in(text: str) -> list[bytes]:
    """Its identifiers, words and numbers. This is many times quicker than a regular expression."""
    return _spaced_tokens(text).split()


def tokens_by_line(text: str) -> Iterator[list[bytes]]:
    return map(bytes.split, _spaced_tokens(text).split(b"\n"))


def _spaced_tokens(text: str) -> bytes:
    return text.encode(errors="replace").translate(_SPACES_BETWEEN_TOKENS)


@lru_cache(maxsize=1 << 16)
def terms_of(token: bytes) -> tuple[int, ...]:
    """A term for each of a token's words, and one for the whole if it has several."""
    if token.isalpha() and token[1:].islower():  # Most are one plain word.
        return (_term(token.decode().lower()),)
    words = words_of(token.decode())
    if len(words) > 1 and token.isascii():
        words.append("".join(words))
    return tuple([_term(word) for word in words if len(word) > 1 or not word.isascii()])


def terms_in(text: str) -> Iterator[int]:
    return chain.from_iterable(map(terms_of, tokens_in(text)))


@lru_cache(maxsize=1 << 16)
def _term(word: str) -> int:
    """The checksum of a word without its English ending."""
    for _ in range(2):
        if word.endswith(_LAST_OF_ENDINGS) and (found := _ENDING.search(word, _SHORTEST_STEM)):
            word = word[: found.start()]
    if len(word) > _SHORTEST_STEM and (word[-1] == "e" or word[-2] == word[-1] not in "aeiou"):
        word = word[:-1]
    return zlib.crc32(word.encode())


def pack_text(text: str) -> tuple[int, bytes]:
    """A file's row: how many terms it has in all, then the distinct ones and their counts."""
    counts: dict[int, int] = {}
    for token, times in Counter(tokens_in(text)).items():
        for term in terms_of(token):
            counts[term] = counts.get(term, 0) + times
    terms = sorted(counts)
    capped = bytes([n if n < _MAX_COUNT else _MAX_COUNT for n in map(counts.__getitem__, terms)])
    return sum(counts.values()), sealed(array("I", terms).tobytes() + capped)


class FileText:
    """One file's row, opened."""

    __slots__ = ("_counts", "_terms", "length")

    def __init__(self, length: int, packed: bytes) -> None:
        data = unsealed(packed)
        middle = len(data) // 5 * 4
        self.length, self._terms, self._counts = length, data[:middle].cast("I"), data[middle:]

    def counts(self, wanted: set[int]) -> Iterable[tuple[int, int]]:
        """Those of the terms that it has, each with how often."""
        terms, counts, size = self._terms, self._counts, len(self._terms)
        if size < _SEARCH_COST * len(wanted):
            return compress(zip(terms, counts, strict=True), map(wanted.__contains__, terms))
        return [
            (term, counts[at])
            for term in wanted
            if (at := bisect_left(terms, term)) < size and terms[at] == term
        ]
