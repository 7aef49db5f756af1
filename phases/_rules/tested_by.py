"""Make `tested_by` edges run from a production file to its test, and add those that names imply."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ...analysis._test_files import is_paired_test, production_candidates
from ...schemas._graph_types import EdgeDict, NodeDict
from ...schemas._vocabulary import make_edge, with_tested_tag
from .edges import heaviest_edges


class TestLinks(NamedTuple):
    edges: list[EdgeDict]
    tagged: dict[str, NodeDict]
    """Copies of the production nodes that have a test, with the tag, by id."""
    dropped: list[EdgeDict]


def link_tests(nodes: Mapping[str, NodeDict], claimed: Iterable[EdgeDict]) -> TestLinks:
    """Every `tested_by` edge of the graph, given its nodes by id and the edges claimed so far."""
    paths = {id: _path(node) for id, node in nodes.items() if id.startswith("file:")}
    tests = {id for id, path in paths.items() if is_paired_test(path)}
    production = paths.keys() - tests

    oriented, dropped = [], []
    for edge in claimed:
        source, target = edge["source"], edge["target"]
        if source in production and target in tests:
            oriented.append(edge)
        elif source in tests and target in production:
            oriented.append(edge | {"source": target, "target": source, "direction": "forward"})
        else:
            dropped.append(edge)
    edges = list(heaviest_edges(oriented).values())

    production_at = {path: id for id, path in paths.items() if id in production}
    for test in sorted(tests - {edge["target"] for edge in edges}):
        for candidate in production_candidates(paths[test]):
            if candidate in production_at:
                edges.append(make_edge(production_at[candidate], test, "tested_by"))
                break
    tagged = {edge["source"]: with_tested_tag(nodes[edge["source"]]) for edge in edges}
    return TestLinks(edges, tagged, dropped)


def _path(node: NodeDict) -> str:
    path = node.get("filePath")
    return path if path and isinstance(path, str) else node["id"].removeprefix("file:")
