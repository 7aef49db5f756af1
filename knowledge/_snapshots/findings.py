"""Findings, and the backlog that they merge into."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal, get_args

from .claims import CamelStruct

Priority = Literal["high", "medium", "low"]
PRIORITIES: tuple[Priority, ...] = get_args(Priority)
State = Literal["new", "kept", "stale", "gone"]
STATES: tuple[State, ...] = get_args(State)
NO_THEME = "Other"


class Finding(CamelStruct, kw_only=True):
    """An answer to a lens's question.

    It is `stale` from when its file changes or is affected until that is read again, and then
    `kept` or `gone`. One without a path rests on every file of the batch that brought it.
    """

    finding_id: str
    priority: Priority
    state: State = "new"
    title: str = ""
    statement: str = ""
    theme: str = ""
    path: str = ""
    line_range: tuple[int, int] | None = None
    claim_id: str = ""
    rests_on: list[str] = []
    details: dict[str, str] = {}
    """Whatever else its author said."""

    @property
    def paths(self) -> list[str]:
        return [self.path] if self.path else self.rests_on

    @property
    def place(self) -> str:
        first, last = self.line_range or (0, 0)
        lines = f":{first}" if first == last else f":{first}-{last}"
        return self.path + (lines if first else "")


class Theme(CamelStruct, kw_only=True):
    name: str
    finding_ids: list[str]


class GlobalValidation(CamelStruct, kw_only=True):
    schema_version: str = "GlobalValidationResultV1"
    status: Literal["pass", "fail"]
    problems: list[str]


class Backlog(CamelStruct, kw_only=True):
    status: Literal["final", "provisional"]
    global_validation: GlobalValidation
    counts: dict[str, int]
    """Open findings by priority, and all of them by state."""
    themes: list[Theme]
    findings: list[Finding]
    """The open ones, most urgent first."""
    gone: list[Finding]


def backlog_of(findings: Iterable[Finding], problems: list[str]) -> Backlog:
    """Sort, group and count findings. Any of `problems` makes the backlog provisional."""
    ordered = sorted(
        findings,
        key=lambda f: (PRIORITIES.index(f.priority), f.path, f.line_range or (0, 0), f.finding_id),
    )
    present = [each for each in ordered if each.state != "gone"]
    themes: dict[str, Theme] = {}
    for each in present:
        name = each.theme or NO_THEME
        theme = themes.setdefault(name.casefold(), Theme(name=name, finding_ids=[]))
        theme.finding_ids.append(each.finding_id)
    counts = Counter([*(each.priority for each in present), *(each.state for each in ordered)])
    return Backlog(
        status="provisional" if problems else "final",
        global_validation=GlobalValidation(
            status="fail" if problems else "pass", problems=problems
        ),
        counts={name: counts[name] for name in (*PRIORITIES, *STATES)},
        themes=list(themes.values()),
        findings=present,
        gone=[each for each in ordered if each.state == "gone"],
    )
