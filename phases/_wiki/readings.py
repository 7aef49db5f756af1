"""What a model has found in an article, how that is written on the graph, and how it is read back.

The saved graph is enough to carry it. An article's `readOf` is a digest of the text that was read,
and its `readBy` one of the prompt, model and language. Only a model's edges have a description.
"""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from ...analysis._sources import Sources
from ...schemas._graph_types import NodeDict, NodeExtras, Subgraph
from ...schemas._vocabulary import make_edge, slug
from ...storage._archive import Archive
from ...storage._digests import digest_of
from .._prose.annotations import MAX_NAME_CHARACTERS, MAX_RELATIONS, MODEL, tidy
from .._prose.source_file import DIGEST_LENGTH

RELATIONS = frozenset({"builds_on", "contradicts", "exemplifies", "cites", "authored_by"})


class Finding(Struct):
    """An entity or a claim."""

    name: str
    summary: str
    line: int = 0


class Relation(Struct, frozen=True):
    """From a claim, or else the article, to an article or source by id, or a finding by name."""

    claim: str
    type: str
    target: str
    description: str


class Reading(Struct):
    of: str
    by: str
    entities: list[Finding] = []
    claims: list[Finding] = []
    relations: list[Relation] = []
    stale: bool = False


def text_digest(text: str) -> str:
    """Digest a text without its white space, so that wrapping a paragraph anew costs nothing."""
    return digest_of(text.split())[:DIGEST_LENGTH]


def carry_readings(
    archive: Archive,
    saved: Subgraph,
    nodes: Iterable[NodeDict],
    sources: Sources,
    recipes: Sequence[str],
) -> dict[str, Reading]:
    """By today's article ids, from the saved graph or the archive. A moved page keeps its own."""
    archive_readings(archive, _saved_readings(saved), carried=True)
    by_text = {version.of: id for id, versions in archive.versions.items() for version in versions}
    readings = {}
    for node in nodes if by_text else ():
        if node["type"] == "article":
            id, digest = node["id"], text_digest(sources.read(node["filePath"]) or "")
            kept = archive.best(id, Reading, digest, recipes)
            if not (kept and kept.of == digest) and digest in by_text:
                kept = archive.best(by_text[digest], Reading, digest, recipes) or kept
            if kept:
                readings[id] = _tidied(kept, stale=kept.of != digest)
    return readings


def archive_readings(
    archive: Archive, readings: Mapping[str, Reading], *, carried: bool = False
) -> None:
    for id, each in readings.items():
        archive.keep(id, each.of, each.by, replace(each, stale=False), _combined, carried=carried)


def _combined(old: Reading, new: Reading) -> Reading:
    """A graph lacks the relations to pages that were not checked out, so the old ones are kept."""

    def said(reading: Reading) -> set[str]:
        return {each.summary for each in (*reading.entities, *reading.claims)}

    def ends(relation: Relation) -> tuple[str, str, str]:
        return _key(relation.claim), relation.type, _key(relation.target)

    if not said(new) <= said(old):
        return new
    kept = set(map(ends, old.relations))
    added = [each for each in new.relations if ends(each) not in kept]
    return replace(old, relations=[*old.relations, *added])


def _tidied(reading: Reading, *, stale: bool) -> Reading:
    """Cut a reading to the limits of a reply, as the archive may be from another machine."""

    def findings(found: list[Finding]) -> list[Finding]:
        return [
            Finding(tidy(each.name, MAX_NAME_CHARACTERS), tidy(each.summary), each.line)
            for each in found[:MAX_RELATIONS]
            if each.name.strip() and each.summary.strip()
        ]

    relations = [
        replace(each, description=tidy(each.description))
        for each in reading.relations[:MAX_RELATIONS]
        if each.type in RELATIONS
    ]
    found = findings(reading.entities), findings(reading.claims), relations
    return Reading(reading.of[:64], reading.by[:64], *found, stale)


def _saved_readings(saved: Subgraph) -> dict[str, Reading]:
    nodes = {node["id"]: node for node in saved["nodes"]}
    readings = {
        id: Reading(node["readOf"], node["readBy"])
        for id, node in nodes.items()
        if isinstance(node.get("readOf"), str) and isinstance(node.get("readBy"), str)
    }
    claimed_by = {e["target"]: e["source"] for e in saved["edges"] if e["type"] == "contains"}
    for edge in saved["edges"]:
        source, target = nodes[edge["source"]], nodes[edge["target"]]
        if not (reading := readings.get(claimed_by.get(source["id"], source["id"]))):
            continue
        name, said = tidy(target["name"], MAX_NAME_CHARACTERS), tidy(edge.get("description", ""))
        if edge["type"] == "contains":
            first, last = target.get("lineRange") or (0, 0)
            line = min(int(first), 2**31) if first == last and first > 0 else 0
            reading.claims.append(Finding(name, tidy(target["summary"]), line))
        elif edge["type"] == "related" and target["type"] == "entity":
            reading.entities.append(Finding(name, said or tidy(target["summary"])))
        elif edge["type"] in RELATIONS and said:
            claim = source["name"] if source["type"] == "claim" else ""
            end = name if target["type"] in ("entity", "claim") else target["id"]
            reading.relations.append(Relation(claim, edge["type"], end, said))
    return readings


def lay_over(structure: Subgraph, readings: Mapping[str, Reading]) -> Subgraph:
    """The structure's nodes and edges, then the model's. Entities of one name are one node."""
    nodes: dict[str, NodeDict] = {node["id"]: node for node in structure["nodes"]}
    edges = {(e["source"], e["target"], e["type"]): e for e in structure["edges"]}
    linkable = {id for id, node in nodes.items() if node["type"] != "topic"}
    stems = Counter(_stem(id) for id, node in nodes.items() if node["type"] == "article")
    mentions: dict[str, dict[str, bool]] = defaultdict(dict)

    def add_edge(source: str, target: str, type: str, description: str | None = None) -> None:
        if source != target:
            edges.setdefault((source, target, type), make_edge(source, target, type, description))

    for id, reading in readings.items():
        nodes[id] = {**nodes[id], "readOf": reading.of, "readBy": reading.by}
        named: dict[str, str] = {}
        for each in reading.entities:
            entity = named[_key(each.name)] = f"entity:{_key(each.name)}"
            nodes.setdefault(entity, _node(entity, each))
            mentions[entity][id] = reading.stale
            add_edge(id, entity, "related", each.summary)
        owner = _stem(id) if stems[_stem(id)] == 1 else id.partition(":")[2]
        claims = {_key(each.name): f"claim:{owner}:{_key(each.name)}" for each in reading.claims}
        for each in reading.claims:
            claim, whole = claims[_key(each.name)], nodes[id]["lineRange"]
            lines = [each.line] * 2 if 0 < each.line <= whole[1] else whole
            place: NodeExtras = {"filePath": nodes[id]["filePath"], "lineRange": lines}
            nodes.setdefault(claim, {**_node(claim, each), **place, **_staleness(reading.stale)})
            add_edge(id, claim, "contains")
        for each in reading.relations:
            source = claims.get(_key(each.claim)) if each.claim else id
            found = named.get(_key(each.target)) or claims.get(_key(each.target))
            if source and (target := each.target if each.target in linkable else found):
                add_edge(source, target, each.type, each.description)
    for id, articles in mentions.items():
        nodes[id]["knowledgeMeta"] = {"backlinks": list(articles)}
        if all(articles.values()):
            nodes[id]["stale"] = True
    return {"nodes": list(nodes.values()), "edges": list(edges.values())}


def _node(id: str, finding: Finding) -> NodeDict:
    type = id.partition(":")[0]
    return {
        "id": id,
        "type": type,
        "name": finding.name,
        "summary": finding.summary,
        "summarySource": MODEL,
        "tags": [type],
        "complexity": "simple",
    }


def _staleness(is_stale: bool) -> NodeExtras:
    return {"stale": True} if is_stale else {}


def _key(name: str) -> str:
    return slug(name.strip().casefold())


def _stem(article: str) -> str:
    return posixpath.basename(article.partition(":")[2])
