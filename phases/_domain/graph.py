"""Domains, flows and steps as nodes and edges."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest

from ...analysis._describe.wording import counted, listing
from ...schemas._graph_types import GraphDict, NodeDict, NodeExtras
from ...schemas._json import Json
from ...schemas._vocabulary import make_edge
from ...schemas.build import FlowOutline
from .areas import Domain, subject_of
from .flows import Flow, Step

MAX_ENTITIES, MAX_RULES = 10, 12


def domain_graph(
    domains: Sequence[Domain], flows: Sequence[Flow], marks: Mapping[str, NodeExtras]
) -> Json:
    """The nodes and edges of domains and flows. `marks` are further keys for nodes, by id."""
    by_id = {flow.id: flow for flow in flows}
    crossings = _crossings(domains, by_id)
    nodes, edges = [], []
    for domain in domains:
        own = [by_id[id] for id in domain.flows]
        outward = crossings[domain.id]
        nodes.append(_domain(domain, own, list(outward.values())))
        edges += [
            make_edge(domain.id, other, "cross_domain", how) for other, how in outward.items()
        ]
        for flow in own:
            nodes += _flow_and_steps(flow)
            edges.append(make_edge(domain.id, flow.id, "contains_flow"))
            edges += [
                make_edge(flow.id, step.id, "flow_step") | {"weight": round(n / len(flow.steps), 3)}
                for n, step in enumerate(flow.steps, 1)
            ]
    nodes = [node | marks.get(node["id"], {}) for node in nodes]
    return {"nodes": nodes, "edges": edges, "layers": [], "tour": []}


def flows_by_domain(graph: GraphDict) -> dict[str, list[str]]:
    """The names of a domain graph's flows, by the name of their domain."""
    names = {node["id"]: node["name"] for node in graph["nodes"]}
    flows = defaultdict(list)
    for edge in graph["edges"]:
        if edge["type"] == "contains_flow":
            flows[names[edge["source"]]].append(names[edge["target"]])
    return dict(flows)


def outline_flows(graph: GraphDict) -> list[FlowOutline]:
    nodes = {node["id"]: node for node in graph["nodes"]}
    steps = defaultdict(list)
    for edge in sorted(graph["edges"], key=lambda each: each["weight"]):
        if edge["type"] == "flow_step":
            steps[edge["source"]].append(nodes[edge["target"]]["name"])
    return [
        FlowOutline(
            domain=nodes[edge["source"]]["name"],
            name=flow["name"],
            entry_point=flow.get("domainMeta", {}).get("entryPoint", ""),
            steps=steps[flow["id"]],
        )
        for edge in graph["edges"]
        if edge["type"] == "contains_flow" and (flow := nodes[edge["target"]])
    ]


def _domain(domain: Domain, flows: Sequence[Flow], interactions: list[str]) -> NodeDict:
    entities = Counter(name for flow in flows for name in flow.entities)
    # Each flow's first rule comes before any flow's second. The flows themselves hold them all.
    rules = (rule for rank in zip_longest(*(flow.rules for flow in flows)) for rule in rank if rule)
    tags = ["domain", *sorted({flow.entry_type for flow in flows})]
    return {
        **_node(domain, tags, _complexity(len(flows), 3, 10)),
        "domainMeta": {
            "entities": [name for name, _ in entities.most_common(MAX_ENTITIES)],
            "businessRules": list(dict.fromkeys(rules))[:MAX_RULES],
            "crossDomainInteractions": interactions,
        },
    }


def _flow_and_steps(flow: Flow) -> Iterator[NodeDict]:
    yield {
        **_node(
            flow, ["flow", flow.entry_type], _complexity(len(flow.steps) + flow.further, 3, 12)
        ),
        "filePath": flow.path,
        "lineRange": list(flow.lines),
        "codeNode": flow.handler,
        "domainMeta": {
            "entryPoint": flow.entry_point,
            "entryType": flow.entry_type,
            "entities": flow.entities,
            "businessRules": flow.rules,
            "furtherCalls": flow.further,
        },
    }
    for step in flow.steps:
        yield {
            **_node(step, ["step", step.code.partition(":")[0]], step.complexity),
            "filePath": step.path,
            "lineRange": list(step.lines),
            "codeNode": step.code,
            "fileDigest": step.file_digest,
        }


def _node(part: Domain | Flow | Step, tags: list[str], complexity: str) -> NodeDict:
    return {
        "id": part.id,
        "type": part.id.partition(":")[0],
        "name": part.name,
        "summary": part.summary,
        "summarySource": part.source,
        "tags": tags,
        "complexity": complexity,
    }


def _complexity(size: int, simple: int, moderate: int) -> str:
    return "simple" if size <= simple else "moderate" if size <= moderate else "complex"


def _crossings(domains: Sequence[Domain], flows: Mapping[str, Flow]) -> dict[str, dict[str, str]]:
    """How each domain uses others: through steps in files that are named for their subjects."""
    claims: dict[str, Counter[int]] = defaultdict(Counter)
    for at, domain in enumerate(domains):
        for id in domain.flows:
            claims[subject_of(flows[id].path)][at] += 1
    owners = {
        subject: domains[at]
        for subject, held in claims.items()
        for at, share in held.most_common(1)
        if subject and domains[at].has_subject and 2 * share > held.total()
    }
    crossings: dict[str, dict[str, str]] = {}
    for domain in domains:
        uses: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
        for flow in (flows[id] for id in domain.flows):
            for step in flow.steps:
                other = owners.get(subject_of(step.path), domain)
                if other is not domain and step.path != flow.path and step.code.startswith("func"):
                    uses[other.id, other.name].append((flow.id, step.code.rpartition(":")[2]))
        crossings[domain.id] = {
            id: _crossing(name, each) for (id, name), each in sorted(uses.items())
        }
    return crossings


def _crossing(other: str, uses: list[tuple[str, str]]) -> str:
    called = [name for name, _ in Counter(name for _, name in uses).most_common()]
    flows = counted(len({flow for flow, _ in uses}), "flow")
    return f"Uses {other} in {flows}, through {listing(called, 2)}."
