"""Turn identifiers into words, and words into English lists and counts."""

import re
from collections.abc import Sequence
from functools import lru_cache

from ...schemas._vocabulary import kebab

_CASE_CHANGE = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])(?![A-Z]s(?![a-z]))")
_ASCII_WORD = re.compile(r"[a-z0-9]+")
_LANGUAGE_NAMES = {
    "cfg": "INI", "cpp": "C++", "csharp": "C#", "dart": "Dart", "fsharp": "F#", "go": "Go",
    "graphql": "GraphQL", "java": "Java", "javascript": "JavaScript", "lua": "Lua", "perl": "Perl",
    "powershell": "PowerShell", "protobuf": "Protocol Buffers", "ruby": "Ruby", "rust": "Rust",
    "txt": "Text", "typescript": "TypeScript", "unknown": "Text", "vue": "Vue", "zig": "Zig",
}  # fmt: skip


def by_word(table: dict[str, str]) -> dict[str, str]:
    """Invert a table whose values are lists of words separated by spaces."""
    return {word: key for key, listed in table.items() for word in listed.split()}


def word_set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


@lru_cache(maxsize=8192)
def words(identifier: str) -> tuple[str, ...]:
    """The lower-case words of a name in any of the usual casings."""
    spaced = _CASE_CHANGE.sub(" ", identifier)
    if spaced.isascii():
        return tuple(_ASCII_WORD.findall(spaced.lower()))
    return tuple(filter(None, kebab(spaced).split("-")))


def listing(names: Sequence[str], limit: int = 4) -> str:
    """`a, b and c`, or `a, b and 3 more` past the limit."""
    if len(names) > limit + 1:
        names = [*names[:limit], f"{len(names) - limit} more"]
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def counted(count: int, noun: str) -> str:
    if count == 1:
        return f"1 {noun}"
    if noun.endswith("y") and not noun.endswith("ey"):
        return f"{count:,} {noun[:-1]}ies"
    return f"{count:,} {noun}{'es' if noun.endswith(('s', 'x')) else 's'}"


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


def language_name(language: str) -> str:
    """The inventory's name for a language or format, as people write it."""
    usual = language.upper() if len(language) <= len("json") else capitalized(language)
    return _LANGUAGE_NAMES.get(language, usual)


def stem_of(path: str) -> str:
    """A file's name up to its first extension. A leading dot is not one."""
    return path.rpartition("/")[2].lstrip(".").partition(".")[0]
