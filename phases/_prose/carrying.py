"""Carries a model's annotations from a graph of ours to today's nodes."""

from collections.abc import Collection, Mapping

from ...schemas._semantic_edges import SEMANTIC_EDGE_TYPES
from ...schemas._vocabulary import TESTED_TAG
from .annotations import MODEL, Annotation, Annotations, Concept, Relation
from .saved_graph import SavedGraph, SavedNode
from .source_file import SourceFile


def carry(
    saved: SavedGraph, files: Mapping[str, SourceFile], restructured: Collection[str]
) -> tuple[Annotations, dict[str, str]]:
    """The annotations, and the new ids of the nodes in files that were moved."""
    carried = Annotations()
    origins = _origins(saved, files)
    renamed = {
        node.id: node.id.replace(f":{old}", f":{path}", 1)
        for path, old in origins.items()
        for node in saved.by_path[old]
    }
    annotations = saved_annotations(saved, renamed)
    for path, file in files.items():
        written = {
            id: node
            for node in saved.by_path.get(origins.get(path, path), ())
            if node.id in annotations and (id := renamed.get(node.id, node.id)) in file.nodes
        }
        carried.by_id |= {id: annotations[node.id] for id, node in written.items()}
        own = written.get(file.own_id)
        is_same = own is not None and own.summary_of == file.own_digest
        if not is_same or any(node.stale for node in written.values()):
            carried.stale.update(
                id for id, n in written.items() if file.has_changed(id, n.summary_of)
            )
        if own and (own.summary_due or (path in restructured and not is_same)):
            carried.due.add(file.own_id)
    return carried, renamed


def saved_annotations(saved: SavedGraph, renamed: Mapping[str, str]) -> dict[str, Annotation]:
    """By their ids in the saved graph, with edges that lead to the `renamed` ids."""
    descriptions = {
        (edge.source, edge.type, edge.target): edge.description
        for edge in (saved.edges() if any(n.model_edges for n in saved.nodes.values()) else ())
        if edge.description
    }

    def annotation(node: SavedNode) -> Annotation:
        relations = [
            Relation(
                type,
                renamed.get(target, target),
                descriptions.get((node.id, type, target), ""),
                concept_of(saved.nodes.get(target)),
            )
            for type, target in node.model_edges
            if type in SEMANTIC_EDGE_TYPES
        ]
        tags = [tag for tag in node.tags or () if tag != TESTED_TAG]
        notes = node.language_notes or ""
        return Annotation(node.summary, tags, notes, node.summary_of, node.summary_by, relations)

    return {
        node.id: annotation(node)
        for nodes in saved.by_path.values()
        for node in nodes
        if node.summary_source == MODEL
    }


def concept_of(node: SavedNode | None) -> Concept | None:
    if node and node.type == "concept" and node.id.startswith("concept:") and node.name.strip():
        return Concept(node.name, node.summary or node.name)
    return None


def _origins(saved: SavedGraph, files: Mapping[str, SourceFile]) -> dict[str, str]:
    """For each new file that is a vanished one under another name, the old name."""
    vanished = {
        node.summary_of: path
        for path, nodes in saved.by_path.items()
        if path not in files
        for node in nodes
        if node.id == f"{node.type}:{path}"
    }
    return {
        path: vanished.pop(file.own_digest)
        for path, file in files.items()
        if file.own_digest in vanished and path not in saved.by_path
    }
