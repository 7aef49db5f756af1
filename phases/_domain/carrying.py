"""Carries a model's flows and domains from the saved graph, through the archive, to today's.

A flow's id changes when it gains or loses a namesake, so its handler identifies it here.
"""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from ...schemas._graph_types import NodeDict, Subgraph
from ...storage._archive import Archive
from .._prose.annotations import MAX_NAME_CHARACTERS, MODEL, tidy
from .areas import Domain
from .flows import MAX_ENTITIES, Flow
from .naming import MAX_RULES, Division, Naming, StepSource, Telling, division_basis

_DIVISION = "(domains)"


def archive_saved(archive: Archive, saved: Subgraph) -> None:
    nodes = {node["id"]: node for node in saved["nodes"]}
    parts: dict[str, list[NodeDict]] = defaultdict(list)
    for edge in saved["edges"]:
        if edge["type"] in ("contains_flow", "flow_step"):
            parts[edge["source"]].append(nodes[edge["target"]])
    division = None
    for node in filter(_is_models, nodes.values()):
        if node["type"] == "flow":
            meta = node.get("domainMeta", {})
            steps = {_code(each): _words(each) for each in parts[node["id"]] if _is_models(each)}
            lists = meta.get("entities", []), meta.get("businessRules", [])
            telling = Telling(*_marks(node), *_words(node), steps, *lists)
            archive.keep(_code(node), telling.of, telling.by, telling, _all_steps, carried=True)
        elif node["type"] == "domain":
            division = division or Division(*_marks(node))
            handlers = [_code(each) for each in parts[node["id"]]]
            division.domains.append(Domain(*_words(node), handlers, MODEL))
    if division:
        archive.keep(_DIVISION, division.of, division.by, division, _all_flows, carried=True)


def archive_naming(archive: Archive, naming: Naming, flows: Sequence[Flow]) -> None:
    handlers = {flow.id: flow.handler for flow in flows}
    for id, each in naming.flows.items():
        archive.keep(handlers[id], each.of, each.by, replace(each, stale=False), _all_steps)
    if division := naming.division:
        domains = [replace(d, flows=[handlers[id] for id in d.flows]) for d in division.domains]
        kept = replace(division, domains=domains)
        archive.keep(_DIVISION, division.of, division.by, kept, _all_flows)


def restore_naming(
    archive: Archive, flows: Sequence[Flow], source: StepSource, recipes: Sequence[str]
) -> Naming:
    """The words that best fit today's flows: of their present code, and by one of `recipes`."""
    naming = Naming()
    for flow in flows:
        if flow.handler in archive.versions:
            digest = source.digest(flow)
            if found := archive.best(flow.handler, Telling, digest, recipes):
                naming.flows[flow.id] = _tidied(found, stale=found.of != digest)
    if division := archive.best(_DIVISION, Division, division_basis(flows), recipes):
        ids = {flow.handler: flow.id for flow in flows}
        domains = [
            Domain(_name(d.name), tidy(d.summary), [ids[h] for h in d.flows if h in ids], MODEL)
            for d in division.domains
        ]
        naming.division = Division(division.of[:64], division.by[:64], domains)
    return naming


def _tidied(telling: Telling, *, stale: bool) -> Telling:
    return Telling(
        telling.of[:64],
        telling.by[:64],
        _name(telling.name),
        tidy(telling.summary),
        {code: (_name(name), tidy(summary)) for code, (name, summary) in telling.steps.items()},
        [_name(each) for each in telling.entities[:MAX_ENTITIES]],
        [tidy(each) for each in telling.rules[:MAX_RULES]],
        stale,
    )


def _all_steps(old: Telling, new: Telling) -> Telling:
    """A graph lacks the steps that were not checked out, and fills in entities of its own."""
    is_same = (old.name, old.summary) == (new.name, new.summary)
    return replace(old, steps=old.steps | new.steps) if is_same else new


def _all_flows(old: Division, new: Division) -> Division:
    """A graph lacks the flows that were not checked out, and the domains that had only those."""
    joined = {domain.id: domain.flows for domain in new.domains}
    if not {(d.id, d.summary) for d in new.domains} <= {(d.id, d.summary) for d in old.domains}:
        return new
    placed = {handler for domain in old.domains for handler in domain.flows}
    domains = [
        replace(d, flows=[*d.flows, *(h for h in joined.pop(d.id, ()) if h not in placed)])
        for d in old.domains
    ]
    return replace(old, domains=domains)


def _is_models(node: NodeDict) -> bool:
    return node.get("summarySource") == MODEL


def _code(node: NodeDict) -> str:
    return str(node.get("codeNode"))


def _marks(node: NodeDict) -> tuple[str, str]:
    return str(node.get("summaryOf", ""))[:64], str(node.get("summaryBy", ""))[:64]


def _words(node: NodeDict) -> tuple[str, str]:
    return node["name"], node["summary"]


def _name(written: str) -> str:
    return tidy(written, MAX_NAME_CHARACTERS)
