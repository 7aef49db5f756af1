"""The parts of an answer as Markdown, in which a project's names and words stay plain text."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from .parts import Affected, Symbol
from .text import count_of, place

T = TypeVar("T")

# `@` would notify someone. An underscore inside a word means nothing.
_MARKUP = re.compile(r"[\\`*\[\]<>|#~&!@]|(?<![^\W_])_|_(?![^\W_])")


def list_section(
    heading: str, total: int, entries: list[T], line: Callable[[T], str]
) -> Iterator[str]:
    if total:
        yield from ("", f"{heading} ({count_of(len(entries), total)})", "")
        yield from (f"- {line(entry)}" for entry in entries)


def folded(summary: str, lines: list[str]) -> list[str]:
    return ["", f"<details><summary>{summary}</summary>", *lines, "", "</details>"] if lines else []


def code_block(language: str, text: str) -> list[str]:
    fence = "`" * max(3, max(map(len, re.findall("`+", text)), default=0) + 1)
    return ["", fence + language, text, fence]


def quoted(notes: Iterable[str]) -> Iterator[str]:
    for note in notes:
        yield from ("", f"> {as_plain(note.replace('`', ''))}")


def name_and_place(symbol: Symbol) -> str:
    is_placed = symbol.file_path and symbol.name != symbol.file_path
    return (
        f"{as_code(symbol.name)} ({as_code(place(symbol))})" if is_placed else as_code(symbol.name)
    )


def with_chain(affected: Affected) -> str:
    return f"{name_and_place(affected)} {as_plain(', '.join(affected.chain))}".rstrip()


def as_plain(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def as_code(text: str) -> str:
    text = " ".join(text.split())
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
