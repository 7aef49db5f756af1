"""Walks and paths on random graphs in memory, against networkx."""

import networkx
from hypothesis import given
from hypothesis import strategies as st

from insight.knowledge._libraries.graph import (
    DIRECTIONS,
    Edge,
    MemoryGraph,
    Node,
    shortest_path,
    walk,
)

NODES = [Node(id, "thing", {}) for id in "abcdefg"]
ends = st.sampled_from("abcdefgXY")
edge_lists = st.lists(st.builds(Edge, ends, ends, st.sampled_from("pq"), st.just({})), max_size=25)


def reference(edges, types=()):
    graph = networkx.DiGraph((e.source, e.target) for e in edges if not types or e.type in types)
    graph.add_nodes_from(node.id for node in NODES)
    graph.remove_nodes_from("XY")
    return graph


@given(edge_lists, st.sampled_from(DIRECTIONS), st.integers(0, 6), st.sets(st.sampled_from("pq")))
def test_a_walk_finds_every_node_at_its_distance(edges, direction, depth, types):
    graph = reference(edges, types)
    graph = {"out": graph, "in": graph.reverse(), "both": graph.to_undirected()}[direction]
    distances = networkx.single_source_shortest_path_length(graph, "a", depth)
    del distances["a"]
    options = {"edge_types": types, "max_depth": depth, "direction": direction}
    visits = list(walk(MemoryGraph(NODES, edges), NODES[0], **options))
    assert sorted((each.node.id, each.depth) for each in visits) == sorted(distances.items())
    assert [each.depth for each in visits] == sorted(distances.values())
    assert all(networkx.is_path(graph, each.route()[0]) for each in visits)


@given(edge_lists)
def test_a_path_is_a_shortest_chain_of_real_edges(edges):
    arrival = shortest_path(MemoryGraph(NODES, edges), NODES[0], NODES[1])
    assert (arrival is not None) == networkx.has_path(reference(edges), "a", "b")
    if arrival:
        path, via = arrival.route()
        assert len(via) == networkx.shortest_path_length(reference(edges), "a", "b")
        assert all(Edge(*step, {}) in edges for step in zip(path[:-1], path[1:], via, strict=True))
