"""Puts nodes' annotations in the archive, and takes out those that best fit today's files."""

from collections.abc import Mapping
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from ...storage._archive import NOTE, Archive, Version
from .annotations import MODEL, Annotation, Annotations
from .carrying import saved_annotations
from .saved_graph import SavedGraph
from .source_file import SourceFile


class _FileState(Struct):
    """How one version of a file stood when it was last built."""

    due: bool
    stale: dict[str, str]
    """What the annotation of each stale node was of."""


def archive_saved(archive: Archive, saved: SavedGraph, digests: Mapping[str, str]) -> None:
    """Keep all of a saved graph's annotations. `digests` are of its files, where known."""
    for id, each in saved_annotations(saved, {}).items():
        _keep(archive, id, each, carried=True)
    for path, nodes in saved.by_path.items():
        written = [node for node in nodes if node.summary_source == MODEL]
        own = next((node for node in written if node.id == f"{node.type}:{path}"), None)
        if own and (digest := digests.get(path) if own.stale else own.summary_of):
            state = _FileState(own.summary_due, {n.id: n.summary_of for n in written if n.stale})
            archive.keep(NOTE + path, digest, "", state, carried=True)


def archive_current(archive: Archive, files: Mapping[str, SourceFile], known: Annotations) -> None:
    """Keep the annotations of the graph that is about to be saved."""
    for id, each in known.by_id.items():
        _keep(archive, id, each, carried=False)
    for path, file in files.items():
        if file.own_id in known.by_id:
            stale = {id: known.by_id[id].of for id in file.nodes if id in known.stale}
            state = _FileState(file.own_id in known.due, stale)
            archive.keep(NOTE + path, file.own_digest, "", state)


def restore(
    archive: Archive, files: Mapping[str, SourceFile], known: Annotations, recipe: str | None
) -> None:
    """Give each node its best annotation: one of its present lines, by `recipe` if there is such.

    `known` holds what was carried from the saved graph, which wins among equals.
    """
    for id, each in known.by_id.items():  # Moved and adopted nodes have new ids.
        _keep(archive, id, each, carried=True)
    for file in files.values():
        state = archive.find(NOTE + file.path, file.own_digest, "", _FileState)
        is_changed = False
        for id in filter(archive.versions.__contains__, file.nodes):
            carried = known.by_id.get(id)
            digest = carried.of if carried and id not in known.stale else file.digest(id)
            rank = partial(_rank, digest, recipe, state and state.stale.get(id))
            best = next(archive.ranked(id, Annotation, rank), None)
            if best is None or (carried and carried.of == digest != best.of):
                continue
            is_changed |= carried is None or (carried.of, carried.by) != (best.of, best.by)
            known.by_id[id] = best
            (known.stale.discard if best.of == digest else known.stale.add)(id)
        if state and not state.due:
            known.due.discard(file.own_id)
        elif state or is_changed:
            known.due.add(file.own_id)


def _rank(digest: str, recipe: str | None, then: str | None, version: Version) -> tuple[bool, ...]:
    is_fresh = version.of == digest
    return is_fresh, is_fresh and version.by == recipe, version.of == then


def _keep(archive: Archive, id: str, annotation: Annotation, *, carried: bool) -> None:
    archive.keep(id, annotation.of, annotation.by, annotation, _combined, carried=carried)


def _combined(old: Annotation, new: Annotation) -> Annotation:
    """A graph lacks the edges to files that were not checked out, so the old ones are kept."""
    if old.summary != new.summary:
        return new
    kept = {(each.type, each.target) for each in old.relations}
    added = [each for each in new.relations if (each.type, each.target) not in kept]
    return replace(new, relations=[*old.relations, *added])
