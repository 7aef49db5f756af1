"""The answers that are read as Markdown: a change for a pull request, and a newcomer's guide."""

import re
from collections.abc import Callable, Iterator
from typing import TypeVar

from .answers import Affected, Answer, Diff, Overview, Symbol
from .text import count_of, footnotes, place, selection_line

T = TypeVar("T")

# `@` would notify someone. An underscore inside a word means nothing.
_MARKUP = re.compile(r"[\\`*\[\]<>|#~&!@]|(?<![^\W_])_|_(?![^\W_])")


def diff_markdown(diff: Diff) -> str:
    tests = diff.tests
    lines = [
        f"## Changes since {as_code(diff.revision)}",
        "",
        f"Files changed: {diff.file_total:,}. {selection_line(tests)}",
        *_list("### Changed", diff.changed_total, diff.changed, lambda c: f"{c.status} {_at(c)}"),
        *_list("### Affected", diff.affected_total, diff.affected, _with_chain),
        *_list("### Tests to run", tests.total, tests.results, _with_chain),
        *_list("### Possibly affected, by imports", tests.possible_total, tests.possible, _at),
        *_list(
            "### Where the static trail ends",
            tests.trail_end_total,
            tests.trail_ends,
            lambda end: f"{_at(end)}: {end.reason}",
        ),
        *_notes(diff),
    ]
    return "\n".join(lines)


def guide_markdown(overview: Overview) -> str:
    o = overview
    built_with = as_plain(", ".join([*o.languages, *o.frameworks]))
    lines = [
        f"# Getting to know {as_plain(o.name)}",
        "",
        as_plain(o.description),
        "",
        f"Files: {o.file_total:,}." + (f" Built with: {built_with}." if built_with else ""),
        *_list("## Where it starts", o.entry_point_total, o.entry_points, _with_summary),
        *_list(
            "## Its parts",
            o.layer_total,
            o.layers,
            lambda layer: f"**{as_plain(layer.name)}.** {as_plain(layer.description)}",
        ),
    ]
    if o.reading:
        lines += ["", f"## What to read, in order ({count_of(len(o.reading), o.reading_total)})"]
    for number, stop in enumerate(o.reading, 1):
        more = f" and {stop.total - len(stop.nodes):,} more" * (stop.total > len(stop.nodes))
        lines += ["", f"### {number}. {as_plain(stop.title)}", "", as_plain(stop.description)]
        lines += ["", f"Read {', '.join(map(as_code, stop.nodes))}{more}."] if stop.nodes else []
    lines += _list("## What most code relies on", o.hub_total, o.hubs, _with_summary)
    lines += _list(
        "## Import cycles to be aware of",
        o.cycle_total,
        o.cycles,
        lambda c: (
            f"{c.file_total:,} files, such as {' → '.join(map(as_code, c.loop + c.loop[:1]))}"
        ),
    )
    lines += [
        "",
        "## Finding your way from here",
        "",
        '- `insight explore "a question"` shows the code that answers it.',
        "- `insight explain NAME` shows one symbol or file and its links.",
        "- `insight impact NAME` and `insight tests NAME` show what a change to it reaches.",
        *_notes(o),
    ]
    return "\n".join(lines)


def _list(heading: str, total: int, entries: list[T], line: Callable[[T], str]) -> Iterator[str]:
    if total:
        yield from ("", f"{heading} ({count_of(len(entries), total)})", "")
        yield from (f"- {line(entry)}" for entry in entries)


def _notes(answer: Answer) -> Iterator[str]:
    for note in footnotes(answer):
        yield from ("", f"> {as_plain(note.replace('`', ''))}")


def _at(symbol: Symbol) -> str:
    is_placed = symbol.file_path and symbol.name != symbol.file_path
    return (
        f"{as_code(symbol.name)} ({as_code(place(symbol))})" if is_placed else as_code(symbol.name)
    )


def _with_summary(symbol: Symbol) -> str:
    return f"{_at(symbol)}: {as_plain(symbol.summary)}"


def _with_chain(affected: Affected) -> str:
    return f"{_at(affected)} {as_plain(', '.join(affected.chain))}".rstrip()


def as_plain(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def as_code(text: str) -> str:
    text = " ".join(text.split())
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
