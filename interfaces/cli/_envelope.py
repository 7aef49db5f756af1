"""How `snapshot` and `audit` answer: `{ok, action, data, error}` in JSON, or lines of text."""

import sys
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import msgspec

from ...knowledge._snapshots.errors import SnapshotError
from ...knowledge._snapshots.findings import Backlog, Finding
from ...knowledge._snapshots.reports import summary_of, title_of
from ...schemas._errors import InsightError
from ._output import first_lines, say

T = TypeVar("T")

_FINDINGS_SHOWN = 20
_WIDTH = 120


def run_and_print(
    action: str,
    work: Callable[[], T],
    lines: Callable[[T], Iterable[str]],
    json: bool,
    refusal: Callable[[T], SnapshotError | None] = lambda _: None,
) -> None:
    """Do the work and print its result. A `refusal` is printed with its data, then raised."""
    data: T | None = None
    try:
        data = work()
        error = refusal(data)
    except InsightError as raised:
        error = raised
    if json:
        envelope = {"ok": not error, "action": action, "data": data, "error": _explained(error)}
        _print_json(envelope)
    elif data is not None:
        say("\n".join(lines(data)))
    if error:
        raise error


def backlog_lines(backlog: Backlog) -> Iterator[str]:
    yield f"{summary_of(backlog)} The backlog is {backlog.status}."
    yield from (f"  {each}" for each in backlog.global_validation.problems)
    # What has changed comes first, or in a long backlog it would never be seen.
    news = sorted([*backlog.gone, *backlog.findings], key=lambda each: each.state == "kept")
    yield from finding_lines(news)


def finding_lines(findings: list[Finding]) -> Iterator[str]:
    lines = []
    for each in findings:
        title = " ".join(title_of(each).split())
        title = title if len(title) <= _WIDTH else f"{title[:_WIDTH]}…"
        lines.append(f"{each.state:6}{each.priority:7}{each.place}  {title}")
    return first_lines(lines, _FINDINGS_SHOWN)


def _explained(error: InsightError | None) -> dict[str, str] | None:
    if error is None:
        return None
    if isinstance(error, SnapshotError):
        return {"code": error.code, "message": error.message, "nextStep": error.next_step}
    cause, _, next_step = str(error).partition(". ")
    return {"code": "failed", "message": f"{cause.rstrip('.')}.", "nextStep": next_step}


def _print_json(value: object) -> None:
    """Print JSON with msgspec, as the standard library indents megabytes slowly."""
    sys.stdout.flush()
    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(value)) + b"\n")
    sys.stdout.buffer.flush()
