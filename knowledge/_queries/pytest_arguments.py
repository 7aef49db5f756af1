"""Selected tests as arguments for pytest."""

import configparser
import posixpath
import tomllib
from collections import defaultdict
from contextlib import suppress
from fnmatch import fnmatchcase

from .._index.rows import Node
from .context import Context
from .dispatch import descendants, lineage

_SETTINGS = {
    "pytest.ini": "pytest",
    "pyproject.toml": "pytest",
    "tox.ini": "pytest",
    "setup.cfg": "tool:pytest",
}


def pytest_arguments(context: Context, tests: list[Node], folder: str = "") -> list[str]:
    """pytest's ids for these tests, from `folder`. A wholly selected file is one argument."""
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
    for path in _in_suite(context, sorted(e for e in names if e.startswith(folder)), folder):
        selected, argument = names[path], as_argument(path.removeprefix(folder))
        if "" in selected or suite[path] <= selected:
            arguments.append(argument)
        else:
            arguments += [f"{argument}::{name.replace('.', '::')}" for name in sorted(selected)]
    return arguments


def as_argument(path: str) -> str:
    """A path that no program takes for an option."""
    return f"./{path}" if path.startswith(("-", "@")) else path


def _in_suite(context: Context, paths: list[str], folder: str) -> list[str]:
    """Tests outside `testpaths`, such as an example's, often cannot be run from the root."""
    roots = [posixpath.normpath(folder + each) for each in _test_paths(context, folder)]
    if not roots or "." in roots:
        return paths
    inside = [p for p in paths if any(fnmatchcase(f"{p}/", f"{root}/*") for root in roots)]
    if outside := sorted(set(paths) - set(inside)):
        notice = (
            f"Test files left out, since pytest's testpaths do not hold them: {len(outside):,}, "
            f"such as {outside[0]}."
        )
        if notice not in context.notices:
            context.notices.append(notice)
    return inside


def _test_paths(context: Context, folder: str) -> list[str]:
    """`testpaths`, from the first of pytest's settings files that has them."""
    for name, section in _SETTINGS.items():
        with suppress(LookupError, TypeError, ValueError, RecursionError, configparser.Error):
            if name.endswith(".toml"):
                table = tomllib.loads(context.text(folder + name))["tool"][section]
                paths = (
                    table["ini_options"]["testpaths"]
                    if "ini_options" in table
                    else table["testpaths"]
                )
            else:
                parser = configparser.ConfigParser(interpolation=None, strict=False)
                parser.read_string(context.text(folder + name))
                paths = parser[section]["testpaths"]
            return paths.split() if isinstance(paths, str) else list(map(str, paths))
    return []


def _collected(context: Context, key: int) -> list[Node]:
    """A class and its subclasses, without the mixins, which pytest would fail to find."""
    family = context.index.nodes(descendants(context, key)).values()
    return [cls for cls in family if _is_collected(context, cls)]


def _is_collected(context: Context, cls: Node) -> bool:
    if cls.name.startswith("Test"):
        return True
    index = context.index
    classes = index.nodes(lineage(context, cls.key)).values()
    headers = (index.details(each).header for each in classes)
    return any("TestCase" in header.partition("(")[2] for header in headers)
