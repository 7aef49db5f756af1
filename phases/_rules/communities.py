"""Louvain communities. Importing a graph library for them took a fifth of a small build's time."""

from collections import defaultdict
from collections.abc import Iterable

MAX_ROUNDS = 500
"""Of moving nodes, at one level. It only bounds the time that a freak graph can take."""

_Graph = dict[int, dict[int, int]]
"""Each node's neighbours, with weights. A loop holds the ends of the links within a community."""


def communities_of(links: Iterable[tuple[int, int]]) -> list[set[int]] | None:
    """The same links in the same order give the same groups. None if they do not settle."""
    graph: _Graph = defaultdict(dict)
    for one, other in links:
        graph[one][other] = graph[other][one] = 1
    members = {node: {node} for node in graph}
    while (home := _settle(graph)) is not None:
        if len(set(home.values())) == len(graph):
            return list(members.values())
        merged: _Graph = defaultdict(lambda: defaultdict(int))
        joined: dict[int, set[int]] = defaultdict(set)
        for node, neighbours in graph.items():
            joined[home[node]] |= members[node]
            for other, weight in neighbours.items():
                merged[home[node]][home[other]] += weight
        graph, members = merged, joined
    return None


def _settle(graph: _Graph) -> dict[int, int] | None:
    """Move each node to the community where it adds most to modularity, until none would move."""
    degree = {node: sum(neighbours.values()) for node, neighbours in graph.items()}
    total, held = sum(degree.values()), dict(degree)
    home = {node: node for node in graph}
    for _ in range(MAX_ROUNDS):
        has_moved = False
        for node, neighbours in graph.items():
            old = home[node]
            held[old] -= degree[node]
            ties = {old: 0}  # First, so that a draw leaves the node where it is.
            for other, weight in neighbours.items():
                if other != node:
                    ties[home[other]] = ties.get(home[other], 0) + weight
            gains = {each: tie * total - held[each] * degree[node] for each, tie in ties.items()}
            home[node] = max(gains, key=gains.__getitem__)
            held[home[node]] += degree[node]
            has_moved |= home[node] != old
        if not has_moved:
            return home
    return None
