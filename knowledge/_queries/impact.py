"""What a change can reach, and which tests to run for it."""

from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from .._answers.answers import Impact, Tests
from .._answers.parts import Affected, FileCount
from .._index.rows import Node
from .context import Context, symbol
from .fixtures import is_runnable
from .neighbours import with_members
from .pytest_arguments import pytest_arguments
from .reach import Reach
from .runners import Runners

# The room that a command gets, for each entry that a list may have.
_COMMAND_CHARACTERS = 60


def impact(context: Context, node: Node, limit: int | None) -> Impact:
    reach = Reach(context, _whole(context, node))
    reach.follow()
    found = sorted(reach.reached(), key=lambda each: each.purpose == "test")
    files, ends = _by_file(found), reach.trail_ends()

    def make(most: int) -> Impact:
        fewer = most if limit else max(1, most // 3)
        return Impact(
            node=symbol(node),
            total=len(found),
            results=[reach.shown(each) for each in found[:most]],
            test_total=sum(each.purpose == "test" for each in found),
            file_total=len(files),
            files=files[:fewer],
            trail_end_total=len(ends),
            trail_ends=ends[:fewer],
        )

    return context.bounded(make, limit)


def tests(
    context: Context, node: Node, coverage: Path | None, for_pytest: bool, limit: int | None
) -> Tests:
    reach = Reach(context, _whole(context, node))
    reach.follow()
    selection = Selection(context, reach, coverage)
    arguments = selection.arguments() if for_pytest else None
    answer = context.bounded(lambda most: selection.shown(most, limit is None, node), limit)
    answer.pytest_arguments = arguments
    return answer


class Selection:
    """The tests for what a walk started from. Coverage data takes the place of inference."""

    def __init__(self, context: Context, reach: Reach, coverage: Path | None) -> None:
        self._context, self._reach = context, reach
        self._ends = reach.trail_ends()
        self._covering: dict[int, Node] = {}
        if coverage is not None:
            from .coverage import covering_tests

            starts = [reach.nodes[key] for key in reach.starts]
            self._covering = covering_tests(context, coverage, starts)
        else:
            reach.infer()
        starts = sorted((reach.nodes[key] for key in reach.starts), key=lambda each: each.place)
        found = [each for each in [*starts, *reach.reached()] if is_runnable(each)]
        covering = sorted(self._covering.values(), key=lambda each: each.place)
        self._tests = list({each.key: each for each in [*found, *covering]}.values())
        self._importers = self._by_imports()
        self._runners = Runners(context, self._tests)
        if unknown := self._runners.unknown:
            context.notices.append(
                f"Test files in no command, since their runner is not known: {len(unknown):,}, "
                f"such as {unknown[0]}."
            )

    def shown(self, most: int, is_brief: bool, node: Node | None = None) -> Tests:
        fewer = max(1, most // 3) if is_brief else most
        files, reach = _by_file(self._tests), self._reach
        commands = self._runners.commands(longest=most * _COMMAND_CHARACTERS)
        return Tests(
            node=node and symbol(node),
            total=len(self._tests),
            resolved_total=sum(
                each.key in reach.nodes and each.key not in reach.inferred for each in self._tests
            ),
            suite_total=_suite_size(self._context),
            results=[self._test(each) for each in self._tests[:most]],
            file_total=len(files),
            files=files[:fewer],
            possible_total=len(self._importers),
            possible=[make() for make in self._importers[:fewer]],
            trail_end_total=len(self._ends),
            trail_ends=self._ends[:fewer],
            command_total=len(commands),
            commands=commands[:most],
        )

    def arguments(self) -> list[str]:
        return pytest_arguments(self._context, self._tests)

    def _test(self, node: Node) -> Affected:
        if node.key not in self._reach.nodes:
            return symbol(node, Affected, brief=True, depth=0, basis="coverage", at=None, chain=[])
        shown = self._reach.shown(node)
        if node.key in self._covering:
            shown.basis = "coverage"
        return shown

    def _by_imports(self) -> list[Callable[[], Affected]]:
        """Test files with no selected test that import, however indirectly, a file reached."""
        index, reach = self._context.index, self._reach
        paths = {n.path for key, n in reach.nodes.items() if key in reach.starts or n.is_file}
        level = {node.key: node for node in map(index.file_nodes.get, paths) if node}
        imports: dict[int, Node | None] = dict.fromkeys(level)
        selected, found = {each.path for each in self._tests}, []
        while level:
            links = [
                each for each in index.links_to(level, "imports") if each.source not in imports
            ]
            for link in sorted(links, key=lambda each: level[each.target].place):
                imports.setdefault(link.source, level[link.target])
            level = index.nodes(each.source for each in links)
            fresh = [n for n in level.values() if is_runnable(n) and n.path not in selected]
            found += sorted(fresh, key=lambda each: each.place)

        def shown(file: Node) -> Affected:
            chain, next_file = [], imports[file.key]
            while next_file:
                chain.append(f"imports {next_file.path}")
                next_file = imports[next_file.key]
            return symbol(
                file, Affected, brief=True, depth=len(chain), basis="inferred", at=None, chain=chain
            )

        return [lambda file=file: shown(file) for file in found]


def _whole(context: Context, node: Node) -> set[int]:
    """The keys of a node, its members, and the fields, constants and the like of any of them."""
    keys = with_members(context, node)
    parents = context.index.parents_of_declared([node.path])
    # What a function assigns to a field is only one of the field's values.
    holders = {key for key, each in context.index.nodes(keys).items() if each.type != "function"}
    return keys | {key for key, parent in parents.items() if parent in holders}


def _suite_size(context: Context) -> int:
    index = context.index
    unnamed = (n for n in index.file_nodes.values() if n.path not in index.test_files)
    return len(index.test_keys) + sum(n.purpose == "test" and is_runnable(n) for n in unnamed)


def _by_file(nodes: Iterable[Node]) -> list[FileCount]:
    """Count by file, in the order in which the files first appear."""
    counts = Counter(each.path for each in nodes if each.path)
    return [FileCount(file_path=path, count=count) for path, count in counts.items()]
