"""Patching a graph's encoded lines gives the bytes that encoding the patched graph would."""

import random

import pytest

from insight.storage._graph_file import encode_graph
from insight.storage._lines import EDGE_KEY, NODE_KEY, between, lines_of

# It imitates the file's own layout, and makes a few entries fill a block.
AWKWARD = '\n  ],\n  "edges": [\n    ,\n    é' * 60


@pytest.mark.parametrize("seed", range(5))
def test_lines_follow_a_plain_list(seed):
    chance = random.Random(seed)

    def node():
        return {"id": f"n{chance.randrange(90)}", "type": "file", "summary": AWKWARD}

    def graph(nodes, edges):
        return encode_graph({"nodes": nodes, "edges": edges, "layers": [], "tour": []})

    held = {NODE_KEY(each): each for each in (node() for _ in range(80))}
    edges = [{"source": "a", "target": "b", "type": "calls"}]
    lines, edge_lines = lines_of(graph([held[key] for key in sorted(held)], edges), len(held), 1)
    for _ in range(60):
        new = node() | {"summary": str(chance.random())}
        key, entry = NODE_KEY(new), chance.choice([new, None])
        assert lines.put(key, entry) == (held.pop(key, None) is not None)
        held |= {key: entry} if entry else {}
        plain = [held[key] for key in sorted(held)]
        span = sorted((node()["id"],) for _ in range(2))
        assert list(lines.between(*span)) == list(between(plain, NODE_KEY, *span))
        assert graph(lines, edge_lines) == graph(plain, edges)
    assert edge_lines.put(EDGE_KEY(edges[0]), None)
    assert graph(lines, edge_lines) == graph(plain, [])
