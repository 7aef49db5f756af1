"""What a model has said about a node, and how that is written on the graph.

The node itself records all that a later build needs, so the saved graph is enough to carry it:
`summaryOf` is a digest of the lines described, `summaryBy` one of the prompt, model, depth and
language, `summaryDue` marks a file to ask about again, and `modelEdges` lists the edges from this
node that are the model's and not a parser's.
"""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Annotated, cast

from msgspec import Meta, Struct

from ...analysis._secrets import redact
from ...schemas._graph_types import EdgeDict, NodeDict, NodeExtras, Subgraph
from ...schemas._semantic_edges import SEMANTIC_EDGE_TYPES
from ...schemas._vocabulary import TESTED_TAG, kebab, make_edge

MODEL = "model"
MIN_TAGS, MAX_TAGS = 3, 5
MAX_PROSE_CHARACTERS = 1200
MAX_NAME_CHARACTERS = 80
MAX_RELATIONS = 1000

# These limits are checked on decoding, as a stored annotation may come from another machine.
_Text = Annotated[str, Meta(max_length=MAX_PROSE_CHARACTERS)]
_Words = Annotated[str, Meta(max_length=MAX_PROSE_CHARACTERS, pattern=r"\S")]


class Concept(Struct, frozen=True):
    name: _Words
    summary: _Words


class Relation(Struct, frozen=True):
    """An edge from the annotated node. If its target is a concept, it brings that along."""

    type: str
    target: str
    description: _Text = ""
    concept: Concept | None = None

    def may_join(self, ids: Container[str]) -> bool:
        """Whether a model may add this to a graph of these nodes. It can add no structure."""
        is_concept = self.concept is not None and self.target.startswith("concept:")
        return self.type in SEMANTIC_EDGE_TYPES and (is_concept or self.target in ids)


class Annotation(Struct):
    summary: _Words
    tags: Annotated[list[_Words], Meta(max_length=2 * MAX_TAGS)]
    language_notes: _Text
    of: _Text
    by: _Text
    relations: Annotated[list[Relation], Meta(max_length=MAX_RELATIONS)] = []


@dataclass
class Annotations:
    by_id: dict[str, Annotation] = field(default_factory=dict)
    stale: set[str] = field(default_factory=set)
    due: set[str] = field(default_factory=set)
    """The own nodes of files that changed in structure, or that lack some of their replies."""

    def lay_over(self, batches: Sequence[Subgraph], ids: Container[str]) -> Subgraph:
        """Annotate the batches' nodes, and give the concepts and edges that the model adds.

        `ids` are those of the whole graph, which may have more nodes than the batches.
        """
        related = {id for id, each in self.by_id.items() if each.relations}
        taken = {
            (edge["source"], edge["target"], edge["type"])
            for batch in batches
            for edge in batch["edges"]
            if edge["source"] in related
        }
        concepts: dict[str, NodeDict] = {}
        edges: dict[str, list[EdgeDict]] = {id: [] for id in sorted(related) if id in ids}
        for id, added in edges.items():
            for each in sorted(self.by_id[id].relations, key=lambda r: (r.target, r.type)):
                key = (id, each.target, each.type)
                if each.may_join(ids) and each.target != id and key not in taken:
                    taken.add(key)
                    added.append(make_edge(*key, each.description or None))
                    if each.concept and each.target not in ids:
                        concepts.setdefault(each.target, _concept_node(each.target, each.concept))
        for batch in batches:
            batch["nodes"] = [self._written_on(n, edges.get(n["id"], [])) for n in batch["nodes"]]
        return {
            "nodes": [concepts[id] for id in sorted(concepts)],
            "edges": [edge for added in edges.values() for edge in added],
        }

    def _written_on(self, node: NodeDict, edges: list[EdgeDict]) -> NodeDict:
        id = node["id"]
        if (annotation := self.by_id.get(id)) is None:
            return node
        optional = {
            "languageNotes": annotation.language_notes,
            "stale": id in self.stale,
            "summaryOf": annotation.of,
            "summaryBy": annotation.by,
            "summaryDue": id in self.due,
            "modelEdges": [[edge["type"], edge["target"]] for edge in edges],
        }
        return {
            **node,
            "summary": annotation.summary,
            "summarySource": MODEL,
            "tags": [tag for tag in annotation.tags if tag != TESTED_TAG] or node["tags"],
            **cast(NodeExtras, {key: value for key, value in optional.items() if value}),
        }


def tidy(text: str, limit: int = MAX_PROSE_CHARACTERS) -> str:
    """A model's words on one line of bounded length, with no secret that it may have repeated."""
    text = " ".join(redact(text)[0].split())
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def tidy_tags(written: Iterable[str], derived: Iterable[str]) -> list[str]:
    """Whether a file is tested is structure, so that tag is never a model's to give."""
    tags = dict.fromkeys(kebab(tidy(tag, MAX_NAME_CHARACTERS)) for tag in written)
    tags = [tag for tag in tags if tag not in ("", TESTED_TAG)]
    filler = [tag for tag in derived if tag not in tags]
    return [*tags, *filler[: max(0, MIN_TAGS - len(tags))]][:MAX_TAGS]


def _concept_node(id: str, concept: Concept) -> NodeDict:
    return {
        "id": id,
        "type": "concept",
        "name": concept.name,
        "summary": concept.summary,
        "summarySource": MODEL,
        "tags": list(dict.fromkeys([id.partition(":")[2], "concept", "cross-cutting"])),
        "complexity": "simple",
    }
