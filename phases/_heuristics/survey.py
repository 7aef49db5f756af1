"""A graph seen file by file: what each is for, how much it holds and which others it uses."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from operator import itemgetter
from typing import Protocol

from ...analysis._describe.provenance import Provenance, tagged_provenance
from ...analysis._describe.purpose import CONTAINER_FOLDERS, FRONT_STEMS, Purpose
from ...analysis._describe.wording import stem_of, word_set, words
from ...analysis._structure import Structure
from ...analysis._test_files import is_test_name
from ...knowledge._index.tally import USES, Tally, Use, tally_of
from ...schemas._graph_types import EdgeDict, NodeDict
from ...schemas._vocabulary import FILE_LEVEL_TYPES

_COMPLEXITY_WEIGHTS = {"simple": 1.0, "moderate": 2.0, "complex": 3.0}
_ASSET_WEIGHT = 0.2
# Use from the same folder says less about a file's place in the whole.
_NEIGHBOUR_DISCOUNT = 0.4
# Generated code, copied code and migrations may be long, but say little about the project.
_BORROWED_DISCOUNT = 0.02
# How much more a definition counts if it is exported, and again if its file is named for it.
_STANDS_OUT = 4
# In a project with no source, the commonest of these is its subject.
_STAND_INS = (Purpose.EXAMPLE, Purpose.ASSET, Purpose.DOCUMENTATION, Purpose.TOOLING, Purpose.TEST)
# A top folder with such a name is tooling, unless more than this share of it is source.
_DEPLOYMENT = word_set("ansible contrib helm k8s kubernetes kustomize manifests release terraform")
_MAX_SCRIPT_SHARE = 0.25


class GraphByFile(Protocol):
    def nodes_of(self, path: str) -> list[NodeDict]: ...
    def edges_from(self, path: str) -> list[EdgeDict]: ...


class _GraphInMemory:
    """For a model's briefs, which are made from nodes and edges that are not in the store yet."""

    def __init__(self, nodes: Iterable[NodeDict], edges: Iterable[EdgeDict]) -> None:
        self._nodes: dict[str, list[NodeDict]] = defaultdict(list)
        self._edges: dict[str, list[EdgeDict]] = defaultdict(list)
        places, made = {}, defaultdict(list)
        for node in sorted(nodes, key=itemgetter("id")):
            if path := node.get("filePath"):
                self._nodes[path].append(node)
                places[node["id"]] = path, dotted_name(node)
        for edge in sorted(edges, key=(key := itemgetter("source", "target", "type"))):
            if maker := places.get(edge["target" if edge["type"] == "tested_by" else "source"]):
                self._edges[maker[0]].append(edge)
                made[maker[0]].append(key(edge))
        self.tallies = {
            p: tally_of(p, tagged_provenance(each), each, made[p], places.get)
            for p, each in self._nodes.items()
        }

    def nodes_of(self, path: str) -> list[NodeDict]:
        return self._nodes[path]

    def edges_from(self, path: str) -> list[EdgeDict]:
        return self._edges[path]


class Survey:
    """`files` maps each path to its own node, and `ids` to all its file-level nodes.

    `source` lists the project's own code. `uses[a][b]` is the use that source file `a` makes of
    source file `b`, and `outside_uses[b]` counts the edges from each test, example and script.
    Only a few files' nodes and edges are ever looked up.
    """

    def __init__(self, graph: GraphByFile, tallies: dict[str, Tally]) -> None:
        self._graph, self.tallies = graph, tallies
        self.files: dict[str, NodeDict] = {}
        self.ids: dict[str, list[str]] = {}
        for path in sorted(tallies):
            for node in tallies[path].file_level:
                self.ids.setdefault(path, []).append(node["id"])
                if path not in self.files or node["id"] == f"{node['type']}:{path}":
                    self.files[path] = node
        self.purposes = _purposes({path: tallies[path].purpose for path in self.files})
        self.source = [path for path, found in self.purposes.items() if found is Purpose.SOURCE]
        self.source_paths = {id: path for path in self.source for id in self.ids[path]}
        self.uses: dict[str, dict[str, Use]] = {path: {} for path in self.source}
        self.outside_uses: dict[str, Counter[str]] = {path: Counter() for path in self.source}
        for user, tally in tallies.items():
            if user in self.uses:
                self.uses[user] = {p: use for p, use in tally.uses.items() if p in self.uses}
                continue
            for used, use in tally.uses.items():
                if used in self.uses:
                    self.outside_uses[used][user] = use.edges

    @staticmethod
    def of(nodes: Iterable[NodeDict], edges: Iterable[EdgeDict]) -> "Survey":
        graph = _GraphInMemory(nodes, edges)
        return Survey(graph, graph.tallies)

    def members(self, path: str) -> dict[str, NodeDict]:
        return {node["id"]: node for node in self._graph.nodes_of(path)}

    def edges_from(self, path: str) -> list[EdgeDict]:
        return self._graph.edges_from(path) if path in self.tallies else []

    def path_of(self, id: str) -> str:
        """A node's file, or nothing for a concept."""
        return (self._structure.place_of(id) or ("", ""))[0]

    def key_of(self, id: str) -> str:
        """A node's name within its file, or nothing for the file's own node."""
        return (self._structure.place_of(id) or ("", ""))[1]

    @cached_property
    def _structure(self) -> Structure:
        return Structure({path: node["type"] for path, node in self.files.items()})

    def is_own(self, path: str) -> bool:
        """False for generated, vendored and copied UI-kit code."""
        return self.tallies[path].provenance is Provenance.OWN

    def definition_count(self, path: str) -> int:
        types = self.tallies[path].node_types
        return types.get("function", 0) + types.get("class", 0)

    def is_program(self, path: str) -> bool:
        return "entry-point" in self.files[path].get("tags", ())

    def ties(self, user: str, used: str) -> list[tuple[str, NodeDict, NodeDict]]:
        """The type, source and target of each edge by which one file uses another."""
        sources, targets = self.members(user), self.members(used)
        return [
            (edge["type"], sources[edge["source"]], targets[edge["target"]])
            for edge in self._graph.edges_from(user)
            if edge["type"] in USES and edge["source"] in sources and edge["target"] in targets
        ]

    def weight(self, path: str) -> float:
        """How much there is to read. It grows slower than length, so no one file decides."""
        if path not in self.uses or not self.is_own(path):
            return _ASSET_WEIGHT
        by_length = _COMPLEXITY_WEIGHTS.get(self.files[path].get("complexity", ""), 1.0)
        return by_length * math.sqrt(self.tallies[path].members)

    @cached_property
    def strengths(self) -> dict[str, dict[str, float]]:
        """How strongly each source file depends on others: many edges count, but not in full."""
        return {
            user: {used: math.sqrt(use.edges) for used, use in sorted(targets.items())}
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
            used = math.sqrt(self.outside_uses[path].total()) + sum(
                self.strengths[user][path] * (_NEIGHBOUR_DISCOUNT if user.startswith(folder) else 1)
                for user in self.users[path]
            )
            reach = 1 + sum(self.strengths[path].values())
            lines = self.tallies[path].last_line
            scores[path] = math.sqrt((1 + used) * math.sqrt(lines * reach))
            if not self.is_own(path) or "migration" in self.files[path].get("tags", ()):
                scores[path] *= _BORROWED_DISCOUNT
        top = max(scores.values(), default=1.0)
        return {path: round(score / top, 6) for path, score in scores.items()}

    def most_central(self, paths: Sequence[str]) -> list[str]:
        """The source files among the paths, most central first."""
        scores = self.centrality
        return sorted((p for p in paths if p in scores), key=lambda path: (-scores[path], path))

    def key_definitions(self, path: str) -> list[NodeDict]:
        """A source file's outermost definitions that stand out by size and by use, best first."""
        uses = Counter(name for user in self.users[path] for name in self.uses[user][path].names)
        name = words(stem_of(path))
        path_is_code = self.files[path]["type"] == "file"
        named = {
            dotted_name(node): node
            for node in self.members(path).values()
            if "lineRange" in node and "test-case" not in node["tags"]
            if node["type"] not in FILE_LEVEL_TYPES or not path_is_code
        }
        holding = {(key.rpartition(".")[0], node["type"]) for key, node in named.items()}
        for key in sorted(named):
            # An outer module that only gives a namespace to classes, as in Ruby, says nothing.
            only_classes = (key, "class") in holding and (key, "function") not in holding
            is_outer = key.rpartition(".")[0] not in named
            if only_classes and is_outer and named[key]["tags"][:1] == ["module"]:
                del named[key]
        lines: Counter[str] = Counter()
        spans = {key: node["lineRange"] for key, node in named.items() if "lineRange" in node}
        for key, (first, last) in spans.items():
            owner = key.rpartition(".")[0]
            if owner not in spans:
                lines[key] += last - first + 1
            elif not spans[owner][0] <= first <= spans[owner][1]:
                # As in Go and Rust, where methods are written outside their type.
                lines[owner] += last - first + 1
        weights = {
            key: count
            * (1 + uses[key])
            * (_STANDS_OUT if words(named[key]["name"]) == name else 1)
            * (_STANDS_OUT if "exported" in named[key]["tags"] else 1)
            for key, count in lines.items()
        }
        top = [key for key in weights if is_public(named[key])] or list(weights)
        top.sort(key=weights.__getitem__, reverse=True)
        return [named[key] for key in top if _STANDS_OUT * weights[key] >= weights[top[0]]]

    def short_name(self, path: str) -> str:
        """A file's name, with its folder where the name alone would not tell which."""
        *folders, name = path.split("/")
        if len(self._namesakes[name]) < 2 and stem_of(path) not in FRONT_STEMS:
            return name
        telling = [at for at, each in enumerate(folders) if each.lower() not in CONTAINER_FOLDERS]
        short = "/".join([*folders[max(telling, default=0) :], name])
        return (
            path if sum(each.endswith(f"/{short}") for each in self._namesakes[name]) > 1 else short
        )

    @cached_property
    def _namesakes(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self.source:
            found[path.rpartition("/")[2]].append(path)
        return found


def dotted_name(node: NodeDict) -> str:
    """A definition's name within its file, such as `Class.method`. Empty for a file."""
    return node["id"].partition(f":{node.get('filePath')}:")[2].partition("~")[0]


def is_public(node: NodeDict) -> bool:
    return "lineRange" in node and node["name"] != "default" and not node["name"].startswith("_")


def _purposes(purposes: dict[str, Purpose]) -> dict[str, Purpose]:
    paths = list(purposes)
    # A path alone cannot tell whether a package named `test` holds tests; its other files can.
    nested = [path for path in paths if "/test/" in path]
    suites = {path.partition("/test/")[0] for path in nested if is_test_name(path)}
    purposes |= {path: Purpose.TEST for path in nested if path.partition("/test/")[0] in suites}
    for top in filter(_is_for_deployment, {path.partition("/")[0] for path in paths}):
        held = [path for path in paths if path.startswith(f"{top}/")]
        if sum(purposes[path] is Purpose.SOURCE for path in held) < _MAX_SCRIPT_SHARE * len(held):
            used = (path for path in held if purposes[path] in (Purpose.SOURCE, Purpose.ASSET))
            purposes |= dict.fromkeys(used, Purpose.TOOLING)
    present = set(purposes.values())
    if Purpose.SOURCE not in present:
        counts = Counter(purposes.values())
        subject = max(_STAND_INS, key=lambda purpose: counts[purpose])
        purposes |= {path: Purpose.SOURCE for path in paths if purposes[path] is subject}
    return purposes


def _is_for_deployment(folder: str) -> bool:
    return not _DEPLOYMENT.isdisjoint(words(folder))
