"""The answers that a team acts on: freshness, broken rules, unused code and hotspots."""

from collections.abc import Iterator
from typing import Literal

from ...schemas._vocabulary import GraphKind
from .answers import Answer
from .parts import Symbol, Value, Violation
from .text import count_of, located, section, step_line


class Status(Value, kw_only=True):
    """Whether the saved graph describes today's files."""

    state: Literal["fresh", "stale", "damaged", "missing"]
    reason: str
    changed: list[str] = []
    added: list[str] = []
    deleted: list[str] = []
    """`added` and `deleted` are among `changed`."""
    root: str
    kind: GraphKind = "codebase"
    analyzed_at: str | None = None
    commit: str | None = None
    branch: str | None = None
    auto_update: bool = False
    notices: list[str] = []


class RuleOutcome(Value, kw_only=True):
    """A rule of `insight.toml`. `total` counts its violations, without those in the baseline."""

    name: str
    description: str
    total: int


class Check(Answer, kw_only=True):
    """Whether the code keeps the rules of `insight.toml`."""

    ok: bool
    rules: list[RuleOutcome]
    total: int
    violations: list[Violation]
    baseline_total: int
    """How many violations the baseline excuses. They are in no other count."""

    def _lines(self) -> Iterator[str]:
        for each in self.violations:
            yield f"{each.file_path}:{each.line}: {each.rule}: {each.message}"
            yield from (f"  {step_line(step)}" for step in each.chain)
        kept = sum(not each.total for each in self.rules)
        yield (
            f"Rules kept: {kept:,} of {len(self.rules):,}. "
            f"Violations: {count_of(len(self.violations), self.total)}."
            + (f" In the baseline: {self.baseline_total:,}." if self.baseline_total else "")
        )


class UnusedSymbol(Symbol, kw_only=True):
    confidence: Literal["sure", "likely"]
    reason: str


class Unused(Answer, kw_only=True):
    """What nothing reaches, the sure results first. A file or a class stands for all inside it."""

    total: int
    sure_total: int
    results: list[UnusedSymbol]

    def _lines(self) -> Iterator[str]:
        if not self.total:
            yield "No unused code was found."
        sure = [each for each in self.results if each.confidence == "sure"]
        yield from section("Sure", self.sure_total, sure, _unused_line)
        yield from section(
            "Likely",
            self.total - self.sure_total,
            self.results[len(sure) :],
            lambda each: f"{_unused_line(each)}  {each.reason}",
        )


class Hotspot(Symbol, kw_only=True):
    """A source file. The highest `score` in the project is 100."""

    score: float
    commits: int
    authors: int
    complexity: int
    """One, and one more for each branch, loop and logical operator."""
    dependants: int
    """How many other source files depend on it directly."""
    owners: list[str]
    most_complex: str
    """The name of its function with the most branches, if any has one."""


class Coupling(Value, kw_only=True):
    """Two files that change together, with no link between them."""

    file_path: str
    other_path: str
    commits: int
    share: float
    """Of the commits that change either, the share that change both."""


class Hotspots(Answer, kw_only=True):
    """The files where change, complexity and dependants meet, the hottest first."""

    commit_total: int
    """How many commits were read."""
    is_shallow: bool
    total: int
    results: list[Hotspot]
    coupling_total: int
    couplings: list[Coupling]

    def _lines(self) -> Iterator[str]:
        yield f"Commits read: {self.commit_total:,}."
        yield from section("Hotspots", self.total, self.results, _hotspot_line)
        title = "Change together, with no link between them"
        yield from section(title, self.coupling_total, self.couplings, _coupling_line)


def _unused_line(each: UnusedSymbol) -> str:
    return f"{each.type.replace('_', ' ')} {located(each)}"


def _hotspot_line(each: Hotspot) -> str:
    most = f" (most in {each.most_complex})" if each.most_complex else ""
    owners = f"  {' '.join(each.owners)}" if each.owners else ""
    return (
        f"{each.score:3.0f}  {each.name}  commits {each.commits:,}, "
        f"complexity {each.complexity:,}{most}, dependants {each.dependants:,}{owners}"
    )


def _coupling_line(each: Coupling) -> str:
    return f"{each.file_path}  {each.other_path}  {each.commits:,} commits, {each.share:.0%}"
