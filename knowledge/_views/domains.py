"""The domain graph as domains, their flows, and each flow's steps in order."""

from collections import defaultdict

from ...schemas._graph_types import EdgeDict, NodeDict, Subgraph
from ...schemas._json import Json
from .graph import NotInGraphError


class Domains:
    def __init__(self, graph: Subgraph) -> None:
        """`graph` has been validated."""
        self._nodes = {node["id"]: node for node in graph["nodes"]}
        self._edges: dict[str, dict[str, list[EdgeDict]]] = defaultdict(lambda: defaultdict(list))
        for edge in graph["edges"]:
            self._edges[edge["type"]][edge["source"]].append(edge)
        self.paths = {node.get("filePath") for node in graph["nodes"]}

    def overview(self) -> Json:
        domains = {id: node for id, node in self._nodes.items() if node["type"] == "domain"}
        return {
            "domains": [
                _entry(node) | {"flowCount": len(self._targets("contains_flow", id))}
                for id, node in domains.items()
            ],
            "links": [
                {"source": id, "target": e["target"], "description": e.get("description", "")}
                for id in domains
                for e in self._edges["cross_domain"].get(id, ())
                if e["target"] in domains and e["target"] != id
            ],
        }

    def domain(self, id: str) -> Json:
        ids = [each["id"] for each in self._nodes.values() if each["type"] == "domain"]
        if id not in ids:
            raise NotInGraphError(f"The domain graph has no {id}.")
        flows = [
            _entry(flow) | {"steps": list(map(_entry, self._targets("flow_step", flow["id"])))}
            for flow in self._targets("contains_flow", id)
        ]
        return _entry(self._nodes[id]) | {"flows": flows, "tint": ids.index(id)}

    def _targets(self, type: str, id: str) -> list[NodeDict]:
        """List the targets of a node's edges by weight, which for a step is its position."""
        edges = sorted(self._edges[type].get(id, ()), key=lambda edge: edge["weight"])
        return [self._nodes[target] for target in dict.fromkeys(e["target"] for e in edges)]


def _entry(node: NodeDict) -> Json:
    lines = node.get("lineRange")
    return {
        "id": node["id"],
        "kind": node["type"],
        "name": node["name"],
        "summary": node["summary"],
        "path": node.get("filePath") or "",
        "lines": lines if lines and lines[0] > 0 else None,
        "codeNode": code if isinstance(code := node.get("codeNode"), str) else "",
        "isStale": bool(node.get("stale")),
        "meta": node.get("domainMeta") or {},
    }
