"""Each answer as compact text, which the command line and MCP both print."""

from collections.abc import Callable, Iterable, Iterator
from functools import singledispatch
from textwrap import dedent
from typing import TypeVar

from .answers import (
    Answer,
    Calls,
    Connection,
    Excerpt,
    Explanation,
    Reference,
    Search,
    Step,
    Symbol,
)

T = TypeVar("T")

_VERBS = {"mentions": "passes on", "routes": "routes to"}


def render(answer: Answer) -> str:
    return "\n".join([*_body(answer), *footnotes(answer)])


def footnotes(answer: Answer) -> Iterator[str]:
    if answer.stale_files:
        yield (
            f"Changed since the build, so lines may have moved: {', '.join(answer.stale_files)}. "
            "Run `insight build`."
        )
    yield from answer.notices


def place(symbol: Symbol) -> str:
    return (
        f"{symbol.file_path}:{symbol.line_range[0]}"
        if symbol.line_range
        else symbol.file_path or ""
    )


def located(symbol: Symbol) -> str:
    return (
        symbol.name
        if symbol.name == symbol.file_path
        else f"{symbol.name}  {place(symbol)}".strip()
    )


def section(title: str, total: int, entries: list[T], line: Callable[[T], str]) -> Iterator[str]:
    """Nothing for an empty list."""
    if total:
        count = f"{total:,}" if total == len(entries) else f"{len(entries):,} of {total:,}"
        yield f"{title} ({count}):"
        yield from (f"  {line(entry)}" for entry in entries)


def described(symbol: Symbol) -> str:
    return f"{located(symbol)}  {' '.join(symbol.summary.split())}".rstrip()


def step_line(step: Step) -> str:
    at = f"{step.file_path}:{step.line}" if step.line else step.file_path or ""
    return f"{step.source} {_VERBS.get(step.relation, step.relation)} {step.target}  {at}".rstrip()


def source_lines(excerpt: Excerpt) -> Iterator[str]:
    lines = dedent("\n".join(excerpt.lines)).split("\n")
    yield from (f"{at:>5} {line}".rstrip() for at, line in enumerate(lines, excerpt.first_line))
    if excerpt.total > len(lines):
        yield f"      … {len(lines):,} of {excerpt.total:,} lines"


def reference_line(reference: Reference) -> str:
    """A caller is shown where it calls. A callee is shown where it is, then where it is called."""
    paths, numbers = (
        zip(*(at.rsplit(":", 1) for at in reference.at), strict=True) if reference.at else ((), ())
    )
    lines = ",".join(numbers) + ("…" if reference.count > len(numbers) else "")
    first, last = reference.line_range or (0, float("inf"))
    if not paths:
        text = located(reference)
    elif paths[0] == reference.file_path and first <= int(numbers[0]) <= last:
        name = "(top level)" if reference.name == reference.file_path else reference.name
        text = f"{name}  {paths[0]}:{lines}"
    else:
        text = f"{located(reference)}  at {paths[0]}:{lines}"
    return f"{text}  through {reference.through}" if reference.through else text


@singledispatch
def _body(answer: Answer) -> Iterable[str]:
    raise NotImplementedError(type(answer))


@_body.register
def _search(answer: Search) -> Iterator[str]:
    if not answer.total:
        yield f'Nothing matches "{answer.query}". Try other words, or part of a name.'
    yield from section("Matches", answer.total, answer.results, described)


@_body.register
def _calls(answer: Calls) -> Iterator[str]:
    yield f"{answer.node.type} {located(answer.node)}"
    if not answer.total:
        yield f"No resolved {answer.direction}."
    yield from section(answer.direction.title(), answer.total, answer.results, reference_line)
    title = "Indirect: as a value, or by overriding"
    yield from section(title, answer.indirect_total, answer.indirect, reference_line)
    title = "Possible: unresolved calls of the same name"
    yield from section(title, answer.possible_total, answer.possible, reference_line)


@_body.register
def _explanation(answer: Explanation) -> Iterator[str]:
    yield f"{answer.node.type} {located(answer.node)}"
    origin = answer.summary_source + (", stale" if answer.summary_is_stale else "")
    yield f"{answer.node.summary} ({origin})"
    if answer.layer:
        yield f"Layer: {answer.layer}"
    if answer.source:
        yield from source_lines(answer.source)
    elif answer.signature:
        yield answer.signature
    for group in answer.groups:
        line = located if group.relation in ("in", "members", "overrides") else reference_line
        yield from section(group.relation.capitalize(), group.total, group.results, line)


@_body.register
def _connection(answer: Connection) -> Iterator[str]:
    source, target = answer.source.name, answer.target.name
    title = {
        "forward": f"Steps from {source} to {target}",
        "backward": f"{source} does not lead to {target}. Steps the other way",
        "mixed": f"Neither of {source} and {target} leads to the other. Links between them",
    }.get(answer.direction)
    if title is None:
        yield f"Nothing in the graph connects {source} and {target}."
    elif not answer.total:
        yield f"Both are {located(answer.source)}."
    else:
        yield from section(title, answer.total, answer.steps, step_line)
