"""A graph seen file by file: what each is for, how much it holds and which others it uses."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from ...analysis._describe.purpose import (
    CONTAINER_FOLDERS,
    FRONT_STEMS,
    Purpose,
    is_test_name,
    purpose_of,
)
from ...analysis._describe.wording import stem_of, words
from ...schemas._json import Json
from ...schemas._vocabulary import FILE_LEVEL_TYPES

_USES = frozenset({"imports", "calls", "inherits", "implements", "routes"})
_COMPLEXITY_WEIGHTS = {"simple": 1.0, "moderate": 2.0, "complex": 3.0}
_ASSET_WEIGHT = 0.2
# Use from the same folder says less about a file's place in the whole.
_NEIGHBOUR_DISCOUNT = 0.4
# How much more a definition counts if it is exported, and again if its file is named for it.
_STANDS_OUT = 4
# In a project with no source, the commonest of these is its subject.
_STAND_INS = (Purpose.EXAMPLE, Purpose.ASSET, Purpose.DOCUMENTATION, Purpose.TOOLING, Purpose.TEST)


class Survey:
    """`files` maps each path to its own node, and `ids` to all its file-level nodes.

    `source` lists the project's own code, whose nodes are in `nodes` by id and in `members` by
    path. `uses[a][b]` holds the edges from source file `a` to source file `b`, and
    `outside_uses[b]` those from tests, examples and scripts.
    """

    def __init__(self, nodes: Sequence[Json], edges: Sequence[Json]) -> None:
        self.files: dict[str, Json] = {}
        self.ids: dict[str, list[str]] = defaultdict(list)
        for node in nodes:
            if node["type"] in FILE_LEVEL_TYPES:
                path = node.get("filePath") or ""
                self.ids[path].append(node["id"])
                if path not in self.files or node["id"] == f"{node['type']}:{path}":
                    self.files[path] = node
        self.purposes = _purposes(sorted(self.files))
        self.source = [path for path, found in self.purposes.items() if found is Purpose.SOURCE]
        source = set(self.source)
        self.nodes = {node["id"]: node for node in nodes if node.get("filePath") in source}
        self.members: dict[str, list[Json]] = {path: [] for path in self.source}
        for node in self.nodes.values():
            self.members[node["filePath"]].append(node)
        self.uses: dict[str, dict[str, list[Json]]] = {path: {} for path in self.source}
        self.outside_uses: dict[str, list[Json]] = {path: [] for path in self.source}
        path_of = {id: node["filePath"] for id, node in self.nodes.items()}.get
        for edge in edges:
            if edge["type"] in _USES and (used := path_of(edge["target"])):
                if (user := path_of(edge["source"])) is None:
                    self.outside_uses[used].append(edge)
                elif user != used:
                    self.uses[user].setdefault(used, []).append(edge)

    def weight(self, path: str) -> float:
        """How much there is to read. It grows slower than length, so no one file decides."""
        if path not in self.uses:
            return _ASSET_WEIGHT
        by_length = _COMPLEXITY_WEIGHTS.get(self.files[path].get("complexity", ""), 1.0)
        return by_length * math.sqrt(len(self.members[path]))

    @cached_property
    def strengths(self) -> dict[str, dict[str, float]]:
        """How strongly each source file depends on others: many edges count, but not in full."""
        return {
            user: {used: math.sqrt(len(edges)) for used, edges in sorted(targets.items())}
            for user, targets in self.uses.items()
        }

    @cached_property
    def users(self) -> dict[str, list[str]]:
        users: dict[str, list[str]] = {path: [] for path in self.source}
        for user, targets in self.uses.items():
            for used in targets:
                users[used].append(user)
        return users

    @cached_property
    def centrality(self) -> dict[str, float]:
        """A score above 0 and up to 1 for each source file.

        A central file is long, uses others, and is much used, also by the tests, which show what
        users touch. Use alone, as in PageRank, would put one-line helpers first.
        """
        scores = {}
        for path in self.source:
            folder = path.rpartition("/")[0] + "/"
            used = math.sqrt(len(self.outside_uses[path])) + sum(
                self.strengths[user][path] * (_NEIGHBOUR_DISCOUNT if user.startswith(folder) else 1)
                for user in self.users[path]
            )
            reach = 1 + sum(self.strengths[path].values())
            lines = max(
                (n["lineRange"][1] for n in self.members[path] if "lineRange" in n), default=1
            )
            scores[path] = math.sqrt((1 + used) * math.sqrt(lines * reach))
        top = max(scores.values(), default=1.0)
        return {path: round(score / top, 6) for path, score in scores.items()}

    def most_central(self, paths: Sequence[str]) -> list[str]:
        """The source files among the paths, most central first."""
        scores = self.centrality
        return sorted((p for p in paths if p in scores), key=lambda path: (-scores[path], path))

    def key_definitions(self, path: str) -> list[Json]:
        """A source file's outermost definitions that stand out by size and by use, best first."""
        uses: Counter[str] = Counter()
        for edges in (self.uses[user][path] for user in self.users[path]):
            uses.update({dotted_name(self.nodes[e["target"]]).partition(".")[0] for e in edges})
        name = words(stem_of(path))
        named = {
            dotted_name(node): node
            for node in self.members[path]
            if "lineRange" in node and "test-case" not in node["tags"]
        }
        lines: Counter[str] = Counter()
        for key, node in named.items():
            first, last = node["lineRange"]
            owner = named.get(key.rpartition(".")[0])
            if owner is None:
                lines[key] += last - first + 1
            elif not owner["lineRange"][0] <= first <= owner["lineRange"][1]:
                # As in Go and Rust, where methods are written outside their type.
                lines[dotted_name(owner)] += last - first + 1
        weights = {
            key: count
            * (1 + uses[key])
            * (_STANDS_OUT if words(key) == name else 1)
            * (_STANDS_OUT if "exported" in named[key]["tags"] else 1)
            for key, count in lines.items()
        }
        top = [key for key in weights if is_public(named[key])] or list(weights)
        top.sort(key=weights.__getitem__, reverse=True)
        return [named[key] for key in top if _STANDS_OUT * weights[key] >= weights[top[0]]]

    def short_name(self, path: str) -> str:
        """A file's name, with its folder where the name alone would not tell which."""
        *folders, name = path.split("/")
        if self._namesakes[name] < 2 and stem_of(path) not in FRONT_STEMS:
            return name
        telling = [at for at, each in enumerate(folders) if each.lower() not in CONTAINER_FOLDERS]
        return "/".join([*folders[max(telling, default=0) :], name])

    @cached_property
    def _namesakes(self) -> Counter[str]:
        return Counter(path.rpartition("/")[2] for path in self.source)


def dotted_name(node: Json) -> str:
    """A definition's name within its file, such as `Class.method`. Empty for a file."""
    return node["id"].partition(f":{node['filePath']}:")[2].partition("~")[0]


def is_public(node: Json) -> bool:
    return "lineRange" in node and node["name"] != "default" and not node["name"].startswith("_")


def _purposes(paths: list[str]) -> dict[str, Purpose]:
    purposes = {path: purpose_of(path) for path in paths}
    # A path alone cannot tell whether a package named `test` holds tests; its other files can.
    nested = [path for path in paths if "/test/" in path]
    suites = {path.partition("/test/")[0] for path in nested if is_test_name(path)}
    purposes |= {path: Purpose.TEST for path in nested if path.partition("/test/")[0] in suites}
    present = set(purposes.values())
    if Purpose.SOURCE not in present:
        counts = Counter(purposes.values())
        subject = max(_STAND_INS, key=lambda purpose: counts[purpose])
        purposes |= {path: Purpose.SOURCE for path in paths if purposes[path] is subject}
    return purposes
