"""The answers to questions about code, each with the text that the command line and MCP print.

A `total` counts what a list held before it was cut.
"""

from collections.abc import Iterator
from typing import Literal

import msgspec

from ...schemas._json import Json
from .markdown import as_code, code_block, folded, list_section, name_and_place, quoted, with_chain
from .parts import (
    Affected,
    Change,
    Command,
    Cycle,
    Declaration,
    Excerpt,
    FileCount,
    Finding,
    Group,
    Hub,
    Job,
    Layer,
    Match,
    NodeClaim,
    Reference,
    Route,
    RouteGroup,
    RunnerCommand,
    Service,
    Step,
    Stop,
    Symbol,
    Table,
    TrailEnd,
    UnmatchedRequest,
    Use,
    Value,
)
from .review import Review, review_lines
from .text import (
    affected_line,
    call_line,
    claim_line,
    command_source,
    count_of,
    declaration_line,
    described,
    job_trigger,
    located,
    match_line,
    reference_line,
    request_line,
    route_line,
    runner_line,
    section,
    source_lines,
    step_line,
    suspect_line,
    use_line,
)

_WEAK = "Weak match: even the best result lacks much of what was asked for. Try other words."


class Answer(Value, kw_only=True):
    stale_files: list[str] = []
    """Files in this answer that have changed since the build. Their lines may have moved."""
    notices: list[str] = []

    def to_json(self) -> Json:
        return msgspec.json.decode(msgspec.json.encode(self))

    def to_text(self) -> str:
        """A compact form for people and agents."""
        return "\n".join([*self._lines(), *footnotes(self)])

    def _lines(self) -> Iterator[str]:
        raise NotImplementedError(type(self))


class Search(Answer, kw_only=True):
    query: str
    total: int
    results: list[Match]
    weak: bool = False
    """Whether even the best result fits poorly."""

    def _lines(self) -> Iterator[str]:
        if not self.total:
            yield f'Nothing matches "{self.query}". Try other words, or part of a name.'
        yield from [_WEAK] * self.weak
        yield from section("Matches", self.total, self.results, match_line)


class Location(Answer, kw_only=True):
    """The symbols that a report is likeliest to be about. A file ranks as its best one does."""

    total: int
    results: list[Match]
    weak: bool
    """Whether the first file is barely ahead, or only shared words speak for it."""

    def _lines(self) -> Iterator[str]:
        if not self.total:
            yield "Nothing in the project has any of the text's words."
            return
        if self.weak:
            yield "Weak match: nothing sets the first file clearly apart, so check the others too."
        yield f"The likeliest {len(self.results):,} of {self.total:,} matches, by file:"
        for path in dict.fromkeys(each.file_path for each in self.results):
            yield path or "(no file)"
            yield from (f"  {suspect_line(e)}" for e in self.results if e.file_path == path)


class Calls(Answer, kw_only=True):
    """Callers or callees."""

    node: Symbol
    direction: Literal["callers", "callees"]
    total: int
    results: list[Reference]
    indirect_total: int
    indirect: list[Reference]
    """Uses as a value, calls that may be dispatched to an override, and requests for its routes."""
    possible_total: int
    possible: list[Reference]
    """Calls whose target is unknown but has the same name, and requests that fit several routes."""

    def _lines(self) -> Iterator[str]:
        yield f"{self.node.type} {located(self.node)}"
        if not self.total:
            yield f"No resolved {self.direction}."
        yield from section(self.direction.title(), self.total, self.results, call_line)
        title = "Indirect: as a value, by overriding, or through a route"
        yield from section(title, self.indirect_total, self.indirect, reference_line)
        title = "Possible: unresolved calls of the same name"
        if any(each.relation != "may call" for each in self.possible):
            title = "Possible: unresolved uses that fit"
        yield from section(title, self.possible_total, self.possible, reference_line)


class Routes(Answer, kw_only=True):
    """The routes that fit a filter, in the order of their paths."""

    query: str
    total: int
    results: list[Route]
    unmatched_total: int
    """How many of the project's requests are joined to no route."""

    def _lines(self) -> Iterator[str]:
        if not self.total:
            yield f'No route matches "{self.query}".' if self.query else "No route was found."
        yield from section("Routes", self.total, self.results, route_line)
        if self.unmatched_total:
            yield f"Unmatched requests: {self.unmatched_total:,}. `--unmatched` lists them."


class UnmatchedRequests(Answer, kw_only=True):
    """The requests that fit no route of the project, or several."""

    query: str
    total: int
    results: list[UnmatchedRequest]

    def _lines(self) -> Iterator[str]:
        if not self.total:
            yield "No unmatched request" + (
                f' matches "{self.query}".' if self.query else " was found."
            )
        yield from section("Unmatched requests", self.total, self.results, request_line)


class References(Answer, kw_only=True):
    """Where a name is declared and used. Together, the lists are a checklist for a rename."""

    node: Symbol
    roles: list[str]
    """Those that were asked for, or empty for all."""
    declaration_total: int
    declarations: list[Declaration]
    """Its own, then those of the members that it overrides or that override it."""
    total: int
    results: list[Use]
    indirect_total: int
    indirect: list[Use]
    """Uses of those other members, and calls that reach it without naming it."""
    possible_total: int
    possible: list[Use]
    """Uses of the same name whose target is unknown."""

    def _lines(self) -> Iterator[str]:
        yield f"{self.node.type} {located(self.node)}"
        if self.declaration_total > 1:
            yield from section(
                "Declarations", self.declaration_total, self.declarations, declaration_line
            )
        if not self.total:
            yield f"No resolved uses{' as ' * bool(self.roles)}{' or '.join(self.roles)}."
        yield from section("Uses", self.total, self.results, use_line)
        title = "Indirect: by overriding, or without its name"
        yield from section(title, self.indirect_total, self.indirect, use_line)
        title = "Possible: unresolved uses of the same name"
        yield from section(title, self.possible_total, self.possible, use_line)


class Definitions(Answer, kw_only=True):
    """Where the name at a position is declared. If nowhere that is known, a notice says why."""

    file_path: str
    line: int
    column: int
    name: str
    """As it is written there, or empty if nothing of the project's is named."""
    total: int
    results: list[Declaration]
    possible_total: int
    possible: list[Declaration]
    """For a name that is unresolved, whatever is declared with it."""

    def _lines(self) -> Iterator[str]:
        title = f"{self.name} is declared at"
        yield from section(title, self.total, self.results, declaration_line)
        title = "Possible: declarations of the same name"
        yield from section(title, self.possible_total, self.possible, declaration_line)


class Explanation(Answer, kw_only=True):
    node: Symbol
    summary_source: str
    summary_is_stale: bool
    signature: str
    tags: list[str]
    layer: str | None
    source: Excerpt | None
    groups: list[Group]
    claim_total: int
    claims: list[NodeClaim]
    guards: list[str] = []
    """For a route, all that runs before its handler, whether or not it is in the project."""

    def _lines(self) -> Iterator[str]:
        yield f"{self.node.type} {located(self.node)}"
        origin = self.summary_source + (", stale" if self.summary_is_stale else "")
        yield f"{self.node.summary} ({origin})"
        if self.layer:
            yield f"Layer: {self.layer}"
        if self.guards:
            yield f"Guards, in order: {', '.join(self.guards)}"
        if self.source:
            yield from source_lines(self.source)
        elif self.signature:
            yield self.signature
        for group in self.groups:
            is_member = group.relation in ("in", "members", "declares", "overrides")
            line = located if is_member else reference_line
            yield from section(group.relation.capitalize(), group.total, group.results, line)
        yield from section("Claims", self.claim_total, self.claims, claim_line)


class Connection(Answer, kw_only=True):
    """The shortest chain between two nodes."""

    source: Symbol
    target: Symbol
    direction: Literal["forward", "backward", "mixed", "none"]
    """`backward` if the target leads to the source, `mixed` if neither leads to the other."""
    total: int
    nodes: list[Symbol]
    steps: list[Step]

    def _lines(self) -> Iterator[str]:
        source, target = self.source.name, self.target.name
        title = {
            "forward": f"Steps from {source} to {target}",
            "backward": f"{source} does not lead to {target}. Steps the other way",
            "mixed": f"Neither of {source} and {target} leads to the other. Links between them",
        }.get(self.direction)
        if title is None:
            yield f"Nothing in the graph connects {source} and {target}."
        elif not self.total:
            yield f"Both are {located(self.source)}."
        else:
            yield from section(title, self.total, self.steps, step_line)


class Impact(Answer, kw_only=True):
    """What a change to a node can reach by resolved links, nearest first and tests last."""

    node: Symbol
    total: int
    results: list[Affected]
    test_total: int
    file_total: int
    files: list[FileCount]
    trail_end_total: int
    trail_ends: list[TrailEnd]

    def _lines(self) -> Iterator[str]:
        yield f"{self.node.type} {located(self.node)}"
        outside = self.total - self.test_total
        yield f"Reached by resolved links: {outside:,} outside tests, {self.test_total:,} in tests."
        yield from section("Affected", self.total, self.results, affected_line)
        yield from _files_and_ends(self)


class Tests(Answer, kw_only=True):
    """Tests to run. One whose cases have no names of their own is given as its file."""

    node: Symbol | None
    """None within a diff."""
    total: int
    resolved_total: int
    suite_total: int
    results: list[Affected]
    file_total: int
    files: list[FileCount]
    possible_total: int
    possible: list[Affected]
    """Test files that are reached only through imports."""
    trail_end_total: int
    trail_ends: list[TrailEnd]
    pytest_arguments: list[str] | None = None
    """Every selected Python test, uncut, if that was asked for."""
    command_total: int = 0
    commands: list[RunnerCommand] = []
    """Together they run every selected test, and not only those in `results`."""

    def _lines(self) -> Iterator[str]:
        if self.node:
            yield f"{self.node.type} {located(self.node)}"
        yield selection_line(self)
        yield from section("Tests", self.total, self.results, affected_line)
        yield from _files_and_ends(self)
        yield from section(
            "Possibly affected: reached only through imports",
            self.possible_total,
            self.possible,
            lambda file: f"{file.name}  {', '.join(file.chain)}",
        )
        yield from section("Run", self.command_total, self.commands, runner_line)


class Diff(Answer, kw_only=True):
    """What differs between a commit and the files as they are now, and what that reaches."""

    revision: str
    commit: str
    """Empty for a folder of clones, each of which has its own."""
    file_total: int
    files: list[str]
    changed_total: int
    changed: list[Change]
    affected_total: int
    affected: list[Affected]
    tests: Tests
    review: Review | None = None
    """None unless it was asked for."""

    def to_markdown(self) -> str:
        """For a pull request."""
        tests = self.tests
        details = [
            *list_section(
                "### Changed",
                self.changed_total,
                self.changed,
                lambda c: f"{c.status} {name_and_place(c)}",
            ),
            *list_section("### Affected", self.affected_total, self.affected, with_chain),
            *list_section("### Tests to run", tests.total, tests.results, with_chain),
            *list_section(
                "### Possibly affected, by imports",
                tests.possible_total,
                tests.possible,
                name_and_place,
            ),
            *list_section(
                "### Where the static trail ends",
                tests.trail_end_total,
                tests.trail_ends,
                lambda end: f"{name_and_place(end)}: {end.reason}",
            ),
        ]
        lines = [
            f"## Changes since {as_code(self.revision)}",
            "",
            f"Files changed: {self.file_total:,}. {selection_line(tests)}",
            *(review_lines(self.review) if self.review else ()),
        ]
        if tests.commands:
            lines += ["", f"### Commands ({count_of(len(tests.commands), tests.command_total)})"]
            lines += code_block("sh", "\n".join(map(runner_line, tests.commands)))
        lines += folded("Changes, dependants and tests", details) if self.review else details
        return "\n".join([*lines, *quoted(footnotes(self))])

    def _lines(self) -> Iterator[str]:
        base = f"{self.revision} ({self.commit[:12]})" if self.commit else self.revision
        if not self.file_total:
            yield f"No analysed file differs from {base}."
            return
        yield f"Files changed since {base}: {self.file_total:,}."
        yield from section(
            "Changed", self.changed_total, self.changed, lambda c: f"{c.status:8} {located(c)}"
        )
        yield from section("Affected", self.affected_total, self.affected, affected_line)
        yield from self.tests._lines()


class Exploration(Answer, kw_only=True):
    """The symbols that best answer a question, their source, links and users."""

    query: str
    total: int
    results: list[Finding]
    connections: list[Step]
    related: list[Symbol]
    weak: bool = False
    """Whether even the best result fits poorly."""

    def _lines(self) -> Iterator[str]:
        if not self.total:
            yield f'Nothing matches "{self.query}". Try other words, or part of a name.'
            return
        yield from [_WEAK] * self.weak
        yield f"The best {len(self.results)} of {self.total:,} matches."
        yield from section("Links", len(self.connections), self.connections, step_line)
        for finding in self.results:
            yield from ("", f"{finding.type} {described(finding)}")
            yield from source_lines(finding.source) if finding.source else ()
            yield from section("Used by", finding.user_total, finding.users, reference_line)
        if self.related:
            yield ""
            yield from section("See also", len(self.related), self.related, located)


class Overview(Answer, kw_only=True):
    name: str
    description: str
    languages: list[str]
    frameworks: list[str]
    file_total: int
    node_total: int
    layer_total: int
    layers: list[Layer]
    entry_point_total: int
    entry_points: list[Symbol]
    hub_total: int
    hubs: list[Hub]
    cycle_total: int
    cycles: list[Cycle]
    reading_total: int
    reading: list[Stop]
    """What to read first: the tour."""
    commands: list[Command] = []
    service_total: int = 0
    services: list[Service] = []
    route_total: int = 0
    route_group_total: int = 0
    route_groups: list[RouteGroup] = []
    table_total: int = 0
    tables: list[Table] = []
    job_total: int = 0
    jobs: list[Job] = []
    setting_total: int = 0
    settings: list[Hub] = []
    """The environment variables and settings that the source reads. Values are never given."""

    def _lines(self) -> Iterator[str]:
        yield f"{self.name}: {self.description}"
        sizes = f"Files: {self.file_total:,}. Nodes: {self.node_total:,}."
        yield f"{sizes} {', '.join(self.languages + self.frameworks)}".rstrip()
        yield from (f"To {e.purpose}: {e.command}  ({command_source(e)})" for e in self.commands)
        yield from section(
            "Layers", self.layer_total, self.layers, lambda e: f"{e.name}: {e.description}"
        )
        yield from self._application_lines()
        yield from section("Entry points", self.entry_point_total, self.entry_points, described)
        yield from section(
            "Most used", self.hub_total, self.hubs, lambda e: f"{e.users:,} × {described(e)}"
        )
        yield from section(
            "Import cycles",
            self.cycle_total,
            self.cycles,
            lambda e: f"{e.file_total:,} files, such as {' → '.join(e.loop + e.loop[:1])}",
        )
        yield from section(
            "Read in this order",
            self.reading_total,
            self.reading,
            lambda e: f"{e.title}: {', '.join(e.nodes)}{', …' * (e.total > len(e.nodes))}",
        )

    def _application_lines(self) -> Iterator[str]:
        yield from section(
            "Services",
            self.service_total,
            self.services,
            lambda e: f"{e.name}  {e.file_path}" + f"  calls {', '.join(e.calls)}" * bool(e.calls),
        )
        yield from section(
            f"Groups of the {self.route_total:,} routes",
            self.route_group_total,
            self.route_groups,
            lambda e: f"{e.total:,} × {e.prefix}  {e.handled_in}".rstrip(),
        )
        yield from section(
            "Tables, by use",
            self.table_total,
            self.tables,
            lambda e: f"{e.users:,} × {e.name}  {', '.join(e.models)}".rstrip(),
        )
        yield from section(
            "Jobs and commands",
            self.job_total,
            self.jobs,
            lambda e: f"{located(e)}  {job_trigger(e)}",
        )
        if self.settings:
            shown = count_of(len(self.settings), self.setting_total)
            yield f"Settings ({shown}): {', '.join(each.name for each in self.settings)}"


class Document(Answer, kw_only=True):
    """A guide or a diagram. It holds `shown` of `total` stops or nodes."""

    format: Literal["markdown", "mermaid", "dot", "graphml"]
    content: str
    shown: int
    total: int

    def to_text(self) -> str:
        """The document alone, as notices would spoil it."""
        return self.content


class ScipIndex(Answer, kw_only=True):
    """The declarations and resolved uses as a SCIP index. Its JSON leaves out the `content`."""

    content: bytes
    file_total: int
    symbol_total: int
    use_total: int
    unresolved_total: int
    """How many uses are left out because their target is unknown."""

    def to_json(self) -> Json:
        counts = Answer.to_json(msgspec.structs.replace(self, content=b""))
        return {key: value for key, value in counts.items() if key != "content"}

    def _lines(self) -> Iterator[str]:
        yield (
            f"Files: {self.file_total:,}. Symbols: {self.symbol_total:,}. "
            f"Uses: {self.use_total:,}. Unresolved uses, left out: {self.unresolved_total:,}."
        )


def footnotes(answer: Answer) -> Iterator[str]:
    """What must be said beside an answer: its stale files and its notices."""
    if answer.stale_files:
        yield (
            f"Changed since the build, so lines may have moved: {', '.join(answer.stale_files)}. "
            "Run `insight build`, or for a wiki `insight wiki`."
        )
    yield from answer.notices


def selection_line(tests: Tests) -> str:
    if not tests.suite_total:
        return "The graph holds no tests."
    others = tests.total - tests.resolved_total
    beyond = f", {others:,} beyond where those end" if others else ""
    basis = f" ({tests.resolved_total:,} by resolved links{beyond})" if tests.total else ""
    return f"Tests selected: {tests.total:,} of {tests.suite_total:,}{basis}."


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
