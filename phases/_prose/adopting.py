"""Adopts the prose of an Understand-Anything graph, for files unchanged since it was made."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress

import msgspec

from ..._system.files import read_source
from ..._system.git import run_git
from ...schemas._ids import normalize_id
from ...schemas._semantic import SEMANTIC_EDGE_TYPES
from ...schemas._vocabulary import FILE_LEVEL_TYPES
from .._run import Run
from .annotations import Annotation, Annotations, Concept, Relation, tidy, tidy_tags
from .carrying import concept_of
from .saved_graph import SavedGraph, SavedNode
from .source_file import SourceFile

_COMMIT = re.compile(r"[0-9a-f]{7,64}")
_SHA1_LENGTH = 40


class _Fingerprint(msgspec.Struct, rename="camel"):
    content_hash: str


def adopt(
    run: Run, saved: SavedGraph, files: Mapping[str, SourceFile]
) -> tuple[Annotations, dict[str, str]]:
    """The annotations, and our id for each of the other tool's nodes that still exists."""
    adopted, renamed = Annotations(), {}
    paths = sorted(saved.by_path.keys() & files.keys())
    unchanged = set(_unchanged(run, saved, paths))
    for path in paths:
        file = files[path]
        for node, id in _matches(saved.by_path[path], file):
            renamed[node.id] = id
            if path in unchanged and node.summary != node.name:
                tags = tidy_tags(node.tags or (), ())
                notes = tidy(node.language_notes or "")
                adopted.by_id[id] = Annotation(tidy(node.summary), tags, notes, file.digest(id), "")
    for edge in saved.edges():
        source, target = edge.source, edge.target
        if edge.type == "related" and concept_of(saved.nodes.get(source)):
            source, target = target, source
        found = concept_of(saved.nodes.get(target))
        concept = found and Concept(tidy(found.name), tidy(found.summary))
        annotation = adopted.by_id.get(renamed.get(source, ""))
        if annotation and edge.type in SEMANTIC_EDGE_TYPES and (concept or target in renamed):
            description = tidy(edge.description or "")
            relation = Relation(edge.type, renamed.get(target, target), description, concept)
            annotation.relations.append(relation)
    if paths:
        run.report.notices.append(
            f"Another tool made the saved graph. Its summaries were kept for {len(unchanged):,}"
            f" of {len(paths):,} files: those known to be unchanged since it was made."
        )
    return adopted, renamed


def _matches(theirs: list[SavedNode], file: SourceFile) -> Iterator[tuple[SavedNode, str]]:
    """It may write `func:`, give a file another type, or name a method without its class."""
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


def _unchanged(run: Run, saved: SavedGraph, paths: Collection[str]) -> Iterator[str]:
    fingerprints = run.saved.fingerprints or {}
    # Beside a receipt of ours, the fingerprints and meta may be left from the graph it replaced.
    is_theirs = run.saved.receipt is None
    commit = saved.project.git_commit_hash
    if not _COMMIT.fullmatch(commit) and is_theirs:
        commit = str((run.saved.meta or {}).get("gitCommitHash"))
    blobs = _blobs(run, commit)
    for path in paths:
        with suppress(OSError, msgspec.DecodeError):
            if is_theirs and path in fingerprints:
                then = msgspec.json.decode(fingerprints[path], type=_Fingerprint).content_hash
                if then == run.analysis.extracts[path].digest:
                    yield path
            elif path in blobs and _is_blob(read_source(run.checkout.root, path), blobs[path]):
                yield path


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
