"""The impact graph: the linker's results seen file by file, and what a change reaches in it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from ...analysis._analysis import Analysis
from ...analysis._linker.links import Link
from ...analysis._test_files import production_candidates
from .claims import STRUCTURED, CamelStruct
from .identity import identity_without
from .kinds import CONFIG, DOCS, GENERATED, SOURCE, TEST, scope_of

BUILDER_VERSION = "1"

_CONTRACTS = ("inherits", "implements", "overrides")
# Of several links between two files, the edge takes the first type here.
_TYPES = (GENERATED, TEST, DOCS, CONFIG, "contract", "dependency", "consumer")


class Edge(
    CamelStruct,
    kw_only=True,
    gc=False,
    rename={"used": "from", "user": "to", "strength": "evidenceStrength"},
):
    used: str
    user: str
    type: str
    source: str
    """The kind of link that it stands for."""
    strength: str = STRUCTURED


class GraphStats(CamelStruct, kw_only=True):
    resolved_references: int
    unresolved_references: list[str]
    unknown_consumer_paths: list[str]


class ImpactGraph(CamelStruct, kw_only=True):
    schema_version: str = "ImpactGraphV1"
    builder_version: str = BUILDER_VERSION
    edges: list[Edge]
    coverage: float
    stats: GraphStats
    identity: str = ""

    def uses(self) -> dict[str, list[str]]:
        """For each file, the files that it uses."""
        found: dict[str, list[str]] = defaultdict(list)
        for edge in self.edges:
            found[edge.user].append(edge.used)
        return found


def impact_graph(analysis: Analysis, kinds: Mapping[str, str]) -> ImpactGraph:
    best: dict[tuple[str, str], tuple[int, str]] = {}
    for used, user, type, source in _edges(analysis, kinds):
        rank = (_TYPES.index(type), source)
        best[used, user] = min(rank, best.get((used, user), rank))
    linked = analysis.imports()
    stats = GraphStats(
        resolved_references=sum(each.resolved for each in linked.values()),
        unresolved_references=[
            f"{path}:{line}" for path, each in linked.items() for _, line in each.broken
        ],
        unknown_consumer_paths=[p for p in linked if analysis.facts(p).has_computed_import],
    )
    local = stats.resolved_references + len(stats.unresolved_references)
    graph = ImpactGraph(
        edges=[
            Edge(used=used, user=user, type=_TYPES[rank], source=source)
            for (used, user), (rank, source) in sorted(best.items())
        ],
        coverage=stats.resolved_references / local if local else 1.0,
        stats=stats,
    )
    graph.identity = identity_without(graph, "identity")
    return graph


def reach(
    changed: Collection[str], graph: ImpactGraph, before: ImpactGraph, paths: Collection[str]
) -> set[str]:
    """Find the files that a change affects.

    They are its users at any distance, its direct dependencies, and the scope of a changed setting.
    `changed` includes what was deleted. An edit can break a link, so former users count too.
    """
    users: dict[str, list[str]] = defaultdict(list)
    for edge in graph.edges:
        users[edge.used].append(edge.user)
    found = {*changed, *(edge.user for edge in before.edges if edge.used in changed)}
    pending = list(found)
    while pending:
        fresh = [user for user in users.get(pending.pop(), ()) if user not in found]
        found.update(fresh)
        pending += fresh
    found.update(edge.used for edge in graph.edges if edge.user in changed)
    for governs in filter(None, map(scope_of, changed)):
        found.update(filter(governs, paths))
    return found.intersection(paths)


def _edges(analysis: Analysis, kinds: Mapping[str, str]) -> Iterator[tuple[str, str, str, str]]:
    for path in analysis.surfaces:
        links = analysis.links(path)
        for other in {end.path for each in links.referents for end in each.targets} - {path}:
            yield other, path, "consumer" if kinds[path] == SOURCE else kinds[path], "uses"
        for link in links.links:
            # An extension links two definitions that may both be in other files.
            for other in {link.source.path, link.target.path} - {path}:
                if link.kind == "defines_schema" and kinds[other] == GENERATED:
                    yield path, other, GENERATED, link.kind
                else:
                    yield other, path, _type(link, kinds[other], kinds[path]), link.kind
        tested = (each for each in production_candidates(path) if each in kinds)
        if subject := next(tested, None):
            yield subject, path, TEST, "name"


def _type(link: Link, used: str, user: str) -> str:
    if user != SOURCE:
        return user
    if used == CONFIG:
        return CONFIG
    if link.kind in _CONTRACTS or link.target.kind in ("schema", "table", "endpoint"):
        return "contract"
    return "dependency" if link.kind == "imports" else "consumer"
