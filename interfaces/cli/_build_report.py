"""A build's report, as lines for a terminal."""

import shlex
from collections import defaultdict
from collections.abc import Iterator

from ...schemas.build import Application, BuildReport, Estimate, FlowOutline, Note
from ._output import counted

_EXAMPLES = 3
_REASONS = 8
_LINKS = 20
_FLOWS = 8


def report_lines(report: BuildReport) -> Iterator[str]:
    if report.estimate:
        yield from prompt_lines(report.estimate)
        yield "Dry run: nothing was sent or saved"
    else:
        yield f"{'Saved' if report.saved else 'Up to date:'} {report.graph}"
    counts = ((report.files, "file"), (report.nodes, "node"), (report.edges, "edge"))
    took = f"{sum(report.seconds.values()):.1f} s, {report.engine}"
    yield f"  {', '.join(counted(*each) for each in counts)} ({took})"
    is_build = not report.node_types
    if is_build:
        yield f"  {report.action}: {report.reason}"
    else:
        yield f"  By type: {', '.join(f'{type} {n:,}' for type, n in report.node_types.items())}"
    yield from _flow_lines(report.flows)
    yield from _application_lines(report.application)
    if report.broken_links:
        yield f"  {counted(len(report.broken_links), 'broken link')}"
        yield from _some([f"{each.path}, {each.reason}" for each in report.broken_links], _LINKS)
    yield from _orphan_lines(report)
    if report.cached and report.saved:
        yield f"  Resumed from: {', '.join(report.cached)}"
    if local := report.resolved_imports + len(report.unresolved_imports):
        share = int(1000 * report.resolved_imports / local) / 10
        yield f"  Local imports resolved: {report.resolved_imports:,} of {local:,} ({share}%)"
        yield from _some([f"{each.path}, {each.reason}" for each in report.unresolved_imports])
    if report.ignored:
        yield f"  Ignore rules left out {counted(report.ignored, 'file')}"
    if report.skipped:
        yield f"  Skipped, or read in part: {len(report.skipped):,}"
        yield from _some(_by_reason(report.skipped), _REASONS)
    if report.issues:
        yield f"  The review found {counted(len(report.issues), 'issue')}"
        yield from _some(report.issues)
    yield from _model_lines(report)
    if report.stored:
        yield f"  Stored as {report.stored}"
    yield from report.notices
    if report.estimate:
        yield "Next: the same command with --llm and without --dry-run"
    else:
        overview = "insight overview, or " if is_build else ""
        yield f"Next, in {shlex.quote(report.root)}: {overview}insight view"


def change_lines(report: BuildReport) -> Iterator[str]:
    """The short form, for an update that nobody waited for."""
    work = f"parsed {report.parsed:,}, linked {report.relinked:,}"
    yield f"{report.action}: {report.reason} ({work}, {sum(report.seconds.values()):.2f} s)"
    yield from _orphan_lines(report)
    yield from report.notices


def _application_lines(found: Application) -> Iterator[str]:
    if found.routes or found.tables or found.unmatched_requests:
        counts = (
            (found.routes, "route"),
            (found.tables, "table"),
            (found.unmatched_requests, "unmatched request"),
        )
        hint = "; insight routes --unmatched lists those" * bool(found.unmatched_requests)
        yield f"  {', '.join(counted(*each) for each in counts)}{hint}"
    if found.unread:
        yield f"  Framework code that could not be read: {len(found.unread):,}"
        yield from _some([f"{each.path}, {each.reason}" for each in found.unread])
    if found.unread_frameworks:
        names = ", ".join(found.unread_frameworks)
        yield f"  No rules for {names}, so routes, tables or jobs may be missing"


def _flow_lines(flows: list[FlowOutline]) -> Iterator[str]:
    by_domain: dict[str, list[FlowOutline]] = defaultdict(list)
    for flow in flows:
        by_domain[flow.domain].append(flow)
    for domain, own in by_domain.items():
        yield f"  {domain} ({counted(len(own), 'flow')})"
        own.sort(key=lambda flow: -len(flow.steps))
        yield from _some(
            [f"{e.name} [{e.entry_point}]: {' → '.join(e.steps)}" for e in own], _FLOWS
        )


def _orphan_lines(report: BuildReport) -> Iterator[str]:
    if report.orphaned_calls:
        yield f"  {counted(len(report.orphaned_calls), 'call')} left pointing at nothing"
        yield from _some(
            [f"{each.path}, {each.reason}" for each in report.orphaned_calls], _REASONS
        )


def _model_lines(report: BuildReport) -> Iterator[str]:
    if estimate := report.estimate:
        yield f"  {report.model} would take about {estimate.summary()}"
        yield f"  Of the tokens out, {estimate.thinking_tokens:,} are a guess at its thinking"
        yield f"  The project's files hold about {estimate.source_tokens:,} tokens"
    elif report.usage:
        yield f"  {report.model} took {report.usage.summary()}"
        if report.described:
            yield f"  Nodes and parts described: {report.described:,}"
    for title, notes in (
        ("Without a reply, which the next run with --llm asks for", report.missing),
        ("Not worth a request", report.not_asked),
        ("Withheld from the model", report.withheld),
    ):
        yield from note_lines(title, notes)
    if report.remarks:
        yield "  The model remarks"
        yield from _some(report.remarks, _REASONS)
    if report.stale:
        yield f"  Stale summaries: {report.stale:,}; --full --llm renews them"


def note_lines(title: str, notes: list[Note]) -> Iterator[str]:
    if notes:
        yield f"  {title}: {len(notes):,}"
        yield from _some(_by_reason(notes), _REASONS)


def prompt_lines(estimate: Estimate) -> Iterator[str]:
    shown = set()
    for number, prompt in enumerate(estimate.prompts, 1):
        if prompt.system not in shown:
            shown.add(prompt.system)
            yield f"=== System prompt of {prompt.subagent} ===\n{prompt.system}"
        yield f"=== Request {number}: {prompt.subagent} ===\n{prompt.text}"


def _by_reason(notes: list[Note]) -> list[str]:
    paths: dict[str, list[str]] = defaultdict(list)
    for note in notes:
        paths[note.reason].append(note.path)
    return [
        f"{reason}: {', '.join(each[:_EXAMPLES])}"
        + (f" and {len(each) - _EXAMPLES:,} more" if len(each) > _EXAMPLES else "")
        for reason, each in paths.items()
    ]


def _some(lines: list[str], limit: int = _EXAMPLES) -> Iterator[str]:
    yield from (f"    {line}" for line in lines[:limit])
    if len(lines) > limit:
        yield f"    and {len(lines) - limit:,} more; --json lists them all"
