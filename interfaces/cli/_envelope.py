"""How `snapshot` and `audit` answer: `{ok, action, data, error}` in JSON, or lines of text."""

import sys
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import msgspec

from ...knowledge._snapshots.errors import SnapshotError
from ...knowledge._snapshots.findings import Backlog, Finding
from ...knowledge._snapshots.reports import summary_of, title_of
from ...schemas._errors import InsightError
from ._output import say

T = TypeVar("T")

_FINDINGS_SHOWN = 20
_WIDTH = 120


def answer(
    action: str,
    work: Callable[[], T],
    lines: Callable[[T], Iterable[str]],
    json: bool,
    refusal: Callable[[T], SnapshotError | None] = lambda _: None,
) -> None:
    """A `refusal` is a failure that still has data to show. Either kind ends as an exception."""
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
    for each in findings[:_FINDINGS_SHOWN]:
        title = " ".join(title_of(each).split())
        title = title if len(title) <= _WIDTH else f"{title[:_WIDTH]}…"
        yield f"  {each.state:6}{each.priority:7}{each.place}  {title}"
    if len(findings) > _FINDINGS_SHOWN:
        yield f"  and {len(findings) - _FINDINGS_SHOWN:,} more; --json lists them all"


def _explained(error: InsightError | None) -> dict[str, str] | None:
    if error is None:
        return None
    if isinstance(error, SnapshotError):
        return {"code": error.code, "message": error.message, "nextStep": error.next_step}
    cause, _, next_step = str(error).partition(". ")
    return {"code": "failed", "message": f"{cause.rstrip('.')}.", "nextStep": next_step}


def _print_json(value: object) -> None:
    """An observation can be tens of megabytes, which the standard library indents slowly."""
    sys.stdout.flush()
    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(value)) + b"\n")
    sys.stdout.buffer.flush()
