"""Each answer as compact text, which the command line and MCP both print."""

from collections.abc import Callable, Iterable, Iterator
from functools import singledispatch
from textwrap import dedent
from typing import TypeVar

from .answers import (
    Affected,
    Answer,
    Calls,
    Connection,
    Diff,
    Document,
    Excerpt,
    Explanation,
    Exploration,
    Impact,
    NodeClaim,
    Overview,
    Reference,
    Search,
    Step,
    Symbol,
    Tests,
)
from .neighbours import LINK_VERBS

T = TypeVar("T")


def render(answer: Answer) -> str:
    if isinstance(answer, Document):
        return answer.content  # Notices would spoil it.
    return "\n".join([*_body(answer), *footnotes(answer)])


def footnotes(answer: Answer) -> Iterator[str]:
    if answer.stale_files:
        yield (
            f"Changed since the build, so lines may have moved: {', '.join(answer.stale_files)}. "
            "Run `insight build`, or for a wiki `insight wiki`."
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


def count_of(shown: int, total: int) -> str:
    return f"{total:,}" if shown == total else f"{shown:,} of {total:,}"


def section(title: str, total: int, entries: list[T], line: Callable[[T], str]) -> Iterator[str]:
    """Nothing for an empty list."""
    if total:
        yield f"{title} ({count_of(len(entries), total)}):"
        yield from (f"  {line(entry)}" for entry in entries)


def described(symbol: Symbol) -> str:
    return f"{located(symbol)}  {' '.join(symbol.summary.split())}".rstrip()


def step_line(step: Step) -> str:
    at = f"{step.file_path}:{step.line}" if step.line else step.file_path or ""
    return (
        f"{step.source} {LINK_VERBS.get(step.relation, step.relation)} {step.target}  {at}".rstrip()
    )


def source_lines(excerpt: Excerpt) -> Iterator[str]:
    lines = dedent("\n".join(excerpt.lines)).split("\n")
    number = excerpt.first_line
    for line in lines:
        if excerpt.skipped and number == excerpt.skipped[0]:
            yield "      …"
            number = excerpt.skipped[1] + 1
        yield f"{number:>5} {line}".rstrip()
        number += 1
    if number < (end := excerpt.first_line + excerpt.total):
        yield f"      … {end - number:,} more of {excerpt.total:,} lines"


def reference_line(reference: Reference) -> str:
    """A caller is shown where it calls. A callee is shown where it is, then where it is called."""
    paths = [at.rpartition(":")[0] for at in reference.at]
    numbers = [at.rpartition(":")[2] for at in reference.at]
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
    yield from section("Claims", answer.claim_total, answer.claims, _claim_line)


def _claim_line(claim: NodeClaim) -> str:
    lines = "-".join(map(str, dict.fromkeys(claim.line_range)))
    state = ": ".join(filter(None, (claim.freshness, claim.stale_because)))
    return f"{lines} {claim.type}: {' '.join(claim.statement.split())} ({claim.authority}, {state})"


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


def selection_line(tests: Tests) -> str:
    if not tests.suite_total:
        return "The graph holds no tests."
    others = tests.total - tests.resolved_total
    beyond = f", {others:,} beyond where those end" if others else ""
    basis = f" ({tests.resolved_total:,} by resolved links{beyond})" if tests.total else ""
    return f"Tests selected: {tests.total:,} of {tests.suite_total:,}{basis}."


def _affected_line(affected: Affected) -> str:
    where = f"{affected.name}  {affected.at}" if affected.at else located(affected)
    mark = "" if affected.basis == "resolved" else f"  [{affected.basis}]"
    return f"{where}  {', '.join(affected.chain)}".rstrip() + mark


def _files_and_ends(answer: Impact | Tests) -> Iterator[str]:
    if answer.total > len(answer.results):
        yield from section(
            "By file", answer.file_total, answer.files, lambda f: f"{f.file_path}  {f.count:,}"
        )
    yield from section(
        "The static trail ends at",
        answer.trail_end_total,
        answer.trail_ends,
        lambda end: f"{located(end)}  {end.reason}",
    )


@_body.register
def _impact(answer: Impact) -> Iterator[str]:
    yield f"{answer.node.type} {located(answer.node)}"
    outside = answer.total - answer.test_total
    yield f"Reached by resolved links: {outside:,} outside tests, {answer.test_total:,} in tests."
    yield from section("Affected", answer.total, answer.results, _affected_line)
    yield from _files_and_ends(answer)


@_body.register
def _tests(answer: Tests) -> Iterator[str]:
    if answer.node:
        yield f"{answer.node.type} {located(answer.node)}"
    yield selection_line(answer)
    yield from section("Tests", answer.total, answer.results, _affected_line)
    yield from _files_and_ends(answer)
    yield from section(
        "Possibly affected: reached only through imports",
        answer.possible_total,
        answer.possible,
        lambda file: f"{file.name}  {', '.join(file.chain)}",
    )


@_body.register
def _diff(answer: Diff) -> Iterator[str]:
    base = f"{answer.revision} ({answer.commit[:12]})"
    if not answer.file_total:
        yield f"No analysed file differs from {base}."
        return
    yield f"Files changed since {base}: {answer.file_total:,}."
    yield from section(
        "Changed", answer.changed_total, answer.changed, lambda c: f"{c.status:8} {located(c)}"
    )
    yield from section("Affected", answer.affected_total, answer.affected, _affected_line)
    yield from _tests(answer.tests)


@_body.register
def _exploration(answer: Exploration) -> Iterator[str]:
    if not answer.total:
        yield f'Nothing matches "{answer.query}". Try other words, or part of a name.'
        return
    yield f"The best {len(answer.results)} of {answer.total:,} matches."
    yield from section("Links", len(answer.connections), answer.connections, step_line)
    for finding in answer.results:
        yield from ("", f"{finding.type} {described(finding)}")
        yield from source_lines(finding.source) if finding.source else ()
        yield from section("Used by", finding.user_total, finding.users, reference_line)
    if answer.related:
        yield ""
        yield from section("See also", len(answer.related), answer.related, located)


@_body.register
def _overview(answer: Overview) -> Iterator[str]:
    yield f"{answer.name}: {answer.description}"
    sizes = f"Files: {answer.file_total:,}. Nodes: {answer.node_total:,}."
    yield f"{sizes} {', '.join(answer.languages + answer.frameworks)}".rstrip()
    yield from section(
        "Layers", answer.layer_total, answer.layers, lambda e: f"{e.name}: {e.description}"
    )
    yield from section("Entry points", answer.entry_point_total, answer.entry_points, described)
    yield from section(
        "Most used", answer.hub_total, answer.hubs, lambda e: f"{e.users:,} × {described(e)}"
    )
    yield from section(
        "Import cycles",
        answer.cycle_total,
        answer.cycles,
        lambda e: f"{e.file_total:,} files, such as {' → '.join(e.loop + e.loop[:1])}",
    )
    yield from section(
        "Read in this order",
        answer.reading_total,
        answer.reading,
        lambda e: f"{e.title}: {', '.join(e.nodes)}{', …' * (e.total > len(e.nodes))}",
    )
