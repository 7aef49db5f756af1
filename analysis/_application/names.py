"""Patterns of dotted names, in which `*` stands for any run of characters."""

import re
from collections.abc import Iterable
from functools import cache

from .origins import PROJECT, UNTYPED

Patterns = str | tuple[str, ...]
"""One that starts with `*` fits only outside names, and so neither `?.get` nor `<project>.Cart`."""


def as_tuple(patterns: Patterns) -> tuple[str, ...]:
    return (patterns,) if isinstance(patterns, str) else patterns


def spellings(name: str, packages: Iterable[str]) -> list[str]:
    return [name, *(f"{package}.{name}" for package in packages)]


def fits(patterns: Patterns, name: str) -> bool:
    return _compiled(patterns).fullmatch(name) is not None


@cache
def _compiled(patterns: Patterns) -> re.Pattern[str]:
    outside = f"(?!{re.escape(UNTYPED)}|{PROJECT})"
    options = (
        (outside if each.startswith("*") else "") + ".*".join(map(re.escape, each.split("*")))
        for each in as_tuple(patterns)
    )
    return re.compile("|".join(["(?!)", *options]))
