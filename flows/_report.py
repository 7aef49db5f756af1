"""A build's report as Markdown, for its run page. Text from a repository stays inside fences."""

import re
from collections.abc import Iterator, Sequence

from ..schemas.build import Application, BuildReport

LINES_SHOWN = 50

_CHANGES = {
    "newFiles": "Added",
    "deletedFiles": "Deleted",
    "structurallyChangedFiles": "Changed in structure",
    "cosmeticOnlyFiles": "Changed, with the same structure",
}


def graph_report(report: BuildReport) -> Iterator[str]:
    """The report of a build, a domain graph or a wiki, as blocks of Markdown."""
    if report.nodes:
        yield "## Graph saved" if report.saved else "## Graph up to date"
        yield fenced([report.graph])
        yield _table({"Files": report.files, "Nodes": report.nodes, "Edges": report.edges})
    yield from _application(report.application)
    if report.stored:
        yield from (
            "It is also in the store, where `insight pull` finds it:",
            fenced([report.stored]),
        )
    if report.described:
        yield f"Described by the model in this run: {report.described:,}"
    if report.stale:
        yield f"Summaries of lines that have changed since a model wrote them: {report.stale:,}"
    yield from _listed("Notices", report.notices)
    if report.domains:
        yield "## Domains"
        yield from _listed("Domains", list(report.domains))
        flows = [f"{domain}: {flow}" for domain, own in report.domains.items() for flow in own]
        yield from _listed("Flows", flows)
    if report.reason:
        yield from ("## Changes", fenced([f"{outcome_of(report)}: {report.reason}"]))
    for key, title in _CHANGES.items():
        yield from _listed(title, report.changes.get(key, []))
    yield "## Review"
    if "review" not in report.seconds:
        yield "Not run."
    elif not report.issues:
        yield "No issues."
    yield from _listed("Issues", report.issues)
    yield from _listed("Warnings", report.warnings)
    yield from _listed("The model's remarks", report.remarks)
    for title, notes in (
        ("Skipped, or read in part", report.skipped),
        ("Broken links", report.broken_links),
        ("Imports that name no file", report.unresolved_imports),
        ("Still without a reply, so the next run asks again", report.missing),
        ("Kept out of the prompts", report.withheld),
    ):
        yield from _listed(title, [f"{each.path}: {each.reason}" for each in notes])
    yield "## Usage"
    yield _table({"Files parsed": report.parsed, "Model requests": report.model_calls})
    if usage := report.usage:
        spent: dict[str, int | str] = {
            "Input tokens": usage.input_tokens,
            "Read from cache": usage.cache_read_tokens,
            "Written to cache": usage.cache_write_tokens,
            "Output tokens": usage.output_tokens,
        }
        cost = {} if usage.cost is None else {"Cost": f"{usage.cost:,.4f}"}
        yield from (fenced([report.model or ""]), _table(spent | cost))
    if report.seconds:
        yield _table(
            {
                phase: "cached" if phase in report.cached else f"{seconds:.1f} s"
                for phase, seconds in report.seconds.items()
            }
        )


def _application(found: Application) -> Iterator[str]:
    counts: dict[str, int | str] = {
        "Routes": found.routes,
        "Tables": found.tables,
        "Unmatched requests": found.unmatched_requests,
    }
    if any(counts.values()):
        yield _table(counts)
    unread = [f"{each.path}: {each.reason}" for each in found.unread]
    yield from _listed("Framework code that could not be read", unread)
    yield from _listed("Frameworks for which there are no rules", found.unread_frameworks)


def outcome_of(report: BuildReport) -> str:
    """What a build did, in a few words. `action` tells only how much structure changed."""
    if report.action != "SKIP":
        return report.action.lower().replace("_", " ")
    if report.described:
        return "new prose"
    return "prose missing" if report.missing else "saved again" if report.saved else "up to date"


def fenced(lines: Sequence[str]) -> str:
    """Lines that Markdown shows as they are."""
    text = "\n".join(
        "".join(each if each.isprintable() else ascii(each)[1:-1] for each in line)
        for line in lines
    )
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"


def _listed(title: str, lines: Sequence[str]) -> Iterator[str]:
    if lines:
        cut = f", of which the first {LINES_SHOWN}" if len(lines) > LINES_SHOWN else ""
        yield from (f"{title} ({len(lines):,}{cut}):", fenced(lines[:LINES_SHOWN]))


def _table(columns: dict[str, int | str]) -> str:
    cells = [f"{each:,}" if isinstance(each, int) else each for each in columns.values()]
    return "\n".join(f"| {' | '.join(row)} |" for row in (columns, ["---"] * len(cells), cells))
