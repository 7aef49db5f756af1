"""A backlog as Markdown for people, and as SARIF for code scanning."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache

from ...analysis._secrets import redact_file
from ...schemas._json import Json
from .._answers.markdown import as_code, as_plain
from .._sarif import Level, SarifResult, SarifRule, sarif_text, slug
from .claims import Lens
from .findings import NO_THEME, PRIORITIES, STATES, Backlog, Finding
from .session import SnapshotSession

QUOTED_LINES = 12
_QUOTED_WIDTH = 240
_LEVELS: dict[str, Level] = {"high": "error", "medium": "warning", "low": "note"}
_BASELINE = {"new": "new", "kept": "unchanged", "stale": "unchanged"}
_HELP = "Read the code at this place. The alert closes when a later audit no longer finds it."
_STALE = "Stale: this code, or code that it rests on, has changed and has not been read again."


@dataclass(frozen=True)
class Report:
    session: SnapshotSession
    lens: Lens
    backlog: Backlog
    method: list[str]
    """Sentences on who read what."""
    has_matrix: bool = False

    def write(self, reader: str) -> list[str]:
        """Write both reports unless they are unchanged, and return their paths."""
        store = self.session.store
        folder = store.output.path / f"reports/analysis/{reader}/{date.today():%Y%m%d}/deep"
        name = slug(self.lens.lens_id)
        texts = {folder / f"{name}.md": self.markdown, folder / f"{name}.sarif": self._sarif()}
        for path, text in texts.items():
            if store.output.read(path) != text.encode():
                store.write_report(path, text)
        return [str(path) for path in texts]

    @cached_property
    def markdown(self) -> str:
        return "\n\n".join(self._sections()) + "\n"

    def _sections(self) -> Iterator[str]:
        backlog, counts = self.backlog, self.backlog.counts
        yield f"# {as_plain(self.lens.question)}"
        yield f"{summary_of(backlog)} The backlog is **{backlog.status}**."
        if problems := backlog.global_validation.problems:
            yield "\n".join(f"- {each}" for each in problems)
        yield " ".join(map(as_plain, self.method))
        by_id = {each.finding_id: each for each in backlog.findings}
        if backlog.themes:
            yield "## Themes"
            rows = []
            for theme in backlog.themes:
                tally = Counter(by_id[id].priority for id in theme.finding_ids)
                rows.append([as_plain(theme.name), *(str(tally[each]) for each in PRIORITIES)])
            yield _table(["Theme", *(each.title() for each in PRIORITIES)], rows)
        for priority in PRIORITIES:
            if counts[priority]:
                yield f"## {priority.title()} ({counts[priority]:,})"
                for each in backlog.findings:
                    if each.priority == priority:
                        yield from self._finding(each)
        if backlog.gone:
            yield f"## Gone since the last run ({len(backlog.gone):,})"
            yield "\n".join(
                f"- {as_plain(title_of(each))}{_at(each, ', formerly at ')}"
                for each in backlog.gone
            )
        if self.has_matrix and backlog.themes:
            yield "## Which theme covers which finding"
            names = [as_plain(theme.name) for theme in backlog.themes]
            rows = [
                [as_plain(id), *("x" if other is theme else "" for other in backlog.themes)]
                for theme in backlog.themes
                for id in theme.finding_ids
            ]
            yield _table(["Finding", *names], rows)

    def _finding(self, finding: Finding) -> Iterator[str]:
        yield f"### {as_plain(title_of(finding))}"
        facts = (finding.state, finding.theme or NO_THEME, finding.finding_id)
        yield " · ".join(filter(None, [_at(finding, ""), *map(as_plain, facts)]))
        if finding.title and finding.statement:
            yield f"> {as_plain(finding.statement)}"
        if finding.details:
            pairs = finding.details.items()
            yield "\n".join(f"- {as_plain(f'{key}: {value}')}" for key, value in pairs)
        if finding.state == "stale":
            yield _STALE
        elif quoted := self._quoted(finding):
            fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", quoted))])
            yield f"{fence}\n{quoted}\n{fence}"

    def _quoted(self, finding: Finding) -> str:
        if finding.state == "stale" or not finding.line_range:
            return ""
        first, last = finding.line_range
        lines = self._lines(finding.path)[first - 1 : last]
        shown = [s if len(s) <= _QUOTED_WIDTH else f"{s[:_QUOTED_WIDTH]}…" for s in lines]
        return "\n".join(shown[:QUOTED_LINES] + ["…"] * (len(lines) > QUOTED_LINES))

    @cached_property
    def _lines(self) -> Callable[[str], list[str]]:
        source = self.session.scan.source
        return lru_cache(64)(
            lambda path: redact_file("\n".join(source(path).lines), path)[0].split("\n")
        )

    def _sarif(self) -> str:
        """Render SARIF. It omits the findings that are gone, so code scanning closes them."""
        backlog = self.backlog
        question = self.lens.question
        # Themes are a model's words and differ between runs, so the question is the one rule.
        rule = SarifRule(
            f"audit/{slug(self.lens.lens_id)}", question, f"A finding for: {question}", _HELP
        )
        properties = {
            "question": question,
            "backlog": backlog.status,
            "gone": [each.finding_id for each in backlog.gone],
        }
        results = [_result(each, rule.id) for each in backlog.findings]
        checkout = self.session.scan.checkout
        return sarif_text(checkout, slug(self.lens.lens_id), [rule], results, properties)


def summary_of(backlog: Backlog) -> str:
    def tally(names: tuple[str, ...]) -> str:
        return ", ".join(f"{backlog.counts[name]:,} {name}" for name in names)

    return f"Findings: {len(backlog.findings):,} ({tally(PRIORITIES)}); {tally(STATES)}."


def title_of(finding: Finding) -> str:
    return finding.title or finding.statement or finding.finding_id


def _result(finding: Finding, rule_id: str) -> SarifResult:
    words = [finding.title, finding.statement, _STALE if finding.state == "stale" else ""]
    text = "\n".join(filter(None, words)) or finding.finding_id
    theme = finding.theme or NO_THEME
    more: Json = {
        "baselineState": _BASELINE[finding.state],
        "properties": {"priority": finding.priority, "state": finding.state, "theme": theme},
    }
    level = _LEVELS[finding.priority]
    return SarifResult(
        rule_id, level, text, finding.path, finding.line_range, finding.finding_id, more
    )


def _at(finding: Finding, lead: str) -> str:
    return lead + as_code(finding.place) if finding.path else ""


def _table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def report_on(
    session: SnapshotSession, lens: Lens, backlog: Backlog | None, *, matrix: bool
) -> list[str]:
    """Write the reports of a reader outside Insight, if it has finished and found something."""
    if not (backlog and (backlog.findings or backlog.gone)):
        return []
    method = "An agent or a person made these findings. Insight checked where they point."
    return Report(session, lens, backlog, [method], matrix).write("agent")
