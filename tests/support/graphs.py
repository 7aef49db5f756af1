"""Small hand-made graphs, and strategies for damaged ones."""

from hypothesis import strategies as st

from insight.schemas._vocabulary import NO_COMMIT, make_edge


def node(id, **fields):
    type_, _, rest = id.partition(":")
    return {
        "id": id,
        "type": type_,
        "name": rest,
        "filePath": rest.partition(":")[0],
        "summary": "Does a job.",
        "tags": ["core"],
        "complexity": "simple",
    } | fields


def layer(name, *ids):
    return {"id": f"layer:{name}", "name": name, "description": "A part.", "nodeIds": list(ids)}


def step(order, *ids):
    return {"order": order, "title": f"Stop {order}", "description": "Look.", "nodeIds": list(ids)}


def graph(**parts):
    """A graph with nothing wrong in it, unless `parts` says otherwise."""
    return {
        "version": "1.0.0",
        "project": {
            "name": "mill",
            "languages": ["python"],
            "frameworks": [],
            "description": "Grinds.",
            "analyzedAt": "2026-01-01T00:00:00Z",
            "gitCommitHash": NO_COMMIT,
        },
        "nodes": [node("file:a.py"), node("file:b.py")],
        "edges": [make_edge("file:a.py", "file:b.py", "imports")],
        "layers": [layer("core", "file:a.py", "file:b.py")],
        "tour": [step(order, "file:a.py") for order in range(1, 6)],
    } | parts


_words = st.sampled_from(["", " ", "file:a.py", "a.py", "Func", "tested_by", "LOW", "to", "7e1x"])
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | _words | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_words, inner, max_size=3),
    max_leaves=4,
)


def _damaged(entry, *optional):
    changes = st.dictionaries(st.sampled_from([*entry, *optional, "x"]), json_values, max_size=2)
    return st.lists(changes.map(lambda change: entry | change) | json_values, max_size=4)


damaged_graphs = st.builds(
    graph,
    nodes=_damaged(node("file:test_a.py"), "lineRange", "domainMeta").map(
        lambda nodes: graph()["nodes"] + nodes
    ),
    edges=_damaged(graph()["edges"][0], "description"),
    layers=_damaged(graph()["layers"][0], "nodes"),
    tour=_damaged(graph()["tour"][0], "languageLesson"),
)
