"""Cuts identifiers, and scripts that have no spaces, into the words that are searched."""

import re

_CASE_CHANGE = re.compile(r"(?=[A-Z])(?:(?<=[a-z0-9])|(?<=[A-Z])(?=.[a-z])(?!.s(?![a-z])))")
_UNSPACED_LETTER = "[\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\uac00-\ud7af]"
# `re` finds this several times sooner than it does the same with `+`. It is slow to compile, so
# that is left to its first use.
_UNSPACED = f"{_UNSPACED_LETTER}{_UNSPACED_LETTER}*"
_WORD = re.compile(r"[^\W_]+")


def spaced(text: str) -> str:
    """Put spaces between an identifier's words, and cut Chinese, Japanese and Korean into pairs."""
    text = spaced_pairs(text)
    return text if text[1:].islower() else _CASE_CHANGE.sub(" ", text)


def spaced_pairs(text: str) -> str:
    return text if text.isascii() else re.sub(_UNSPACED, _pairs, text)


def words_of(text: str) -> list[str]:
    return _WORD.findall(spaced(text).lower())


def is_unspaced(word: str) -> bool:
    return not word.isascii() and re.match(_UNSPACED, word) is not None


def _pairs(run: re.Match[str]) -> str:
    # The last character stands alone too, so that each one starts a term.
    return f" {' '.join(run[0][at : at + 2] for at in range(len(run[0])))} "
