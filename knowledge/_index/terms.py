"""Prepares text for the full-text table, whose tokenizer then folds case and stems."""

import re
from functools import lru_cache

from .rows import Details

COLUMNS = ("name", "owner", "path", "summary", "doc")
TOKENIZER = "porter unicode61 remove_diacritics 2"

_CASE_CHANGE = re.compile(r"(?=[A-Z])(?:(?<=[a-z0-9])|(?<=[A-Z])(?=.[a-z])(?!.s(?![a-z])))")
_UNSPACED_LETTER = "[\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\uac00-\ud7af]"
# `re` finds this several times sooner than it does the same with `+`.
_UNSPACED = re.compile(f"{_UNSPACED_LETTER}{_UNSPACED_LETTER}*")
_WORD = re.compile(r"[^\W_]+")

STOP_WORDS = frozenset(
    _WORD.findall(
        "a about an and any are as at be been by can code could did do does done for from "
        "function gets happen happens has have how i if in into is it its me method my of on or "
        "should so that the their them then there these this to was we what when where which "
        "who why will with would you"
    )
)


def spaced(text: str) -> str:
    """Put spaces between an identifier's words, and cut Chinese, Japanese and Korean into pairs."""
    text = spaced_pairs(text)
    return text if text[1:].islower() else _CASE_CHANGE.sub(" ", text)


def spaced_pairs(text: str) -> str:
    return text if text.isascii() else _UNSPACED.sub(_pairs, text)


def words_of(text: str) -> list[str]:
    return _WORD.findall(spaced(text).lower())


def is_unspaced(word: str) -> bool:
    return _UNSPACED.match(word) is not None


def searchable(
    name: str, qualified: str, path: str, summary: str, details: Details
) -> tuple[str, ...]:
    """A node's text for each of the `COLUMNS`."""
    # Derived tags only repeat the path, but a model's or another tool's say something new.
    is_ours = details.fields.get("summarySource") in ("doc", "derived")
    doc = f"{details.doc} {'' if is_ours else ' '.join(details.fields.get('tags', ()))}"
    owner = "" if qualified == path else qualified.removesuffix(name)
    return _both_ways(name), _both_ways(owner), _both_ways(path), spaced(summary), spaced(doc)


@lru_cache(maxsize=4096)
def _both_ways(name: str) -> str:
    """Give a name both split and whole, as someone may type `queryset` for `QuerySet`."""
    split = spaced(name)
    return f"{split} {name}" if split != name and name.isascii() else split


def _pairs(run: re.Match[str]) -> str:
    # The last character stands alone too, so that each one starts a term.
    return f" {' '.join(run[0][at : at + 2] for at in range(len(run[0])))} "
