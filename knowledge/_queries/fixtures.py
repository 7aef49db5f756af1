"""Which tests a test framework runs something for: pytest's fixtures, and set-up methods."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from ...analysis._test_files import is_test_name
from .._index.rows import Node
from .context import Context

_HOOK_NAMES = re.compile(
    r"(async)?_?(set_?up|tear_?down|before_?(each|all)|after_?(each|all))(_?\w+)?", re.IGNORECASE
)
_HOOK_MARKS = re.compile(r"Before|After|SetUp|TearDown|TestInitialize|TestCleanup")
_AUTOUSE = re.compile(r"\bautouse\s*=\s*(?!False)\S")
_RENAMED = re.compile(r"""\bname\s*=\s*["'](\w+)["']""")
_REQUESTS = ("usefixtures", "getfixturevalue", "lazy_fixture")
_QUOTED_NAME = re.compile(r"""["'](\w+)["']""")
# A request that is spread over lines has its arguments within this many of its site.
_REQUEST_LINES = 3


def is_runnable(node: Node) -> bool:
    """A test file stands for its top-level code, which is where `it("…", …)` cases are."""
    if node.is_file:
        return is_test_name(node.path) and not node.name.startswith(("conftest.", "setupTests."))
    return bool(node.is_test)


class Fixtures:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._index = context.index
        self._lines: dict[str, list[str]] = {}

    def is_one(self, node: Node) -> bool:
        return node.purpose == "test" and "fixture" in self._marks(node)

    def served_by(self, node: Node) -> Iterator[tuple[Node, str]]:
        """What runs with the help of this function of the tests, and in which way."""
        marks = self._marks(node)
        owner = node.qualified.rpartition(".")[0]
        if "fixture" in marks:
            yield from ((user, "uses the fixture") for user in self._users(node, owner))
        elif _HOOK_NAMES.fullmatch(node.name) or any(map(_HOOK_MARKS.match, marks)):
            yield from ((each, "is set up by") for each in self._surroundings(node, owner))

    def _marks(self, node: Node) -> list[str]:
        return [each.rpartition(".")[2] for each in self._index.details(node).decorators]

    def _users(self, fixture: Node, owner: str) -> list[Node]:
        source = "\n".join(self._source(fixture.path)[fixture.first - 1 : fixture.last])
        decorators = source.partition(f"def {fixture.name}")[0]
        is_shared = posixpath.basename(fixture.path) == "conftest.py"
        folder = fixture.path.removesuffix("conftest.py")
        # Where the file has changed since the build, the worst is assumed.
        if not source or _AUTOUSE.search(decorators):
            if not is_shared:
                return self._surroundings(fixture, owner)
            paths = (path for path in self._index.test_files if path.startswith(folder))
            return [node for node in self._index.in_files(paths) if node.is_test]
        name = renamed[1] if (renamed := _RENAMED.search(decorators)) else fixture.name
        takers = self._index.nodes(self._index.functions_by_parameter.get(name, [])).values()
        users = [each for each in takers if each.is_test or self.is_one(each)]
        users += self._index.nodes(self._requests.get(name, [])).values()
        if is_shared:
            return [each for each in users if each.path.startswith(folder)]
        # A module that holds no tests lends its fixtures as a plugin, or by being imported.
        is_lent = fixture.path not in self._index.test_files
        return [each for each in users if is_lent or each.path == fixture.path]

    def _surroundings(self, node: Node, owner: str) -> list[Node]:
        """The class that it is a method of, or else its file."""
        beside = self._index.in_files([node.path])
        return [each for each in beside if each.qualified == (owner or node.path)]

    @cached_property
    def _requests(self) -> dict[str, list[int]]:
        """The functions, classes and files that ask for each fixture by a string."""
        found: dict[str, list[int]] = {}
        sites = self._index.sites_named(_REQUESTS)
        nodes = self._index.nodes(source for _, source, _ in sites)
        for _, source, line in sites:
            near = self._source(nodes[source].path)[line - 1 : line - 1 + _REQUEST_LINES]
            for name in _QUOTED_NAME.findall(" ".join(near).partition(")")[0]):
                found.setdefault(name, []).append(source)
        return found

    def _source(self, path: str) -> list[str]:
        if path not in self._lines:
            text = self._context.text(path)
            self._lines[path] = text.split("\n") if text else []
        return self._lines[path]
