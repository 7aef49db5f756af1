"""Patterns of dotted names, in which `*` stands for any run of characters."""

import re
from functools import cache, lru_cache

from .origins import PROJECT, UNTYPED

Patterns = str | tuple[str, ...]
"""One that starts with `*` fits only outside names, and so neither `?.get` nor `<project>.Cart`."""

# Rules ask the same of the same few names, over and over.
_ANSWERS_KEPT = 20_000


def as_tuple(patterns: Patterns) -> tuple[str, ...]:
    return (patterns,) if isinstance(patterns, str) else patterns


def spellings(name: str, packages: tuple[str, ...]) -> list[str]:
    return [name, *[f"{package}.{name}" for package in packages]] if packages else [name]


@lru_cache(_ANSWERS_KEPT)
def fits(patterns: Patterns, name: str) -> bool:
    return _compiled(patterns).fullmatch(name) is not None


@lru_cache(_ANSWERS_KEPT)
def fits_member(of: Patterns, named: Patterns, name: str) -> bool:
    """Whether the last part of a name fits `named`, and the rest fits `of`."""
    owner, _, last = name.rpartition(".")
    return fits(named, last) and fits(of, owner)


@cache
def _compiled(patterns: Patterns) -> re.Pattern[str]:
    outside = f"(?!{re.escape(UNTYPED)}|{PROJECT})"
    options = (
        (outside if each.startswith("*") else "") + ".*".join(map(re.escape, each.split("*")))
        for each in as_tuple(patterns)
    )
    return re.compile("|".join(["(?!)", *options]))
