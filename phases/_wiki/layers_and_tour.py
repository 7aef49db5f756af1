"""A wiki's layers and tour: one of each for a topic."""

from collections import defaultdict

from ...analysis._describe.wording import listing
from ...schemas._graph_types import LayerDict, NodeDict, Subgraph, TourStepDict
from ...schemas._json import Json
from ...schemas._vocabulary import kebab

OTHER = "layer:other"
STEP_ARTICLES = 3


def layers_and_tour(graph: Subgraph) -> Json:
    """A layer and a step for each topic. A node goes with the first topic or article to have it."""
    nodes = {node["id"]: node for node in graph["nodes"]}
    filed: dict[str, list[str]] = defaultdict(list)
    found_in: dict[str, list[str]] = defaultdict(list)
    for edge in graph["edges"]:
        if edge["type"] == "categorized_under":
            filed[edge["target"]].append(edge["source"])
        elif nodes[edge["target"]]["type"] in ("entity", "claim"):
            found_in[edge["source"]].append(edge["target"])
    unplaced = dict.fromkeys(nodes, True)
    layers: dict[str, LayerDict] = {}
    steps: list[TourStepDict] = []
    for topic in (node for node in nodes.values() if node["type"] == "topic"):
        articles = filed[topic["id"]]
        members = [topic["id"], *articles, *(id for each in articles for id in found_in[each])]
        id = f"layer:{kebab(topic['name']) or 'topic'}"
        while id in layers:
            id += f"-{len(layers) + 1}"
        layers[id] = _layer(id, topic["name"], topic["summary"])
        layers[id]["nodeIds"] += [each for each in members if unplaced.pop(each, False)]
        if articles:
            steps.append(_step(len(steps) + 1, topic["name"], [nodes[each] for each in articles]))
    if unplaced:
        about = "What is under no topic." if layers else "The wiki has no topics."
        other = _layer(OTHER, "Other" if layers else "Notes", about)
        layers.setdefault(OTHER, other)["nodeIds"] += unplaced
    if not steps:
        articles = [node for node in nodes.values() if node["type"] == "article"]
        articles.sort(key=lambda node: -len(node["knowledgeMeta"]["backlinks"]))
        steps.append(_step(1, "The most linked notes", articles))
    return {"layers": list(layers.values()), "tour": steps}


def _layer(id: str, name: str, description: str) -> LayerDict:
    return {"id": id, "name": name, "description": description, "nodeIds": []}


def _step(order: int, title: str, articles: list[NodeDict]) -> TourStepDict:
    first, *rest = articles[:STEP_ARTICLES]
    then = f" Then read {listing([each['name'] for each in rest])}." if rest else ""
    return {
        "order": order,
        "title": title,
        "description": f"Start with {first['name']}: {first['summary']}{then}",
        "nodeIds": [each["id"] for each in (first, *rest)],
    }
