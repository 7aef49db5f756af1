"""A graph seen file by file: what each is for, how much it holds and which others it uses."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from ...analysis._describe.purpose import Purpose, is_test_name, purpose_of
from ...schemas._json import Json
from ...schemas._vocabulary import FILE_LEVEL_TYPES

_USES = frozenset({"imports", "calls", "inherits", "implements", "routes"})
_COMPLEXITY_WEIGHTS = {"simple": 1.0, "moderate": 2.0, "complex": 3.0}
_ASSET_WEIGHT = 0.2
# In a project with no source, the commonest of these is its subject.
_STAND_INS = (Purpose.EXAMPLE, Purpose.ASSET, Purpose.DOCUMENTATION, Purpose.TOOLING, Purpose.TEST)


class Survey:
    """`files` maps each path to its own node, and `ids` to all its file-level nodes.

    `source` lists the project's own code, whose nodes are in `nodes` by id and in `members` by
    path. `uses[a][b]` holds the edges from source file `a` to source file `b`.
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
        own = self.nodes
        for edge in [e for e in edges if e["source"] in own and e["type"] in _USES]:
            if target := own.get(edge["target"]):
                user, used = own[edge["source"]]["filePath"], target["filePath"]
                if user != used:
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

        A central file is much used, uses others and has substance. Use alone, as in PageRank,
        would put one-line helpers and re-exporting files first.
        """
        scores = {}
        for path in self.source:
            used = sum(self.strengths[user][path] for user in self.users[path])
            reach = 1 + math.log1p(sum(self.strengths[path].values()))
            scores[path] = math.sqrt((1 + used) * self.weight(path) * reach)
        top = max(scores.values(), default=1.0)
        return {path: round(score / top, 6) for path, score in scores.items()}

    def most_central(self, paths: Sequence[str]) -> list[str]:
        """The source files among the paths, most central first."""
        scores = self.centrality
        return sorted((p for p in paths if p in scores), key=lambda path: (-scores[path], path))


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
