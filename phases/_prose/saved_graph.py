"""The parts of a saved graph that may be prose. Whatever is malformed in it is passed over."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import TypeVar

import msgspec

from ...schemas._json import Json

T = TypeVar("T")


class SavedNode(msgspec.Struct, rename="camel"):
    id: str
    summary: str
    type: str = ""
    name: str = ""
    file_path: str | None = None
    tags: list[str] | None = None
    language_notes: str | None = None
    summary_source: str = ""
    summary_of: str = ""
    summary_by: str = ""
    summary_due: bool = False
    stale: bool = False
    model_edges: list[tuple[str, str]] = []


class SavedEdge(msgspec.Struct):
    source: str
    target: str
    type: str
    description: str | None = None


class SavedProject(msgspec.Struct, rename="camel"):
    description: str = ""
    git_commit_hash: str = ""


class _Fingerprint(msgspec.Struct, rename="camel"):
    content_hash: str


class SavedGraph:
    def __init__(self, graph: Json, *, is_ours: bool = False) -> None:
        self._graph = graph
        self.layers, self.tour = graph.get("layers"), graph.get("tour")
        self.project = next(_valid([graph.get("project")], SavedProject), SavedProject())
        self.nodes = {node.id: node for node in _valid(graph.get("nodes"), SavedNode)}
        self.by_path: dict[str, list[SavedNode]] = defaultdict(list)
        for node in self.nodes.values():
            if node.file_path and node.summary.strip():
                self.by_path[node.file_path].append(node)
        self.is_foreign = not (is_ours or any(node.summary_source for node in self.nodes.values()))
        """Whether another tool made it. Ours say where every summary came from."""

    def edges(self) -> Iterator[SavedEdge]:
        return _valid(self._graph.get("edges"), SavedEdge)


def saved_digests(fingerprints: Mapping[str, msgspec.Raw]) -> dict[str, str]:
    """The digest of each file's content, as the fingerprints give it."""
    digests, decode = {}, msgspec.json.Decoder(_Fingerprint).decode
    for path, each in fingerprints.items():
        with suppress(msgspec.DecodeError):
            digests[path] = decode(each).content_hash
    return digests


def _valid(entries: object, shape: type[T]) -> Iterator[T]:
    for entry in entries if isinstance(entries, list) else ():
        with suppress(msgspec.ValidationError):
            yield msgspec.convert(entry, shape)
