"""The part of a diff that is for its reviewer, and its Markdown."""

from collections.abc import Iterator

from .markdown import as_code, as_plain, code_block, list_section, name_and_place
from .parts import Change, Value, Violation
from .text import count_of


class Risk(Change, kw_only=True):
    """A change to source code, and what leads to it by resolved links, tests aside."""

    dependant_total: int
    route_total: int
    is_untested: bool
    """Whether it is a function that no test reaches, even by inference."""


class Caller(Value, kw_only=True):
    """A use that a change may have broken. `at` is its `file:line`."""

    name: str
    at: str
    reason: str


class Review(Value, kw_only=True):
    risk_total: int
    risks: list[Risk]
    """The riskiest first."""
    broken_total: int
    broken: list[Caller]
    route_total: int
    routes: list[str]
    table_total: int
    tables: list[str]
    service_total: int
    services: list[str]
    untested_total: int
    untested: list[Risk]
    violation_total: int
    violations: list[Violation]
    """Those of `insight.toml`'s rules that are not in the baseline."""
    diagram: str
    """In Mermaid, or empty if there is no arrow to draw."""


def review_lines(review: Review) -> Iterator[str]:
    yield from list_section("### Riskiest changes", review.risk_total, review.risks, _risk_line)
    yield from list_section(
        "### Callers that may be broken",
        review.broken_total,
        review.broken,
        lambda each: f"{as_code(each.name)} ({as_code(each.at)}) {as_plain(each.reason)}",
    )
    yield from list_section(
        "### Violations that are not in the baseline",
        review.violation_total,
        review.violations,
        lambda e: f"{as_code(f'{e.file_path}:{e.line}')} {as_plain(f'{e.rule}: {e.message}')}",
    )
    yield from list_section(
        "### Changed functions that no test is known to reach",
        review.untested_total,
        review.untested,
        name_and_place,
    )
    parts = [
        f"- {title} ({count_of(len(names), total)}): {', '.join(map(as_code, names))}"
        for title, total, names in (
            ("Routes", review.route_total, review.routes),
            ("Tables", review.table_total, review.tables),
            ("Services", review.service_total, review.services),
        )
        if total
    ]
    if parts:
        yield from ("", "### What it touches", "", *parts)
    if review.diagram:
        yield from code_block("mermaid", review.diagram)


def _risk_line(risk: Risk) -> str:
    routes = f", of which routes: {risk.route_total:,}" if risk.route_total else ""
    facts = [
        "New signature." * risk.has_new_signature,
        f"Dependants: {risk.dependant_total:,}{routes}.",
        "No test." * risk.is_untested,
    ]
    return f"{risk.status} {name_and_place(risk)}. {' '.join(filter(None, facts))}"
