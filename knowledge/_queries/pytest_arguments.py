"""Selected tests as arguments for pytest."""

from collections import defaultdict

from ...storage._index.rows import Node
from .context import Context


def pytest_arguments(context: Context, tests: list[Node]) -> list[str]:
    """Paths are from the project's root. A file whose tests are all selected is one argument."""
    index = context.index
    tests = [each for each in tests if each.path.endswith(".py")]
    methods = {each.key: each for each in tests if "." in each.qualified and not each.is_file}
    names: dict[str, set[str]] = defaultdict(set)
    for test in tests:
        if test.key not in methods:
            names[test.path].add("" if test.is_file else test.name)
    own: dict[int, list[str]] = defaultdict(list)
    for link in index.links_to(methods, "contains"):
        own[link.source].append(methods[link.target].name)
    for key, inherited in own.items():
        for cls in _collected(context, key):
            names[cls.path].update(f"{cls.qualified}.{name}" for name in inherited)
    suite: dict[str, set[str]] = defaultdict(set)
    for node in index.in_files(names):
        if node.is_test:
            suite[node.path].add(node.qualified)
    arguments = []
    for path, selected in sorted(names.items()):
        argument = f"./{path}" if path.startswith(("-", "@")) else path
        if "" in selected or suite[path] <= selected:
            arguments.append(argument)
        else:
            arguments += [f"{argument}::{name.replace('.', '::')}" for name in sorted(selected)]
    return arguments


def _collected(context: Context, key: int) -> list[Node]:
    """A class and its subclasses, without the mixins, which pytest would fail to find."""
    index = context.index
    family, fresh = {key}, {key}
    while fresh:
        fresh = {link.source for link in index.links_to(fresh, "inherits")} - family
        family |= fresh
    return [cls for cls in index.nodes(family).values() if _is_collected(context, cls)]


def _is_collected(context: Context, cls: Node) -> bool:
    if cls.name.startswith("Test"):
        return True
    index = context.index
    lineage, fresh = {cls.key}, {cls.key}
    while fresh:
        fresh = {link.target for link in index.links_from(fresh, "inherits")} - lineage
        lineage |= fresh
    headers = (index.details(each).header for each in index.nodes(lineage).values())
    return any("TestCase" in header.partition("(")[2] for header in headers)
