"""Adopts the prose of an Understand-Anything graph, for files unchanged since it was made."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress

import msgspec

from ..._system.files import read_source
from ..._system.git import run_git
from ...schemas._ids import normalize_id
from ...schemas._semantic_edges import SEMANTIC_EDGE_TYPES
from ...schemas._vocabulary import FILE_LEVEL_TYPES
from ...storage._archive import Archive
from .._run import Run
from .annotations import Annotation, Annotations, Concept, Relation, tidy, tidy_tags
from .carrying import concept_of
from .saved_graph import SavedGraph, SavedNode, saved_digests
from .source_file import SourceFile

_COMMIT = re.compile(r"[0-9a-f]{7,64}")
_SHA1_LENGTH = 40
_WAITING = "theirs:"
_BLOB = "blob:"


class _Theirs(msgspec.Struct):
    """One of the other tool's nodes, with its semantic edges."""

    node: SavedNode
    relations: list[Relation]


def adopt(
    run: Run, archive: Archive, saved: SavedGraph, files: Mapping[str, SourceFile]
) -> tuple[Annotations, dict[str, str]]:
    """The annotations, and our id for each of the other tool's nodes that still exists.

    Its prose for any other file, or other version of one, waits in the archive.
    """
    adopted = Annotations()
    paths = sorted(saved.by_path.keys() & files.keys())
    renamed = {
        node.id: id for path in paths for node, id in _matches(saved.by_path[path], files[path])
    }
    relations = _relations(saved, renamed)
    unchanged = set()
    for path, then in _versions(run, saved).items():
        theirs = [_Theirs(node, relations[node.id]) for node in saved.by_path[path]]
        if path in files and _is_version(run, files[path], then):
            unchanged.add(path)
            adopted.by_id |= _annotations(theirs, files[path])
        else:
            archive.keep(_WAITING + path, then, "", theirs, carried=True)
    if paths:
        run.report.notices.append(
            f"Another tool made the saved graph. Its summaries were kept for {len(unchanged):,}"
            f" of {len(paths):,} files: those known to be unchanged since it was made."
        )
    return adopted, renamed


def adopt_returning(
    run: Run, archive: Archive, files: Mapping[str, SourceFile], known: Annotations
) -> None:
    """Adopt the waiting prose of files that are now as the other tool saw them."""
    for path, file in files.items():
        key = _WAITING + path
        if file.own_id in known.by_id and file.own_id not in known.stale:
            continue
        for version in archive.versions.get(key, ()):
            if _is_version(run, files[path], version.of):
                theirs = archive.find(key, version.of, "", list[_Theirs]) or []
                for id, annotation in _annotations(theirs, file).items():
                    if id not in known.by_id or id in known.stale:
                        known.by_id[id] = annotation
                        known.stale.discard(id)


def _annotations(theirs: list[_Theirs], file: SourceFile) -> dict[str, Annotation]:
    relations = {each.node.id: each.relations for each in theirs}
    return {
        id: Annotation(
            tidy(node.summary),
            tidy_tags(node.tags or (), ()),
            tidy(node.language_notes or ""),
            file.digest(id),
            "",
            relations[node.id],
        )
        for node, id in _matches([each.node for each in theirs], file)
        if node.summary.strip() and node.summary != node.name
    }


def _relations(saved: SavedGraph, renamed: Mapping[str, str]) -> dict[str, list[Relation]]:
    """The semantic edges, by the other tool's id of their source."""
    relations = defaultdict(list)
    for edge in saved.edges():
        source, target = edge.source, edge.target
        if edge.type == "related" and concept_of(saved.nodes.get(source)):
            source, target = target, source
        if edge.type in SEMANTIC_EDGE_TYPES and target in saved.nodes:
            found = concept_of(saved.nodes[target])
            concept = found and Concept(tidy(found.name), tidy(found.summary))
            description = tidy(edge.description or "")
            relation = Relation(edge.type, renamed.get(target, target), description, concept)
            relations[source].append(relation)
    return relations


def _matches(theirs: list[SavedNode], file: SourceFile) -> Iterator[tuple[SavedNode, str]]:
    """Pair the other tool's nodes with the ids of ours.

    It may write `func:`, give a file another type, or name a method without its class.
    """
    by_name = defaultdict(list)
    for id, node in file.nodes.items():
        by_name[node["type"], node["name"]].append(id)
    for node in theirs:
        id = normalize_id(node.id, {"type": node.type, "filePath": file.path, "name": node.name})
        prefix, _, rest = id.partition(":")
        if id in file.nodes:
            yield node, id
        elif prefix in FILE_LEVEL_TYPES and rest == file.path:
            yield node, file.own_id
        elif len(namesakes := by_name[node.type, node.name]) == 1:
            yield node, namesakes[0]


def _versions(run: Run, saved: SavedGraph) -> dict[str, str]:
    """The digest or the git blob of each file as the other tool saw it, where that is known."""
    if not saved.by_path:
        return {}
    # Beside a receipt of ours, the fingerprints and meta may be left from the graph it replaced.
    is_theirs = run.saved.receipt is None
    commit = saved.project.git_commit_hash
    if not _COMMIT.fullmatch(commit) and is_theirs:
        commit = str((run.saved.meta or {}).get("gitCommitHash"))
    known = {path: _BLOB + blob for path, blob in _blobs(run, commit).items()}
    if is_theirs:
        known |= saved_digests(run.saved.fingerprints or {})
    return {path: known[path] for path in saved.by_path if path in known}


def _is_version(run: Run, file: SourceFile, version: str) -> bool:
    if not version.startswith(_BLOB):
        return version == file.content_digest
    with suppress(OSError):
        return _is_blob(read_source(run.checkout.root, file.path), version.removeprefix(_BLOB))
    return False


def _blobs(run: Run, commit: str) -> dict[str, str]:
    if not (run.checkout.in_git and _COMMIT.fullmatch(commit)):
        return {}
    listing = run_git(run.checkout.root, "ls-tree", "-r", "-z", commit).stdout
    entries = (entry.partition("\t") for entry in listing.decode(errors="replace").split("\0"))
    return {path: about.rpartition(" ")[2] for about, _, path in entries}


def _is_blob(data: bytes, blob: str) -> bool:
    algorithm = "sha1" if len(blob) == _SHA1_LENGTH else "sha256"
    return any(
        hashlib.new(algorithm, b"blob %d\0%b" % (len(each), each)).hexdigest() == blob
        for each in (data, data.replace(b"\r\n", b"\n"))
    )
