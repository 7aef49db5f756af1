"""Checks the rules of `insight.toml` against the dependencies between files."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from ...schemas._errors import InsightError
from .._answers.parts import Violation
from .._answers.team import Check, RuleOutcome
from .._shortest_paths import ShortestPaths
from .application import HTTP
from .baseline import BASELINE_NAME, Entry, read_baseline, write_baseline
from .completeness import note_gaps, require_analysis
from .context import MAX_NAME_CHARACTERS, Context, clipped
from .dependencies import Dependency, file_dependencies
from .settings import SETTINGS_NAME, Rule, listed, matches, read_rules, select_files


class _Breach(NamedTuple):
    """What the baseline would hold for a violation, and how to make its report."""

    entry: Entry
    report: Callable[[], Violation | None]
    """It gives None for a dependency that an earlier report has shown as part of its cycle."""


def check(context: Context, uses_baseline: bool, limit: int | None) -> Check:
    rules = read_rules(context.project.root)
    breaches = _Checker(context).breaches(rules)
    known = read_baseline(context.project.root) if uses_baseline else set()
    found = [v for each in breaches if each.entry not in known and (v := each.report())]
    excused = known & {each.entry for each in breaches}
    if mended := len(known - excused):
        context.notices.append(
            f"Entries of {BASELINE_NAME} that no longer occur: {mended:,}. "
            "`insight check --write-baseline` removes them."
        )
    outcomes = [
        RuleOutcome(
            name=rule.name,
            description=_description(rule),
            total=sum(each.rule == rule.name for each in found),
        )
        for rule in rules
    ]
    note_gaps(context)
    return context.bounded(
        lambda most: Check(
            ok=not found,
            rules=outcomes,
            total=len(found),
            violations=found[:most],
            baseline_total=len(excused),
        ),
        limit,
    )


def accept_violations(context: Context) -> int:
    """Write today's violations as the baseline, and count its entries."""
    root = context.project.root
    entries = {each.entry for each in _Checker(context).breaches(read_rules(root))}
    write_baseline(root, entries)
    return len(entries)


class _Checker:
    def __init__(self, context: Context) -> None:
        require_analysis(context)
        self._index = context.index
        self._dependencies = file_dependencies(context)
        self._from: dict[str, list[Dependency]] = defaultdict(list)
        self._loaded_by: dict[str, list[Dependency]] = defaultdict(list)
        for each in self._dependencies:
            self._from[each.source].append(each)
            if not each.is_remote:
                self._loaded_by[each.target].append(each)

    def breaches(self, rules: list[Rule]) -> list[_Breach]:
        return [each for rule in rules for each in self._of(rule)]

    def _of(self, rule: Rule) -> Iterator[_Breach]:
        paths, owner = self._index.purposes, f'The rule "{rule.name}" in {SETTINGS_NAME}'
        if rule.forbid:
            sources, targets = _apart(
                [select_files(each, paths, owner) for each in (rule.sources, rule.forbid)], owner
            )
            yield from self._forbidden(rule, sources, targets, sources)
        elif rule.layers:
            layers = _apart([select_files(each, paths, owner) for each in rule.layers], owner)
            everything = set[str]().union(*layers)
            for at, layer in enumerate(layers):
                yield from self._forbidden(rule, layer, set[str]().union(*layers[:at]), everything)
        elif rule.independent:
            modules = self._modules(rule, owner)
            everything = set[str]().union(*modules)
            for module in modules:
                yield from self._forbidden(rule, module, everything - module, everything)
        elif rule.no_cycles:
            yield from self._cycles(rule, select_files(rule.no_cycles, paths, owner))
        else:
            yield from self._requests(rule, select_files(rule.no_unmatched_requests, paths, owner))

    def _modules(self, rule: Rule, owner: str) -> list[set[str]]:
        """The files of each folder or file that an `independent` rule matches."""
        chosen = select_files(rule.independent, self._index.purposes, owner)
        modules: dict[str, set[str]] = defaultdict(set)
        for glob in listed(rule.independent):
            if not glob.startswith("!"):
                for path, module in matches(glob, self._index.purposes, owner).items():
                    if path in chosen:
                        modules[module].add(path)
        if len(modules) < 2:
            raise InsightError(f'{owner} matches one module. "a/*/" matches each folder in a.')
        return _apart(list(modules.values()), owner)

    def _forbidden(
        self, rule: Rule, sources: set[str], targets: set[str], ruled: set[str]
    ) -> Iterator[_Breach]:
        """Each dependency of a source that is, or that leads to, a target.

        A chain passes through no `ruled` file, since that file answers for the rest itself.
        """
        ways = ShortestPaths[str, Dependency](targets)
        level = sorted(targets) if rule.indirect is not False else []
        while level:
            level = ways.advance(
                (path, each.source, each)
                for path in level
                for each in self._loaded_by[path]
                if each.source not in ruled
            )
        for path in sorted(sources):
            for first in sorted(self._from[path], key=lambda each: each.line):
                if first.target in (targets if first.is_remote else ways):
                    chain = [first, *reversed(ways.to(first.target)[1])]
                    through = f" through {first.target}" if chain[1:] else ""
                    message = f"It depends on {chain[-1].target}{through}."
                    found = _violation(rule, chain, chain[-1].target, message)
                    yield _Breach(Entry(rule.name, path, first.target), lambda found=found: found)

    def _cycles(self, rule: Rule, paths: set[str]) -> Iterator[_Breach]:
        """Each dependency that is part of a cycle, so that a baseline notices one more."""
        import networkx

        def unit(path: str) -> str:
            return path.rpartition("/")[0] if rule.between == "folders" else path

        inside = [
            each
            for each in self._dependencies
            if {each.source, each.target} <= paths
            and unit(each.source) != unit(each.target)
            and not each.is_remote
        ]
        first = {(unit(each.source), unit(each.target)): each for each in reversed(inside)}
        graph = networkx.DiGraph(sorted(first))
        components = networkx.strongly_connected_components(graph)
        knot = {member: at for at, members in enumerate(components) for member in members}
        shown: set[tuple[str, str]] = set()

        def report(closing: Dependency) -> Violation | None:
            start, second = unit(closing.source), unit(closing.target)
            if (start, second) in shown:
                return None
            back = list(pairwise(networkx.shortest_path(graph, second, start)))
            shown.update([(start, second), *back])
            message = f"It is in a cycle of {len(back) + 1:,} {rule.between or 'files'}."
            chain = [closing, *(first[pair] for pair in back)]
            return _violation(rule, chain, closing.target, message)

        for each in inside:
            if knot[unit(each.source)] == knot[unit(each.target)]:
                entry = Entry(rule.name, each.source, each.target)
                yield _Breach(entry, lambda each=each: report(each))

    def _requests(self, rule: Rule, paths: set[str]) -> Iterator[_Breach]:
        for each in self._index.unmatched:
            if each.kind == HTTP and each.path in paths and not each.candidates:
                name = clipped(each.name, MAX_NAME_CHARACTERS)
                found = Violation(
                    rule=rule.name,
                    file_path=each.path,
                    line=each.line,
                    target=name,
                    message=f"No route fits {name}.",
                    chain=[],
                )
                yield _Breach(Entry(rule.name, each.path, name), lambda found=found: found)


def _apart(groups: list[set[str]], owner: str) -> list[set[str]]:
    """Give a file that is in several groups to the smallest, which names it most exactly."""
    taken: set[str] = set()
    own: dict[int, set[str]] = {}
    for at in sorted(range(len(groups)), key=lambda at: len(groups[at])):
        own[at] = groups[at] - taken
        if not own[at]:
            raise InsightError(
                f"{owner} has the same files on two sides, such as {min(groups[at])}."
            )
        taken |= own[at]
    return [own[at] for at in range(len(groups))]


def _violation(rule: Rule, chain: list[Dependency], target: str, message: str) -> Violation:
    return Violation(
        rule=rule.name,
        file_path=chain[0].source,
        line=chain[0].line,
        target=target,
        message=message,
        chain=[each.step for each in chain],
    )


def _description(rule: Rule) -> str:
    def joined(globs: str | list[str]) -> str:
        return ", ".join(listed(globs))

    if rule.forbid:
        return f"{joined(rule.sources)} must not depend on {joined(rule.forbid)}."
    if rule.layers:
        return f"No layer may depend on an earlier one: {'; '.join(map(joined, rule.layers))}."
    if rule.independent:
        return f"These must not depend on each other: {joined(rule.independent)}."
    if rule.no_cycles:
        return f"The {rule.between or 'files'} of {joined(rule.no_cycles)} must form no cycle."
    return f"Each request in {joined(rule.no_unmatched_requests)} must fit a route."
