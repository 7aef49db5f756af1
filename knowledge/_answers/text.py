"""The parts of an answer as lines of compact text."""

from collections.abc import Callable, Iterator
from textwrap import dedent
from typing import TypeVar

from .parts import (
    Affected,
    Command,
    Declaration,
    Excerpt,
    Job,
    Match,
    NodeClaim,
    Reference,
    Route,
    RunnerCommand,
    Step,
    Symbol,
    UnmatchedRequest,
    Use,
)

T = TypeVar("T")

_APPLICATION_VERBS = {
    "middleware": "is guarded by",
    "publishes": "publishes to",
    "reads_from": "reads from",
    "writes_to": "writes to",
    "defines_schema": "defines the schema of",
    "depends_on": "depends on",
    "configures": "configures",
}
LINK_VERBS = {"mentions": "refers to", "routes": "routes to", **_APPLICATION_VERBS}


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
    """A title with a count, then a line for each entry. Nothing for an empty list."""
    if total:
        yield f"{title} ({count_of(len(entries), total)}):"
        yield from (f"  {line(entry)}" for entry in entries)


def described(symbol: Symbol) -> str:
    return f"{located(symbol)}  {' '.join(symbol.summary.split())}".rstrip()


def match_line(match: Match) -> str:
    name = "" if match.name == match.file_path else f"{match.name}  "
    text = f"{name}{match.file_path}:{match.line}  {match.text}" if match.line else described(match)
    return text + _provenance(match)


def suspect_line(match: Match) -> str:
    """A symbol under its file's name, with the reason for it."""
    name = "(top level)" if match.name == match.file_path else match.name
    lines = "  lines {}-{}".format(*match.line_range) if match.line_range else ""
    return f"{name}{lines}  {match.why}{_provenance(match)}"


def _provenance(match: Match) -> str:
    copies = f", in {match.copy_total + 1:,} files" if match.copy_total else ""
    return f"  [{match.provenance}{copies}]" if match.provenance else ""


def step_line(step: Step) -> str:
    at = f"{step.file_path}:{step.line}" if step.line else step.file_path or ""
    return (
        f"{step.source} {LINK_VERBS.get(step.relation, step.relation)} {step.target}  {at}".rstrip()
    )


def source_lines(excerpt: Excerpt) -> Iterator[str]:
    for each in sorted([excerpt, *excerpt.others], key=lambda each: each.first_line):
        yield from _numbered(each)


def _numbered(excerpt: Excerpt) -> Iterator[str]:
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
    """One line for a caller (where it calls) or a callee (where it is, and where it is called)."""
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


def call_line(reference: Reference) -> str:
    """A caller or a callee, with the kind of its link unless that is a call or the like."""
    is_plain = reference.relation not in _APPLICATION_VERBS
    return reference_line(reference) + ("" if is_plain else f"  [{reference.relation}]")


def route_line(route: Route) -> str:
    parts = [route.name, ", ".join(route.handlers), place(route)]
    if route.guards:
        parts.append(f"guards: {', '.join(route.guards)}")
    if route.callers:
        more = route.caller_total - len(route.callers)
        parts.append(f"callers: {', '.join(route.callers)}" + f" and {more:,} more" * bool(more))
    return "  ".join(filter(None, parts))


def command_source(command: Command) -> str:
    return (
        f"{command.file_path}:{command.line}" if command.line else f"implied by {command.file_path}"
    )


def runner_line(each: RunnerCommand) -> str:
    return each.command + "  # widened to fit; --commands is exact" * each.is_widened


def job_trigger(job: Job) -> str:
    said = {"schedule": "on a schedule", "event": "queued or on an event", "command": "a command"}
    return said[job.trigger] + f": {job.when}" * bool(job.when)


def request_line(request: UnmatchedRequest) -> str:
    inside = "" if request.caller == request.file_path else f" in {request.caller}"
    may_be = f"  may be {', '.join(request.candidates)}" if request.candidates else ""
    return f"{request.name}  {request.file_path}:{request.line}{inside}{may_be}"


def use_line(use: Use) -> str:
    inside = "" if use.name == use.file_path else f" in {use.name}"
    through = f" through {use.through}" if use.through else ""
    at = f"{use.file_path}:{use.line}:{use.column}"
    return f"{at}  {use.role}{inside}{through}  {use.text}".rstrip()


def declaration_line(each: Declaration) -> str:
    return f"{each.file_path}:{each.line}:{each.column}  {each.name}  {each.text}".rstrip()


def claim_line(claim: NodeClaim) -> str:
    lines = "-".join(map(str, dict.fromkeys(claim.line_range)))
    state = ": ".join(filter(None, (claim.freshness, claim.stale_because)))
    return f"{lines} {claim.type}: {' '.join(claim.statement.split())} ({claim.authority}, {state})"


def affected_line(affected: Affected) -> str:
    where = f"{affected.name}  {affected.at}" if affected.at else located(affected)
    mark = "" if affected.basis == "resolved" else f"  [{affected.basis}]"
    return f"{where}  {', '.join(affected.chain)}".rstrip() + mark
